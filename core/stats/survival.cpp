#include "qapx/core/stats/survival.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace qapx::stats {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNegligibleShare = 1e-15;
constexpr double kRoundingOfShares = 1e-10;
constexpr std::int64_t kFewRuns = 10;

/// The mean wait for a finish among runs that have already lasted `age`.
double wait_after(const Sample& sample, double age) {
  double exposure = 0;
  double finishes = 0;
  for (const Observation& run : sample.observations()) {
    if (run.value <= age && age > 0) continue;
    exposure += run.value - age;
    if (!run.censored) ++finishes;
  }
  return finishes > 0 ? exposure / finishes : kInfinity;
}

/// The mean remaining time, estimated from the later half of the finishes. The earlier half would
/// include the minimum length of a run, which a long run has already passed.
double late_wait(const Sample& sample) {
  if (sample.finished() >= kFewRuns) {
    const double wait = wait_after(sample, sample.shortest(sample.finished() / 2).back());
    if (std::isfinite(wait)) return wait;
  }
  return wait_after(sample, 0);
}

}  // namespace

double shortest_gap(const Sample& sample) {
  const std::vector<double> values = sample.shortest(kFewRuns);
  if (values.size() == 1) return values.front();
  return (values.back() - values.front()) / static_cast<double>(values.size() - 1);
}

double least_length(const Sample& sample) {
  return std::max(0.0, sample.shortest(1).front() - shortest_gap(sample));
}

Survival::Survival(const Sample& sample, double copies) {
  const auto runs = sample.observations();
  const auto first = std::ranges::find(runs, false, &Observation::censored);
  auto at_risk = static_cast<double>(runs.end() - first);

  if (first != runs.end() && copies > at_risk) {
    // More copies than runs: only the wait above the least possible length goes on shrinking.
    const double least = least_length(sample);
    tail_ = {least, 1, (first->value - least) * at_risk / copies};
    return;
  }

  double share = 1;
  for (auto run = first; run != runs.end() && share > 0; ++run, --at_risk) {
    if (run->censored) continue;
    share *= (at_risk - copies) / at_risk;
    if (share < kNegligibleShare) share = 0;
    if (!steps_.empty() && steps_.back().time == run->value) steps_.pop_back();
    steps_.push_back({run->value, share});
  }
  tail_ = {runs.back().value, share, share > 0 ? late_wait(sample) / copies : 0};
}

double Survival::restricted_mean() const {
  double area = 0;
  Step previous{0, 1};
  for (const Step& step : steps_) {
    area += previous.share * (step.time - previous.time);
    previous = step;
  }
  return area + previous.share * (tail_.start - previous.time);
}

double Survival::variance() const {
  const double centre = mean();
  if (std::isinf(centre)) return kInfinity;
  const auto square = [](double x) { return x * x; };
  double sum = tail_.share * (square(tail_.start + tail_.scale - centre) + square(tail_.scale));
  double share = 1;
  for (const Step& step : steps_) {
    sum += (share - step.share) * square(step.time - centre);
    share = step.share;
  }
  return sum;
}

double Survival::observed_quantile(double probability) const {
  const double share = 1 - probability;
  const auto step = std::ranges::partition_point(
      steps_, [&](const Step& each) { return each.share > share + kRoundingOfShares; });
  if (step == steps_.end()) return kInfinity;
  // Where the curve is flat at exactly this height, take the middle, as for an even count's median.
  const bool flat = step->share > share - kRoundingOfShares && step + 1 != steps_.end();
  return flat ? (step->time + (step + 1)->time) / 2 : step->time;
}

double Survival::quantile(double probability) const {
  const double observed = observed_quantile(probability);
  if (std::isfinite(observed)) return observed;
  return tail_.start + tail_.scale * std::log(tail_.share / (1 - probability));
}

bool Survival::leans_on_tail() const { return tail_area() > 0.01 * restricted_mean(); }

}  // namespace qapx::stats
