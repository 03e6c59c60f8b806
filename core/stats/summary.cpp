#include "qapx/core/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "qapx/core/stats/distribution.hpp"
#include "qapx/core/stats/survival.hpp"

namespace qapx::stats {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

Estimate wilson_interval(double successes, double trials, double confidence) {
  const double z = Distribution{Family::normal}.time_at_hazard(-std::log((1 - confidence) / 2));
  const double rate = successes / trials;
  if (trials == 1) return {rate, kNoNumber, kNoNumber};
  const double centre = (successes + z * z / 2) / (trials + z * z);
  const double half = z * std::sqrt(successes * (1 - rate) + z * z / 4) / (trials + z * z);
  return {rate, std::clamp(centre - half, 0.0, rate), std::clamp(centre + half, rate, 1.0)};
}

/// The mean, the standard deviation and then the quantiles.
std::vector<double> describe(const Sample& sample) {
  const Survival curve(sample);
  const auto n = static_cast<double>(sample.size());
  std::vector<double> figures{curve.mean(),
                              n > 1 ? std::sqrt(curve.variance() * n / (n - 1)) : kNoNumber};
  for (const double level : kQuantileLevels) figures.push_back(curve.observed_quantile(level));
  return figures;
}

/// Removes the runs of length `time` from the front of `runs`, and counts the finished ones.
double take_finishes(std::span<const Observation>& runs, double time) {
  double finishes = 0;
  for (; !runs.empty() && runs.front().value == time; runs = runs.subspan(1)) {
    if (!runs.front().censored) ++finishes;
  }
  return finishes;
}

/// At each time, the finishes that fall to the first sample are hypergeometric if the distributions
/// agree.
double log_rank(std::span<const Observation> first, std::span<const Observation> second) {
  double excess = 0;
  double variance = 0;
  while (!first.empty() && !second.empty()) {
    const auto at_risk = static_cast<double>(first.size() + second.size());
    const double share = static_cast<double>(first.size()) / at_risk;
    const double time = std::min(first.front().value, second.front().value);
    const double in_first = take_finishes(first, time);
    const double in_both = in_first + take_finishes(second, time);
    excess += in_first - in_both * share;
    variance += in_both * share * (1 - share) * (at_risk - in_both) / (at_risk - 1);
  }
  return variance > 0 ? excess / std::sqrt(variance) : 0;
}

}  // namespace

Summary summarise(const Sample& sample, const Resampling& resampling) {
  const Survival curve(sample);
  const std::vector<Estimate> figures = bootstrap(sample, describe, resampling);
  const std::vector<double> finished = sample.shortest(sample.finished());
  const auto successes = static_cast<double>(sample.finished());

  Summary summary;
  summary.count = sample.size();
  summary.finished = sample.finished();
  summary.success_rate =
      wilson_interval(successes, static_cast<double>(sample.size()), resampling.confidence);
  summary.mean = figures[0];
  summary.sd = figures[1];
  std::copy(figures.begin() + 2, figures.end(), summary.quantiles.begin());
  summary.extrapolated = curve.leans_on_tail();
  summary.restricted_mean = curve.restricted_mean();
  summary.finished_mean =
      finished.empty() ? kNoNumber : std::reduce(finished.begin(), finished.end()) / successes;
  summary.finished_min = finished.empty() ? kNoNumber : finished.front();
  summary.finished_max = finished.empty() ? kNoNumber : finished.back();
  return summary;
}

Comparison compare(const Sample& first, const Sample& second, const Resampling& resampling) {
  const auto ratio = [](const Sample& a, const Sample& b) {
    if (a.finished() == 0 || b.finished() == 0) return kNoNumber;
    return Survival(a).mean() / Survival(b).mean();
  };
  Random random(mix(resampling.seed));
  std::vector<double> ratios(resample_count(first.size() + second.size()));
  for (double& drawn : ratios) {
    const Sample numerator = first.resample(random);
    drawn = ratio(numerator, second.resample(random));
  }

  const double z = log_rank(first.observations(), second.observations());
  const bool has_finish = first.finished() + second.finished() > 0;
  const bool has_spread = first.size() > 1 && second.size() > 1;
  return {z, has_finish ? std::erfc(std::abs(z) / std::numbers::sqrt2) : kNoNumber,
          has_spread
              ? percentile_interval(ratio(first, second), std::move(ratios), resampling.confidence)
              : Estimate{ratio(first, second), kNoNumber, kNoNumber},
          Survival(first).leans_on_tail() || Survival(second).leans_on_tail()};
}

}  // namespace qapx::stats
