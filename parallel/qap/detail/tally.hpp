// Rank 0's account of a solve: it turns what the solver reports into the caller's callbacks and
// the result.
#pragma once

#include "qapx/parallel/qap/detail/aim.hpp"
#include "qapx/parallel/qap/solver.hpp"

namespace qapx::qap::detail {

/// Seconds before an unchanged best cost is reported again.
inline constexpr double kProgressInterval = 0.1;

/// The record without its permutation and trace, which is how a Result keeps it.
RunRecord brief(RunRecord record);

std::string too_little_time();

class Tally {
 public:
  /// `spec` is that of the first run. The callbacks and the snapshot must outlive the tally.
  Tally(const Aim& aim, const parallel::QapSolver& solver, const RunSpec& spec,
        const Callbacks& callbacks, const Snapshot* resume);

  /// The progress report for a run's best cost, or nothing if the same cost was reported too
  /// recently.
  std::optional<Progress> progress(double seconds, Cost best);

  void add(const RunResult& run, std::uint64_t seed);

  [[nodiscard]] Result& result() { return result_; }

 private:
  [[nodiscard]] bool repeats_checkpoint(const RunResult& run) const;
  void keep_if_best(const Answer& answer, const RunRecord& record);

  Aim aim_;
  const Callbacks& callbacks_;
  const Snapshot* resume_;
  double time_limit_;
  bool stalls_;
  Cost start_cost_;
  Result result_;
  Cost best_ = kNoCost;
  std::int64_t ended_runs_ = 0;
  Improvement told_{0, kNoCost};
};

}  // namespace qapx::qap::detail
