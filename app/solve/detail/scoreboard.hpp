// Rank 0's side of a job with several instances or algorithms. It reads all instances before any
// runs, and then keeps the results and the log. Tasks count by instance, and then by algorithm.
#pragma once

#include "qapx/app/solve/detail/input.hpp"
#include "qapx/app/solve/detail/parcels.hpp"
#include "qapx/core/stats/analysis.hpp"

namespace qapx::app::detail {

bool is_folder(const std::string& path);

/// The library's options for one algorithm. If there are several algorithms, each gets only the
/// settings that apply to it.
qap::Options options_for(const SolveOptions& options, const std::string& algorithm,
                         std::uint64_t seed);

class Scoreboard {
 public:
  Scoreboard(const Invocation& call, const SolveOptions& options);

  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }

  void begin(const parallel::DeviceSet& devices);

  // These three are the members of parallel::detail::Tasks.
  [[nodiscard]] std::string input(std::size_t task) const;
  void tick();
  void collect(std::size_t task, const std::string& output, const std::vector<int>& team);

  /// Prints the results, and then throws the first failure of a task.
  Exit finish(bool signalled);

 private:
  struct Cell {
    LoggedJob logged;
    qap::Result result;
  };

  [[nodiscard]] const Subject& subject_of(std::size_t task) const {
    return subjects_[task / options_.algorithms.size()];
  }
  [[nodiscard]] const qap::Assignment& start_of(std::size_t task) const {
    return starts_[task / options_.algorithms.size()];
  }
  void print(stats::Analysis analysis, Json json, double seconds);

  const Invocation& call_;
  const SolveOptions& options_;
  std::uint64_t seed_;
  Progress progress_;
  Writes writes_;
  std::vector<Subject> subjects_;
  std::vector<qap::Assignment> starts_;
  JobRecord job_;
  Stopwatch work_;
  std::vector<std::optional<Cell>> cells_;
  std::vector<Delivery> failures_;
  std::size_t done_ = 0;
};

}  // namespace qapx::app::detail
