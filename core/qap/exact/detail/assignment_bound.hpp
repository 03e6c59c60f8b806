#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "qapx/core/qap/exact/detail/root.hpp"
#include "qapx/core/qap/model/detail/matching.hpp"

namespace qapx::qap::detail {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

struct AssignmentBound {
  double value = -HUGE_VAL;
  std::vector<double> prices;  ///< The dual value of each column.
};

/// A lower bound on a linear assignment problem in reals, which rounding cannot make too high. Any
/// prices give a bound, so those of the matching need not be exact. The bound is -infinity if a
/// cost is not finite, or if `give_up` returns true.
inline AssignmentBound assignment_bound(
    const Matrix<double>& costs, const GiveUp& give_up = [] { return false; }) {
  const auto finite = [](double cost) { return std::abs(cost) < 1e100; };
  if (!std::ranges::all_of(costs.values(), finite)) return {};
  const int n = costs.rows();
  Matching matching(costs);
  for (int i = 0; i < n; ++i) {
    if (give_up()) return {};
    matching.add(i);
  }
  AssignmentBound bound{0, matching.prices()};
  const double error = (2 * n + 8) * kEpsilon;
  for (int i = 0; i < n; ++i) {
    double least = HUGE_VAL;
    for (int a = 0; a < n; ++a) {
      const double price = bound.prices[a];
      least =
          std::min(least, costs(i, a) - price - error * (std::abs(costs(i, a)) + std::abs(price)));
    }
    bound.value += least + (bound.prices[i] - error * std::abs(bound.prices[i]));
  }
  return bound;
}

}  // namespace qapx::qap::detail
