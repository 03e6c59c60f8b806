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

  /// Says which job this is. Returns the reason if the file is not one of it.
  std::string identify(const parallel::BuiltGraph& built, const JobRecord& job);

  [[nodiscard]] const std::string& workload() const { return identity_.workload; }

  /// A single value of the file, or 0 without one.
  [[nodiscard]] std::int64_t saved(const char* name) const;
  [[nodiscard]] parallel::GraphProgress progress() const;

  /// These do nothing without --checkpoint.
  void save(Arrays arrays, Writes& writes) const;
  void save(const parallel::GraphProgress& progress, Writes& writes) const;

  /// Does the work of `progress` and `save` in pieces. It can resume once, and then closes the
  /// file.
  [[nodiscard]] parallel::ProgressStore store(Writes& writes);

 private:
  [[nodiscard]] parallel::GraphOutline outline() const;
  void read_values(std::span<double> values) const;
  [[nodiscard]] io::Checkpoint with_identity(Arrays arrays) const;

  const GraphOptions& options_;
  io::Checkpoint identity_;
  std::optional<io::Checkpoint> resumed_;                 ///< Without its values.
  std::shared_ptr<io::detail::CheckpointReader> reader_;  ///< While values are unread.
  std::uint64_t length_ = 0;                              ///< Of the values.
  std::uint64_t vertices_ = 0;
};

}  // namespace qapx::app
