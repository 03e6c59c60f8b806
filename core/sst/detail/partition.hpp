// Optimal partitioning of a series (Jackson and others, 2005), pruned as in PELT (Killick,
// Fearnhead and Eckley, 2012).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace qapx::sst::detail {

struct Partition {
  std::vector<std::size_t> starts;  ///< Of the segments after the first.
  /// This share of the whole series' variance is added to that of each segment. Without it, a
  /// smooth curve would be cut into as many lines as it takes to follow it exactly.
  static constexpr double kVarianceFloor = 0.03;
};

/// A segment is flat or a sloping line, with Gaussian noise of its own. Its cost is twice the
/// negated log-likelihood, plus `penalty`. `x` has mean 0 and a variance of at most 1.
Partition partition(std::span<const double> x, double penalty);

/// What a segment's own least-squares line leaves of `x`.
std::vector<double> residuals(std::span<const double> x, const Partition& partition);

}  // namespace qapx::sst::detail
