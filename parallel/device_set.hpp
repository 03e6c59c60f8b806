// Which devices each rank drives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/placement.hpp"
#include "qapx/core/portable/device.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel {

struct DeviceSlot {
  Device device;
  std::size_t memory;  ///< This slot's share of the device's memory, in bytes.
  /// The ranks on this GPU, this one included. They take turns, which is slow.
  int sharing_ranks = 1;
  bool first_rank = true;  ///< Whether this rank is the lowest of them.
  int threads = 1;  ///< The threads that QAP searches may start themselves with a Serial Kokkos.
};

inline constexpr int kMostThreads = 4096;

struct DeviceChoices {
  /// This rank's threads on a CPU. 0 takes OMP_NUM_THREADS, or else the rank's share of its cores.
  /// If it is not set, an OpenMP Kokkos behaves as for 0, and a Serial Kokkos gets one thread.
  std::optional<int> threads{};
  bool lasting = false;         ///< Whether Kokkos and the instances outlive the set.
  const Device* own = nullptr;  ///< The caller's instance, in the place of all others.
};

/// The threads on which a rank may read and write: its share of its cores, but no more than
/// OMP_NUM_THREADS. Under `ulimit -v` it is one, as each thread reserves memory. Collective.
int io_threads(const Communicator& ranks);

class DeviceSet {
 public:
  /// Starts Kokkos, and opens an instance for each of the GPUs `wanted`. If there are none it opens
  /// one, on the GPU numbered local rank modulo the count. The ranks of a host share at
  /// most `host_memory` bytes. Collective.
  DeviceSet(const Communicator& ranks, std::vector<int> wanted, std::size_t host_memory = SIZE_MAX,
            const DeviceChoices& choices = {});

  [[nodiscard]] const std::vector<DeviceSlot>& slots() const { return slots_; }

  /// The devices of all ranks of the job, on rank 0.
  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }

  /// Likely mistakes in how the job was started, on rank 0.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::optional<Runtime> runtime_;  // First, so that it outlives the devices.
  std::vector<DeviceSlot> slots_;
  std::vector<Placement> placements_;
  std::vector<std::string> warnings_;
};

}  // namespace qapx::parallel
