// The checkpoint file of a graph job, on rank 0.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "qapx/app/graph/options.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/io/log/checkpoint.hpp"

namespace qapx::io::detail {
class CheckpointReader;
}

namespace qapx::app {

class GraphCheckpoint {
 public:
  using Arrays = decltype(io::Checkpoint::arrays);

  /// Verifies the file of --resume, and reads all of it but the values.
  explicit GraphCheckpoint(const GraphOptions& options);

  /// Records the job's identity. Returns an error message if the resumed file is from another job.
  std::string identify(const parallel::BuiltGraph& built, const JobRecord& job);

  [[nodiscard]] const std::string& workload() const { return identity_.workload; }

  /// A scalar from the resumed file, or 0 if there is none.
  [[nodiscard]] std::int64_t saved(const char* name) const;
  [[nodiscard]] parallel::GraphProgress progress() const;

  /// These do nothing without --checkpoint.
  void save(Arrays arrays, Writes& writes) const;
  void save(const parallel::GraphProgress& progress, Writes& writes) const;

  /// Does the work of `progress` and `save` piece by piece. The store reads the resumed file once,
  /// and then closes it.
  [[nodiscard]] parallel::ProgressStore store(Writes& writes);

 private:
  [[nodiscard]] parallel::GraphOutline outline() const;
  void read_values(std::span<double> values) const;
  [[nodiscard]] io::Checkpoint with_identity(Arrays arrays) const;

  const GraphOptions& options_;
  io::Checkpoint identity_;
  std::optional<io::Checkpoint> resumed_;                 ///< Without its values.
  std::shared_ptr<io::detail::CheckpointReader> reader_;  ///< Open while values remain to be read.
  std::uint64_t length_ = 0;                              ///< The number of values in the file.
  std::uint64_t vertices_ = 0;
};

}  // namespace qapx::app
