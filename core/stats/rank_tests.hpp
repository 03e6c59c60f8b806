// Nonparametric tests, which allow ties. All are two-sided.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "qapx/core/matrix.hpp"

namespace qapx::stats {

/// The rank of each value, from 1 for the least. Equal values share the mean of their ranks.
std::vector<double> ranks_of(std::span<const double> values);

struct RankTest {
  double statistic = 0;
  /// Not a number if all values tie.
  double p_value = std::numeric_limits<double>::quiet_NaN();
};

/// Mann and Whitney's U: the pairs in which the first sample's value is the greater, with a half
/// for a tie. It is exact for up to 60 values, and else uses the normal law.
RankTest mann_whitney(std::span<const double> first, std::span<const double> second);

/// Wilcoxon's signed-rank test: the sum of the ranks of the positive differences. Zeros are left
/// out. It is exact for up to 200 others.
RankTest wilcoxon(std::span<const double> differences);

/// Friedman's test of the columns, with a row for each block. The p-value comes from the
/// chi-squared distribution if at least ten blocks are not all ties, and else from seeded
/// permutations.
RankTest friedman(const Matrix<double>& values);

}  // namespace qapx::stats
