// Optimal partitioning of a series (Jackson and others, 2005), pruned as in PELT (Killick,
// Fearnhead and Eckley, 2012).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace qapx::sst::detail {

/// This share of the whole series' variance is added to that of each segment. Without it, a
/// smooth curve would be cut into as many lines as it takes to follow it exactly.
inline constexpr double kVarianceFloor = 0.03;

/// Returns the starts of the segments after the first. A segment is flat or a sloping line, with
/// Gaussian noise of its own. Its cost is twice the negated log-likelihood, plus `penalty`. `x` has
/// mean 0 and a variance of at most 1.
std::vector<std::size_t> partition(std::span<const double> x, double penalty);

/// Returns `x` less the least-squares line of each segment. `starts` are as from `partition`.
std::vector<double> residuals(std::span<const double> x, std::span<const std::size_t> starts);

}  // namespace qapx::sst::detail
