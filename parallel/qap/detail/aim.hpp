// What the runs of a solve aim for, and how their answers read in the user's terms.
#pragma once

#include <optional>

#include "qapx/core/qap/model/best_known.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// Costs here are the problem's.
struct Aim {
  /// The cost at which a run stops: the target's, or one that is provably the least.
  [[nodiscard]] Cost stop_cost() const;

  [[nodiscard]] bool proves_optimal(Cost cost) const;

  /// How much worse than the best-known cost, in percent of it.
  [[nodiscard]] std::optional<double> gap_percent(const Number& objective) const;

  [[nodiscard]] RunRecord record(const Answer& answer, StopReason reason,
                                 std::uint64_t run_seed) const;

  const Formulation& formulation;
  std::optional<BestKnown> best_known{};
  std::optional<Cost> lower_bound{};
  std::optional<Number> target{};
  Cost target_cost = kNoTarget;  ///< The greatest that reaches it.
};

/// Computes the bound, and from it and the options the target.
Aim choose_aim(const Formulation& formulation, const Options& options, double bound_time,
               const std::function<bool()>& stopped);

}  // namespace qapx::qap::detail
