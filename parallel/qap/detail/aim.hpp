// What the runs of a solve aim for, and how their answers read in the user's terms.
#pragma once

#include <optional>

#include "qapx/core/qap/model/best_known.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// A run without limits gets its default effort, or this many times more if it has a target to
/// reach. While it improves, its effort may grow by the same factor.
inline constexpr std::int64_t kEffortFactor = 8;

/// The first run has the job's seed, so any run can be repeated alone with its own. Later ones are
/// hashed, so that jobs with neighbouring seeds share no run, and cut to the 53 bits that JSON
/// readers hold exactly.
std::uint64_t run_seed(std::uint64_t seed, std::int64_t run);

/// A run's time limit in seconds. A run for which the caller set no limits gets a default one.
double time_limit_of(const Options& options);

/// `reference`, made worse by `percent` of its magnitude.
Number loosened(const Number& reference, double percent, bool maximize);

/// How much worse `objective` is than the best-known cost, in percent of it.
std::optional<double> gap_from(const std::optional<BestKnown>& best_known, const Number& objective);

InputError no_reference_for_gap();

/// Whether an optimum of the rounded problem is one of the instance, to six digits of its cost.
bool is_exact_enough(const Formulation& formulation, const Number& cost);

/// The warning for entries so far apart that a cost may be off by `error`.
std::string coarse_rounding(double error);

/// The stop reason of a run that has reached its bound.
inline const char* reason_at_bound(const Formulation& formulation) {
  return formulation.scaling().coarse ? "rounding" : "optimal";
}

/// The target and the bounds of a solve. Costs are those of the formulation's Problem.
struct Aim {
  /// The cost at which a run stops: the target's, or one that is provably the least.
  [[nodiscard]] Cost stop_cost() const;

  [[nodiscard]] bool proves_optimal(Cost cost) const;

  [[nodiscard]] RunRecord record(const Answer& answer, StopReason reason,
                                 std::uint64_t run_seed) const;

  const Formulation& formulation;
  std::optional<BestKnown> best_known{};
  std::optional<Cost> lower_bound{};
  std::optional<Number> target{};
  Cost target_cost = kNoTarget;  ///< The greatest cost that reaches `target`.
};

/// Whether the run has neither a target nor a number of iterations. A run with either is judged by
/// its speed, so it gets only the Gilmore-Lawler bound.
bool leaves_room_for_bounds(const Formulation& formulation, const Options& options);

/// Computes the bound, and from it and the options the target.
Aim choose_aim(const Formulation& formulation, const Options& options, double bound_time,
               const std::function<bool()>& stopped);

}  // namespace qapx::qap::detail
