// Where a library call runs: on which ranks, devices and threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <mpi.h>

#include "qapx/core/error.hpp"
#include "qapx/core/run_record.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx {

struct Resources {
  std::vector<int> devices{};  ///< The GPUs of each rank. By default one, by local rank.
  int threads = 0;  ///< The threads of each rank on a CPU. 0 takes the rank's share of its cores.
  std::size_t memory = SIZE_MAX;  ///< The bytes that the ranks of a host may take together.
};

/// The first Executor starts Kokkos, unless the caller has done so. Later ones cost microseconds,
/// and copies share everything. Any thread may make a call; calls that need Kokkos then take turns.
class Executor {
 public:
  /// Runs in this process alone. MPI is not called, and need not be started.
  explicit Executor(const Resources& resources = {});

  /// Runs on a duplicate of `ranks`, so the executor must be destroyed before MPI ends. This is
  /// collective, and so is every call that is given the executor.
  Executor(MPI_Comm ranks, const Resources& resources = {});

  /// Runs in this process alone, on the caller's execution-space instance: see qapx/kokkos.hpp.
  explicit Executor(const Device& device);

  /// `ranks` and `devices` must outlive the executor.
  Executor(const parallel::Communicator& ranks, const parallel::DeviceSet& devices);

  [[nodiscard]] const parallel::Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] const parallel::DeviceSet& devices() const { return *devices_; }

  /// A record for the run log that says when and where the job runs. Call it on rank 0.
  [[nodiscard]] JobRecord start_job() const;

 private:
  std::shared_ptr<const parallel::Communicator> ranks_;
  std::shared_ptr<const parallel::DeviceSet> devices_;
};

}  // namespace qapx
