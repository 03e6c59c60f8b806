#include "qapx/parallel/qap/detail/aim.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/option_name.hpp"
#include "qapx/core/qap/exact/detail/projection_bound.hpp"
#include "qapx/core/qap/exact/detail/root_bound.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"

namespace qapx::qap::detail {
namespace {

std::optional<Cost> find_bound(const Problem& problem, double seconds, bool has_room,
                               const std::function<bool()>& stopped) {
  const Region region("qapx::qap::bound");
  if (problem.size() <= kMaxExhaustiveSize) return exhaustive_minimum(problem);
  const Stopwatch watch;
  const GiveUp give_up = [&] { return watch.seconds() > seconds || stopped(); };
  if (!has_room || projection_seconds(problem.size()) > seconds)
    return gilmore_lawler_bound(problem, give_up);
  const std::optional<Certificate> best = cheap_bound(Root(problem), seconds, give_up);
  return best ? std::optional(best->bound) : std::nullopt;
}

}  // namespace

Number loosened(const Number& reference, double percent, bool maximize) {
  const double slack = std::abs(to_double(reference)) * percent / 100 * (maximize ? -1 : 1);
  if (const auto* const whole = std::get_if<std::int64_t>(&reference)) {
    constexpr auto kMost = static_cast<double>(2 * kMaxCost);
    return *whole + static_cast<std::int64_t>(std::clamp(slack, -kMost, kMost));
  }
  return to_double(reference) + slack;
}

InputError no_reference_for_gap() {
  return InputError("{} needs a best-known cost or a lower bound; raise {}, or give {}",
                    option_name("gap"), option_name("bound_time"), option_name("target"));
}

std::uint64_t run_seed(std::uint64_t seed, std::int64_t run) {
  return run == 0 ? seed : subkey(seed, run) >> 11;
}

double time_limit_of(const Options& options) {
  constexpr double kLongestOpenRun = 60;
  if (options.time_limit || options.iterations) return options.time_limit.value_or(kNoTimeLimit);
  return kLongestOpenRun * std::max(1.0, options.effort);
}

bool leaves_room_for_bounds(const Formulation& formulation, const Options& options) {
  return !options.iterations && !options.target && !options.gap && !options.sample &&
         !(options.stop_at_best_known && recognise(formulation));
}

Aim choose_aim(const Formulation& formulation, const Options& options, double bound_time,
               const std::function<bool()>& stopped) {
  const auto note = [&](const std::string& text) {
    if (options.on.note) options.on.note(text);
  };
  Aim aim{formulation, recognise(formulation), {}, options.target};
  const std::optional<BestKnown>& known = aim.best_known;
  if (bound_time > 0) {
    aim.lower_bound = find_bound(formulation.problem(), bound_time,
                                 leaves_room_for_bounds(formulation, options), stopped);
  }
  if (bound_time > 0 && !aim.lower_bound) {
    note(fmt::format("no lower bound within {:g} s; {} allows more", bound_time,
                     option_name("bound_time")));
  }

  if (options.gap) {
    if (!known && !aim.lower_bound) throw no_reference_for_gap();
    if (!known) note(option_name("gap") + " counts from the bound, as no best cost is known");
    aim.target = loosened(known ? Number(known->cost) : formulation.to_bound(*aim.lower_bound),
                          *options.gap, formulation.instance().maximize);
  } else if (!aim.target && options.stop_at_best_known && known) {
    aim.target = known->cost;
  }
  if (aim.target) aim.target_cost = formulation.to_target(*aim.target);
  // Reals may round on their way from the bound to the target and back.
  if (options.gap && !known) aim.target_cost = std::max(aim.target_cost, *aim.lower_bound);
  if (options.sample && !aim.target) {
    throw InputError("{} needs a target: give {} COST", option_name("sample"),
                     option_name("target"));
  }
  return aim;
}

bool is_exact_enough(const Formulation& formulation, const Number& cost) {
  const Scaling& scaling = formulation.scaling();
  return formulation.exact() ||
         (!scaling.coarse && 2 * scaling.error <= 1e-6 * std::abs(to_double(cost)));
}

std::string coarse_rounding(double error) {
  return fmt::format(
      "the entries span too many orders of magnitude: the search rounds the small ones, and may "
      "misjudge a cost by {:.2g}. To rule out a location, use {} instead of a huge cost",
      error, option_name("forbid"));
}

Cost Aim::stop_cost() const { return std::max(target_cost, lower_bound.value_or(kNoTarget)); }

bool Aim::proves_optimal(Cost cost) const {
  return (cost == lower_bound && is_exact_enough(formulation, formulation.to_objective(cost))) ||
         (best_known && best_known->proven_optimal && cost == best_known->cost);
}

std::optional<double> gap_from(const std::optional<BestKnown>& best_known,
                               const Number& objective) {
  if (!best_known) return std::nullopt;
  const auto best = static_cast<double>(best_known->cost);
  if (to_double(objective) == best) return 0;
  if (best == 0) return std::nullopt;
  return (to_double(objective) - best) / best * 100;
}

RunRecord Aim::record(const Answer& answer, StopReason reason, std::uint64_t run_seed) const {
  const Finding& finding = answer.finding;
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
  run.stop_reason = at_target                          ? "target"
                    : at_bound                         ? reason_at_bound(formulation)
                    : reason == StopReason::signal     ? "signal"
                    : reason == StopReason::time_limit ? "time_limit"
                                                       : "iterations";
  run.rank = answer.rank;
  run.search = finding.search;
  return run;
}

}  // namespace qapx::qap::detail
