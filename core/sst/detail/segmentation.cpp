#include "qapx/core/sst/detail/segmentation.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/sst/detail/monitor/season.hpp"
#include "qapx/core/sst/detail/partition.hpp"

namespace qapx::sst::detail {
namespace {

using Reals = std::vector<double>;

double mean_of(std::span<const double> x) {
  return std::reduce(x.begin(), x.end()) / static_cast<double>(x.size());
}

double autocovariance(std::span<const double> x, std::size_t lag) {
  return std::inner_product(x.begin() + lag, x.end(), x.begin(), 0.0) /
         static_cast<double>(x.size());
}

/// Maps `x` to [0, 1], without overflow. Returns false if it varies by rounding error at most.
bool normalise(Reals& x) {
  const auto [low, high] = std::ranges::minmax(x);
  const double extent = high / 2 - low / 2;
  if (extent <= 1e-15 * std::max({high, -low, 1e-290})) return false;
  for (double& value : x) value = (value / 2 - low / 2) / extent;
  return true;
}

/// The seasonal parts of the second half of `x`, each forecast from the cycles before it.
Reals later_season(Reals x, double period) {
  const auto count = std::ssize(x);
  const Ring samples{{x.data(), 1}, static_cast<int>(std::bit_ceil(x.size()))};
  SeasonalForecast season;
  season.start(period, samples, count / 2, rounded((kMostCycles + 2) * period));
  Reals parts;
  for (auto t = count / 2; t < count; ++t) parts.push_back(season.forecast(samples, t));
  const int whole_cycles = rounded(std::floor(static_cast<double>(parts.size()) / period) * period);
  const double offset = mean_of(std::span(parts).first(whole_cycles));  // A trend leaves one.
  for (double& part : parts) part -= offset;
  return parts;
}

/// The first half draws on the cycles after it. A few cycles are left alone, as they may be changes
/// that happen to be evenly spaced. Returns whether there was a season.
bool remove_season(Reals& x, int day) {
  constexpr int kKept = 8192;
  constexpr double kLeastCycles = 10;
  constexpr double kLeastDaysOrWeeks = 6;
  if (x.size() < PeriodSearch::kLeastSamples) return false;
  Reals memory(kKept + History::kOtherEntries);
  const History history({memory.data(), 1}, kKept);
  const int count = static_cast<int>(std::min<std::size_t>(x.size(), kKept));
  for (int t = 0; t < count; ++t) history.samples[t] = x[t];
  double period = PeriodSearch(history, 0, count, {day, 1e-9}).run();
  const auto rows = static_cast<double>(x.size());
  if (period == 7.0 * day && rows < kLeastDaysOrWeeks * period) period = day;
  const bool of_calendar = period == day || period == 7.0 * day;
  if (period < 2 || rows < (of_calendar ? kLeastDaysOrWeeks : kLeastCycles) * period) return false;

  const Reals late = later_season(x, period);
  const Reals early = later_season({x.rbegin(), x.rend()}, period);
  for (std::size_t t = 0; t < x.size(); ++t) {
    x[t] -= t < x.size() / 2 ? early[early.size() - 1 - t] : late[t - x.size() / 2];
  }
  return true;
}

/// Of the values within `reach` of place `t`. It uses `room`.
double median_near(const Reals& x, std::size_t t, std::size_t reach, Reals& room) {
  const std::size_t count = std::min(2 * reach + 1, x.size());
  const auto first =
      x.begin() + static_cast<std::ptrdiff_t>(std::min(t - std::min(t, reach), x.size() - count));
  room.assign(first, first + static_cast<std::ptrdiff_t>(count));
  std::ranges::nth_element(room, room.begin() + std::ssize(room) / 2);
  return room[room.size() / 2];
}

/// Hampel's filter, which clips spikes of one or two samples and keeps steps.
void clip_spikes(Reals& x) {
  Reals steps(x.size() - 1);
  for (std::size_t t = 0; t < steps.size(); ++t) steps[t] = std::abs(x[t + 1] - x[t]);
  const Reals original = x;
  Reals room;
  for (std::size_t t = 0; t < x.size(); ++t) {
    const double centre = median_near(original, t, 2, room);
    x[t] = centre + clip(x[t] - centre, 2.5 * median_near(steps, t, 12, room));
  }
}

/// Takes the mean from `x`, and returns its standard deviation.
double center(Reals& x) {
  const double mean = mean_of(x);
  for (double& value : x) value -= mean;
  return std::sqrt(autocovariance(x, 0));
}

/// The samples that are worth one independent sample, if `rest` is AR(1) noise. Noise below the
/// variance floor hardly counts.
double redundancy(const Reals& rest) {
  const double variance = autocovariance(rest, 0);
  const double correlation = std::clamp(autocovariance(rest, 1) / (variance + 1e-300), 0.0, 0.9999);
  return 1 +
         2 * correlation / (1 - correlation) * variance / (variance + Partition::kVarianceFloor);
}

}  // namespace

void require_segmentable(std::size_t samples) {
  constexpr std::size_t kMostSamples = 50'000'000;
  if (samples <= kMostSamples) return;
  throw InputError("{} takes up to {} values; give fewer rows or streams", option_name("segment"),
                   kMostSamples);
}

std::vector<std::size_t> segment_starts(std::vector<double> samples, int day) {
  constexpr int kMostPasses = 6;
  constexpr double kLeastIndependent = 50;  // Or a short series could never have a change.
  if (samples.size() < 8 || !normalise(samples)) return {};
  // What is left of a season without noise is error, and must not be magnified.
  const double whole_spread = center(samples);
  const double least_spread = (remove_season(samples, day) ? 0.1 : 1e-9) * whole_spread;
  clip_spikes(samples);
  const double spread = std::max(center(samples), least_spread);
  for (double& sample : samples) sample /= spread;

  // Schwarz's criterion for a start, a level and a variance. Correlated noise looks like changes,
  // so the penalty grows with the correlation that the segments leave, until that settles.
  const auto count = static_cast<double>(samples.size());
  const double penalty = 3 * std::log(count);
  Partition found;
  double factor = 1;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    found = partition(samples, factor * penalty);
    const double next = std::min(redundancy(residuals(samples, found)), count / kLeastIndependent);
    if (found.starts.empty() || next < 1.1 * factor) break;
    factor = next;
  }
  return found.starts;
}

}  // namespace qapx::sst::detail
