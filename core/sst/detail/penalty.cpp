#include "qapx/core/sst/detail/penalty.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/sst/detail/moments.hpp"
#include "qapx/core/sst/detail/partition.hpp"
#include "qapx/core/sst/detail/running_median.hpp"

namespace qapx::sst::detail {
namespace {

/// How many samples carry the information of one independent sample, if `rest` is AR(1) noise.
/// Noise below the variance floor hardly counts.
double redundancy(const std::vector<double>& rest) {
  const double variance = autocovariance(rest, 0);
  const double correlation = std::clamp(autocovariance(rest, 1) / (variance + 1e-300), 0.0, 0.9999);
  return 1 + 2 * correlation / (1 - correlation) * variance / (variance + kVarianceFloor);
}

/// The factor (kurtosis - 1) / 2, by which the sample variance of a stretch varies more than in
/// Gaussian noise. The noise is `x` less its running median, standardised in blocks.
double wildness(const std::vector<double>& x) {
  constexpr std::size_t kBlock = 256;
  std::vector<double> room;
  std::vector<double> squares;
  double total = 0;
  for (std::size_t t = 0; t < x.size(); ++t) {
    squares.push_back(std::pow(x[t] - median_near(x, t, 7, room), 2));
    if (squares.size() < kBlock && t + 1 < x.size()) continue;
    const double mean = mean_of(squares);
    for (const double square : squares)
      total += std::pow((square - mean) / (mean + kVarianceFloor), 2);
    squares.clear();
  }
  return total / static_cast<double>(x.size()) / 2;
}

}  // namespace

std::vector<std::size_t> best_partition(const std::vector<double>& x) {
  constexpr int kMostPasses = 6;
  // The penalty assumes at least so many independent samples, or a short series could never have a
  // change.
  constexpr double kLeastIndependent = 50;
  const auto count = static_cast<double>(x.size());
  const double most_factor = std::max(1.0, count / kLeastIndependent);
  double factor = std::clamp(wildness(x), 1.0, most_factor);
  for (int pass = 1;; ++pass) {
    std::vector<std::size_t> starts = partition(x, factor * 3 * std::log(count));
    if (starts.empty() || pass == kMostPasses) return starts;
    const double next = std::min(redundancy(residuals(x, starts)), most_factor);
    if (next < 1.1 * factor) return starts;
    factor = next;
  }
}

}  // namespace qapx::sst::detail
