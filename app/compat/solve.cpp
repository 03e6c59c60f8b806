#include "qapx/app/compat/forward/solve/outcome.hpp"
#include "qapx/app/solve/detail/report.hpp"
#include "qapx/parallel/qap/detail/tally.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

qap::detail::Aim aim_of(const SolveTask& task) {
  return {task.loaded.formulation, task.loaded.best_known, task.lower_bound, task.target,
          task.target_cost};
}

qap::RunSpec spec_of(const SolveTask& task) {
  qap::RunSpec spec;
  spec.goal.seed = task.seed;
  spec.goal.start = task.start;
  spec.time_limit = task.time_limit;
  return spec;
}

}  // namespace

SolveTask::SolveTask(const Invocation& call, const SolveOptions& options)
    : SolveInput(call, options,
                 [&](FileRoles& files, const auto&) {
                   return detail::load_to_solve(call, options, files, qap::kMaxSize);
                 }),
      loaded(subject->dense
                 ? *subject->dense
                 : throw InputError("the instance is beyond the limit of {}", qap::kMaxSize)),
      start(resume               ? resume->start
            : warm_start.empty() ? loaded.formulation.feasible_start().value_or(qap::Permutation{})
                                 : loaded.formulation.encode(warm_start)) {}

void SolveTask::set_target(const Invocation& call, const SolveOptions& options) {
  qap::Options wanted = detail::library_options(options, options.solver, this);
  wanted.on.note = [&](std::string_view text) { call.note(text); };
  const qap::detail::Aim aim = qap::detail::choose_aim(
      loaded.formulation, wanted, options.bound_time, parallel::SignalTrap::caught);
  lower_bound = aim.lower_bound;
  target = aim.target;
  target_cost = aim.target_cost;
}

qap::Cost SolveTask::stop_cost() const { return aim_of(*this).stop_cost(); }

bool SolveTask::proves_optimal(qap::Cost cost) const { return aim_of(*this).proves_optimal(cost); }

std::optional<double> SolveTask::gap_percent(const Number& objective) const {
  return qap::detail::gap_from(loaded.best_known, objective);
}

RunRecord SolveTask::record(const qap::Answer& answer, qap::StopReason reason,
                            std::uint64_t run_seed) const {
  return aim_of(*this).record(answer, reason, run_seed);
}

struct SolveOutcome::Parts {
  Parts(const Invocation& call, const SolveOptions& options, const SolveTask& task,
        const parallel::DeviceSet& devices, const parallel::QapSolver& solver)
      : report(call, options, task, devices),
        on(report.callbacks()),
        tally(aim_of(task), solver, spec_of(task), on, task.resume ? &*task.resume : nullptr) {}

  detail::SolveReport report;
  qap::Callbacks on;
  qap::detail::Tally tally;
};

SolveOutcome::SolveOutcome(const Invocation& call, const SolveOptions& options,
                           const SolveTask& task, const parallel::DeviceSet& devices,
                           const parallel::QapSolver& solver)
    : parts_(std::make_shared<Parts>(call, options, task, devices, solver)) {
  parts_->on.started(parts_->tally.result());
}

parallel::RunCallbacks SolveOutcome::callbacks(std::uint64_t seed) {
  return {[this](double seconds, qap::Cost best) {
            if (const auto news = parts_->tally.progress(seconds, best)) parts_->on.progress(*news);
          },
          [this, seed](const qap::RunResult& run) { parts_->tally.add(run, seed); },
          parts_->on.checkpoint};
}

Exit SolveOutcome::finish(double seconds) {
  parts_->tally.result().seconds = seconds;
  return parts_->report.finish(parts_->tally.result());
}

}  // namespace qapx::app
