// Chooses the penalty for each segment from the series itself.
#pragma once

#include <cstddef>
#include <vector>

namespace qapx::sst::detail {

/// As `partition`, with the penalty of Schwarz's criterion for a start, a level and a variance.
/// Heavy tails and correlation look like changes, so the penalty grows with them. The correlation
/// is measured in the residuals of the segments, so the search is repeated until it settles.
std::vector<std::size_t> best_partition(const std::vector<double>& x);

}  // namespace qapx::sst::detail
