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

constexpr std::size_t kMostSearched = 8192;  // The samples in a search for a period.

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
  season.start(period, samples, count / 2, rounded((kMostCycles + 2) * period), count);
  Reals parts;
  for (auto t = count / 2; t < count; ++t) parts.push_back(season.forecast(samples, t));
  const int whole_cycles = rounded(std::floor(static_cast<double>(parts.size()) / period) * period);
  const double offset = mean_of(std::span(parts).first(whole_cycles));  // A trend leaves one.
  for (double& part : parts) part -= offset;
  return parts;
}

/// The first half draws on the cycles after it.
Reals without_season(Reals x, double period) {
  const Reals late = later_season(x, period);
  const Reals early = later_season({x.rbegin(), x.rend()}, period);
  for (std::size_t t = 0; t < x.size(); ++t) {
    x[t] -= t < x.size() / 2 ? early[early.size() - 1 - t] : late[t - x.size() / 2];
  }
  return x;
}

/// The period that shows in `part` of a series of so many `rows`, or 0. A few cycles do not count,
/// as they may be changes that happen to be evenly spaced.
double period_in(std::span<const double> part, std::size_t rows, int day) {
  constexpr double kLeastCycles = 10;
  constexpr double kLeastDaysOrWeeks = 6;
  Reals memory(kMostSearched + History::kOtherEntries);
  const History history({memory.data(), 1}, kMostSearched);
  for (int t = 0; t < std::ssize(part); ++t) history.samples[t] = part[t];
  double period = PeriodSearch(history, 0, std::ssize(part), {day, 1e-9}).run();
  const auto count = static_cast<double>(rows);
  if (period == 7.0 * day && count < kLeastDaysOrWeeks * period) period = day;
  const bool of_calendar = period == day || period == 7.0 * day;
  return count < (of_calendar ? kLeastDaysOrWeeks : kLeastCycles) * period ? 0 : period;
}

/// A change can hide the season in a long stretch, so short ones at both ends are asked too. The
/// period that leaves the least variance wins. Returns it, or 0.
double remove_season(Reals& x, int day) {
  if (x.size() < PeriodSearch::kLeastSamples) return 0;
  const Reals original = x;
  const std::span whole(original);
  const std::size_t brief = std::min<std::size_t>(x.size(), 1024);
  double to_beat = autocovariance(x, 0);
  double best = 0;
  for (const auto part :
       {whole.first(std::min(x.size(), kMostSearched)), whole.first(brief), whole.last(brief)}) {
    const double period = period_in(part, x.size(), day);
    if (period == 0) continue;
    Reals adjusted = without_season(original, period);
    if (const double left = autocovariance(adjusted, 0); left < to_beat) {
      to_beat = 0.9 * left;
      best = period;
      x = std::move(adjusted);
    }
  }
  return best;
}

/// Where the season itself changes, its forecasts are wrong, and their slopes become a run of short
/// segments. It reaches from the change to the side that is further from the middle of the series,
/// or, for a new period, to one of the ends. So each run is reduced to one start.
std::vector<std::size_t> without_runs(const std::vector<std::size_t>& starts, double period,
                                      std::size_t count) {
  constexpr std::ptrdiff_t kLeastRun = 6;
  constexpr double kLongestPeriod = 300;  // Real changes may well come more often than longer ones.
  const auto apart = [&](std::size_t a, std::size_t b) {
    return period > kLongestPeriod || static_cast<double>(b - a) > 1.1 * period;
  };
  const auto from_middle = [&](std::size_t start) {
    return std::max(start, count / 2) - std::min(start, count / 2);
  };
  std::vector<std::size_t> kept;
  for (auto first = starts.begin(); first != starts.end();) {
    auto end = std::adjacent_find(first, starts.end(), apart);
    if (end != starts.end()) ++end;
    if (end - first < kLeastRun) {
      kept.insert(kept.end(), first, end);
    } else if (!apart(0, *first)) {
      kept.push_back(end[-1]);
    } else {
      kept.push_back(apart(end[-1], count) ? *std::ranges::min_element(first, end, {}, from_middle)
                                           : *first);
    }
    first = end;
  }
  return kept;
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
  // Most neighbours are equal in small counts, or at a limit. Their usual steps are no spikes.
  Reals room = steps;
  const auto large = room.begin() + std::ssize(room) * 9 / 10;
  std::ranges::nth_element(room, large);
  const double least_step = 0.4 * *large;
  for (std::size_t t = 0; t < x.size(); ++t) {
    const double centre = median_near(original, t, 2, room);
    x[t] =
        centre + clip(x[t] - centre, 2.5 * std::max(least_step, median_near(steps, t, 12, room)));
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

/// How much more the variance of a stretch strays by chance than in Gaussian noise: half of the
/// kurtosis less 1. The noise is what a running median leaves, over its size in blocks.
double wildness(const Reals& x) {
  constexpr std::size_t kBlock = 256;
  Reals room;
  Reals squares;
  double total = 0;
  for (std::size_t t = 0; t < x.size(); ++t) {
    squares.push_back(std::pow(x[t] - median_near(x, t, 7, room), 2));
    if (squares.size() < kBlock && t + 1 < x.size()) continue;
    const double mean = mean_of(squares);
    for (const double square : squares)
      total += std::pow((square - mean) / (mean + Partition::kVarianceFloor), 2);
    squares.clear();
  }
  return total / static_cast<double>(x.size()) / 2;
}

/// The penalty is Schwarz's criterion for a start, a level and a variance. Heavy tails and
/// correlation look like changes, so it grows with them. The correlation is that which the segments
/// leave, so the search is repeated until that settles.
Partition best_partition(const Reals& x) {
  constexpr int kMostPasses = 6;
  constexpr double kLeastIndependent = 50;  // Or a short series could never have a change.
  const auto count = static_cast<double>(x.size());
  const double most_factor = std::max(1.0, count / kLeastIndependent);
  Partition found;
  double factor = std::clamp(wildness(x), 1.0, most_factor);
  for (int pass = 0; pass < kMostPasses; ++pass) {
    found = partition(x, factor * 3 * std::log(count));
    const double next = std::min(redundancy(residuals(x, found)), most_factor);
    if (found.starts.empty() || next < 1.1 * factor) break;
    factor = next;
  }
  return found;
}

/// Adds the starts in `x`, which begins at `offset`. A spread below `least_spread` is not
/// magnified.
void add_starts(Reals x, std::size_t offset, double least_spread,
                std::vector<std::size_t>& starts) {
  constexpr std::size_t kLeastOwnSeries = 200;
  const double spread = std::max(center(x), least_spread);
  for (double& value : x) value /= spread;
  std::vector<std::size_t> ends = best_partition(x).starts;
  const bool divided = !ends.empty();
  ends.push_back(x.size());
  for (std::size_t begin = 0; const std::size_t end : ends) {
    if (begin > 0) starts.push_back(offset + begin);
    // Beside a far larger change, a segment lies below the variance floor and hides its own
    // changes.
    Reals segment(x.data() + begin, x.data() + end);
    if (divided && segment.size() >= kLeastOwnSeries &&
        std::pow(center(segment), 2) < Partition::kVarianceFloor / 4) {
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
  // What is left of a season without noise is error, and must not be magnified.
  const double spread = center(samples);
  const double period = remove_season(samples, day);
  const std::size_t count = samples.size();
  if (period > 0) clip_spikes(samples);
  std::vector<std::size_t> starts;
  add_starts(std::move(samples), 0, (period > 0 ? 0.1 : 1e-9) * spread, starts);
  return without_runs(starts, period, count);
}

}  // namespace qapx::sst::detail
