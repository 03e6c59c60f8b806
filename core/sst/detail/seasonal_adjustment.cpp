#include "qapx/core/sst/detail/seasonal_adjustment.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "qapx/core/sst/detail/moments.hpp"
#include "qapx/core/sst/detail/monitor/season.hpp"

namespace qapx::sst::detail {
namespace {

using Reals = std::vector<double>;

constexpr std::size_t kMostSearched = 8192;  // The samples in a search for a period.

/// The seasonal parts of the second half of `x`, each forecast from the cycles before it.
Reals later_season(Reals x, double period) {
  const auto count = std::ssize(x);
  const Ring samples{{x.data(), 1}, static_cast<int>(std::bit_ceil(x.size()))};
  SeasonalForecast season;
  season.start(period, samples, count / 2, rounded((kMostCycles + 2) * period), count);
  Reals parts;
  for (auto t = count / 2; t < count; ++t) parts.push_back(season.forecast(samples, t));
  const int whole_cycles = rounded(std::floor(static_cast<double>(parts.size()) / period) * period);
  const double offset = mean_of(std::span(parts).first(whole_cycles));  // Caused by a trend.
  for (double& part : parts) part -= offset;
  return parts;
}

/// Subtracts the season. That of the first half is forecast backwards, from the cycles after it.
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

/// The stretches in which a period is sought. A change can hide the season in a long stretch, so a
/// long series is also searched in a short one at each end.
std::vector<std::span<const double>> searched_parts(std::span<const double> x) {
  constexpr std::size_t kShortPart = 1024;
  if (x.size() <= kShortPart) return {x};
  return {x.first(std::min(x.size(), kMostSearched)), x.first(kShortPart), x.last(kShortPart)};
}

}  // namespace

double remove_season(std::vector<double>& x, int day) {
  if (x.size() < PeriodSearch::kLeastSamples) return 0;
  const Reals original = x;
  double to_beat = autocovariance(x, 0);
  double best = 0;
  // A period must leave less variance than none does, and a tenth less than an earlier period.
  for (const std::span<const double> part : searched_parts(original)) {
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

// A run extends from the change away from the middle of the series or, after a change of period,
// to one end of the series. The start that is kept is the one at the change.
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

}  // namespace qapx::sst::detail
