#include "qapx/app/solve/task.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "qapx/app/outputs.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"
#include "qapx/io/qap/checkpoint.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

/// A resumed run keeps what fixes its course. Options may repeat that, but not change it.
void require_same_course(const SolveOptions& options, const qap::Snapshot& saved) {
  const auto refuse = [&](std::string_view name, const auto& value) {
    throw InputError("{} was written with --{} {}; resume it with that, or without --{}",
                     options.resume.value_or(""), name, value, name);
  };
  if (options.solver.algorithm.value_or(saved.algorithm) != saved.algorithm) {
    refuse("algorithm", qap::name_of(saved.algorithm));
  }
  if (options.seed.value_or(saved.seed) != saved.seed) refuse("seed", saved.seed);
  if (options.solver.searches != 0 && options.solver.searches < saved.searches) {
    refuse("searches", saved.searches);
  }
  const qap::Settings wanted =
      to_settings(qap::make_params(saved.algorithm, {}, {}, options.solver.settings));
  for (const auto& [name, value] : saved.settings) {
    if (options.solver.settings.contains(name) && wanted.at(name) != value) refuse(name, value);
  }
}

/// Refuses outputs that cannot be written, or that would overwrite an input or one another.
void check_outputs(const Invocation& call, const SolveOptions& options) {
  FileRoles files(call);
  files.input("the instance", options.instance);
  for (const char* name : kTableOptions) files.input_option(name);
  files.input_option("profile");
  files.input("--start", options.start);
  files.store("--log", options.log);
  files.store("--checkpoint", options.checkpoint);
  files.input("--resume", options.resume);
  files.release("--start");
  files.output("-o", options.output);
}

/// `reference`, made worse by `percent` of its magnitude.
Number loosened(const Number& reference, double percent, bool maximize) {
  const double slack = std::abs(to_double(reference)) * percent / 100 * (maximize ? -1 : 1);
  if (const auto* const whole = std::get_if<std::int64_t>(&reference)) {
    constexpr auto kMost = static_cast<double>(2 * qap::kMaxCost);
    return *whole + static_cast<std::int64_t>(std::clamp(slack, -kMost, kMost));
  }
  return to_double(reference) + slack;
}

}  // namespace

SolveTask::SolveTask(const Invocation& call, const SolveOptions& options)
    : loaded(load_instance(call, options.instance)),
      start(loaded.formulation.feasible_start().value_or(qap::Permutation{})),
      seed(options.seed.value_or(std::random_device{}())),
      time_limit(options.spec.time_limit) {
  check_outputs(call, options);
  if (options.start) start = load_start(call, loaded, *options.start);
  if (options.resume) {
    resume = io::read_qap_checkpoint(*options.resume, loaded.formulation.problem());
    require_same_course(options, *resume);
    seed = resume->seed;
    start = resume->start;
    if (options.default_time_limit) time_limit += resume->seconds;
    if (resume->seconds >= time_limit) {
      call.warn(fmt::format("{} has run for {:.3g} s already; raise --time-limit to go on",
                            *options.resume, resume->seconds));
    }
  }
}

void SolveTask::set_target(const Invocation& call, const SolveOptions& options) {
  const qap::Formulation& formulation = loaded.formulation;
  const Stopwatch watch;
  if (options.bound_time > 0 && formulation.problem().size() <= qap::kMaxExhaustiveSize) {
    lower_bound = qap::exhaustive_minimum(formulation.problem());
  } else if (options.bound_time > 0) {
    lower_bound = qap::gilmore_lawler_bound(formulation.problem(), [&] {
      return watch.seconds() > options.bound_time || parallel::SignalTrap::caught();
    });
    if (!lower_bound) {
      call.note(fmt::format("no lower bound within {:g} s; --bound-time allows more",
                            options.bound_time));
    }
  }

  target = options.target;
  if (options.gap) {
    if (!loaded.best_known && !lower_bound) {
      throw InputError(
          "--gap needs a best-known cost or a lower bound; raise --bound-time, or give --target");
    }
    if (!loaded.best_known) call.note("--gap counts from the bound, as no best cost is known");
    target = loosened(loaded.best_known ? Number(loaded.best_known->cost)
                                        : formulation.to_bound(lower_bound.value_or(0)),
                      *options.gap, formulation.instance().maximize);
  } else if (!target && options.use_best_known && loaded.best_known) {
    target = loaded.best_known->cost;
  }
  if (target) target_cost = formulation.to_target(*target);
  // Reals may round on their way from the bound to the target and back.
  if (options.gap && !loaded.best_known)
    target_cost = std::max(target_cost, lower_bound.value_or(0));
  if (options.spec.goal.race == qap::Race::none && !target) {
    throw InputError("--sample needs a target: give --target COST");
  }
}

qap::Cost SolveTask::stop_cost() const {
  return std::max(target_cost, lower_bound.value_or(qap::kNoTarget));
}

bool SolveTask::proves_optimal(qap::Cost cost) const {
  const auto& known = loaded.best_known;
  return (cost == lower_bound && loaded.formulation.exact()) ||
         (known && known->proven_optimal && cost == known->cost);
}

std::optional<double> SolveTask::gap_percent(const Number& objective) const {
  if (!loaded.best_known) return std::nullopt;
  const auto best = static_cast<double>(loaded.best_known->cost);
  if (to_double(objective) == best) return 0;
  if (best == 0) return std::nullopt;
  return (to_double(objective) - best) / best * 100;
}

RunRecord SolveTask::record(const qap::Answer& answer, qap::StopReason reason,
                            std::uint64_t run_seed) const {
  const qap::Formulation& formulation = loaded.formulation;
  const qap::Finding& finding = answer.finding;
  const bool at_bound = finding.cost == lower_bound;
  const bool at_target = finding.cost <= target_cost;
  RunRecord run;
  run.seed = run_seed;
  run.seconds = answer.seconds;
  run.iterations = finding.iterations;
  run.evaluations = finding.evaluations;
  run.restarts = finding.restarts;
  run.permutation = formulation.decode(answer.permutation);
  run.cost = formulation.objective(run.permutation);
  for (int& location : run.permutation) ++location;
  run.reached_target = target ? at_target : at_bound;
  run.stop_reason = at_target                               ? "target"
                    : at_bound                              ? "optimal"
                    : reason == qap::StopReason::signal     ? "signal"
                    : reason == qap::StopReason::time_limit ? "time_limit"
                                                            : "iterations";
  run.rank = answer.rank;
  run.search = finding.search;
  return run;
}

}  // namespace qapx::app
