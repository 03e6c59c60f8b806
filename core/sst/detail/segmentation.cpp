#include "qapx/core/sst/detail/segmentation.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/sst/detail/moments.hpp"
#include "qapx/core/sst/detail/partition.hpp"
#include "qapx/core/sst/detail/penalty.hpp"
#include "qapx/core/sst/detail/running_median.hpp"
#include "qapx/core/sst/detail/seasonal_adjustment.hpp"

namespace qapx::sst::detail {
namespace {

/// Maps `x` to [0, 1], without overflow. Returns false if it varies by rounding error at most.
bool normalise(std::vector<double>& x) {
  const auto [low, high] = std::ranges::minmax(x);
  const double extent = high / 2 - low / 2;
  if (extent <= 1e-15 * std::max({high, -low, 1e-290})) return false;
  for (double& value : x) value = (value / 2 - low / 2) / extent;
  return true;
}

/// Subtracts the mean from `x`, and returns its standard deviation.
double center(std::vector<double>& x) {
  const double mean = mean_of(x);
  for (double& value : x) value -= mean;
  return std::sqrt(autocovariance(x, 0));
}

/// Adds the starts in `x`, which begins at `offset`. A spread below `least_spread` is not
/// magnified.
void add_starts(std::vector<double> x, std::size_t offset, double least_spread,
                std::vector<std::size_t>& starts) {
  constexpr std::size_t kLeastOwnSeries = 200;
  const double spread = std::max(center(x), least_spread);
  for (double& value : x) value /= spread;
  std::vector<std::size_t> ends = best_partition(x);
  const bool divided = !ends.empty();
  ends.push_back(x.size());
  for (std::size_t begin = 0; const std::size_t end : ends) {
    if (begin > 0) starts.push_back(offset + begin);
    // Beside a far larger change, a segment's variance lies below the floor, which hides its own
    // changes. Such a segment is searched again as a series of its own.
    std::vector<double> segment(x.data() + begin, x.data() + end);
    if (divided && segment.size() >= kLeastOwnSeries &&
        std::pow(center(segment), 2) < kVarianceFloor / 4) {
      add_starts(std::move(segment), offset + begin, least_spread / spread, starts);
    }
    begin = end;
  }
}

}  // namespace

void require_segmentable(std::size_t samples) {
  constexpr std::size_t kMostSamples = 50'000'000;
  if (samples <= kMostSamples) return;
  throw InputError("{} takes up to {} values; give fewer rows or streams", option_name("segment"),
                   kMostSamples);
}

std::vector<std::size_t> segment_starts(std::vector<double> samples, int day) {
  if (samples.size() < 8) return {};
  for (double& sample : samples) sample /= 8;  // So that no difference overflows.
  clip_spikes(samples);
  if (!normalise(samples)) return {};
  // A season without noise leaves only the errors of its forecasts. `spread` sets the floor that
  // keeps them from being magnified.
  const double spread = center(samples);
  const double period = remove_season(samples, day);
  const std::size_t count = samples.size();
  if (period > 0) clip_spikes(samples);
  std::vector<std::size_t> starts;
  add_starts(std::move(samples), 0, (period > 0 ? 0.1 : 1e-9) * spread, starts);
  return without_runs(starts, period, count);
}

}  // namespace qapx::sst::detail
