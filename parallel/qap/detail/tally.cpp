#include "qapx/parallel/qap/detail/tally.hpp"

#include <algorithm>

#include "qapx/core/option_name.hpp"

namespace qapx::qap::detail {
namespace {

void add_saturating(std::int64_t& total, std::int64_t more) {
  total += std::min(more, kForever - total);
}

}  // namespace

RunRecord brief(RunRecord record) {
  record.permutation = std::vector<int>();
  record.trace = std::vector<TracePoint>();
  return record;
}

std::string too_little_time() {
  return "the time ran out before the searches had got going; raise " + option_name("time_limit");
}

Tally::Tally(const Aim& aim, const parallel::QapSolver& solver, const RunSpec& spec,
             const Callbacks& callbacks, const Snapshot* resume)
    : aim_(aim),
      callbacks_(callbacks),
      resume_(resume),
      time_limit_(spec.time_limit),
      stalls_(spec.most_iterations > 0),
      start_cost_(spec.goal.start.empty() ? kNoCost
                                          : cost(aim.formulation.problem(), spec.goal.start)) {
  result_.params = solver.params();
  result_.seed = spec.goal.seed;
  result_.searches = solver.division().searches;
  result_.bytes_per_search = solver.division().bytes_per_search;
  result_.idle_devices = solver.division().idle_devices;
  result_.target = aim.target;
  if (aim.best_known) result_.best_known = aim.best_known->cost;
  if (aim.lower_bound) result_.bound = aim.formulation.to_bound(*aim.lower_bound);
}

std::optional<Progress> Tally::progress(double seconds, Cost best) {
  best = std::min(best, start_cost_);
  if (best == kNoCost || (best == told_.cost && seconds < told_.seconds + kProgressInterval))
    return {};
  told_ = {seconds, best};
  const Number objective = aim_.formulation.to_objective(best);
  return Progress{ended_runs_, seconds, objective, gap_from(aim_.best_known, objective)};
}

/// Whether a resumed run was over before it began, and so is in the log already.
bool Tally::repeats_checkpoint(const RunResult& run) const {
  if (resume_ == nullptr) return false;
  std::int64_t evaluations = 0;
  for (const Walker& walker : resume_->state.walkers) {
    add_saturating(evaluations, walker.evaluations);
  }
  return resume_->seconds >= time_limit_ || run.best.finding.evaluations == evaluations;
}

void Tally::keep_if_best(const Answer& answer, const RunRecord& record) {
  if (answer.finding.cost >= best_) return;
  best_ = answer.finding.cost;
  result_.assignment = aim_.formulation.decode(answer.permutation);
  result_.cost = record.cost;
  result_.reached_target = record.reached_target;
  result_.proven_optimal = aim_.proves_optimal(best_);
  result_.gap_percent = gap_from(aim_.best_known, record.cost);
  result_.stop_reason = record.stop_reason;
  result_.iterations = record.iterations;
}

void Tally::add(const RunResult& run, std::uint64_t seed) {
  const Cost earlier = best_;
  const auto record_of = [&](const Answer& answer) {
    RunRecord record = aim_.record(answer, run.reason, seed);
    if (stalls_ && record.stop_reason == "iterations") record.stop_reason = "stalled";
    keep_if_best(answer, record);
    return record;
  };
  std::vector<RunRecord> records(run.samples.size());
  std::ranges::transform(run.samples, records.begin(), record_of);
  if (records.empty()) {
    records.push_back(record_of(run.best));
    for (const Improvement& point : run.trace) {
      records.back().trace.push_back(
          {point.seconds, to_double(aim_.formulation.to_objective(point.cost))});
    }
  }
  for (const RunRecord& record : records) {
    add_saturating(result_.evaluations, record.evaluations);
    result_.runs.push_back(brief(record));
  }
  if (best_ < earlier) {
    result_.found_seconds = run.trace.back().seconds;
    result_.searches_at_best = run.searches_at_best;
  }
  result_.stop_latencies.resize(result_.runs.size(), run.stop_latency);
  result_.vote_seconds += run.vote_seconds;
  result_.stopped = run.reason == StopReason::signal;
  told_ = {0, kNoCost};

  if (repeats_checkpoint(run)) records.clear();
  if (callbacks_.run_ended) callbacks_.run_ended(result_, records);
  if (++ended_runs_ == 1 && run.reason == StopReason::time_limit &&
      run.best.finding.iterations <= 1 && callbacks_.warning) {
    callbacks_.warning(too_little_time());
  }
}

}  // namespace qapx::qap::detail
