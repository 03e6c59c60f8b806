// The estimators, against brute force, worked examples, closed forms and simulation.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include <gtest/gtest.h>

#include "qapx/core/stats/fit.hpp"
#include "qapx/core/stats/forecast.hpp"
#include "qapx/core/stats/summary.hpp"
#include "qapx/core/stats/survival.hpp"

namespace qapx::stats {
namespace {

constexpr double kNoLimit = 1e300;

Sample sample_of(const std::vector<double>& finished, const std::vector<double>& censored = {}) {
  std::vector<Observation> runs;
  runs.reserve(finished.size() + censored.size());
  for (const double value : finished) runs.push_back({value, false});
  for (const double value : censored) runs.push_back({value, true});
  return Sample(runs);
}

double exponential(Random& random) { return -std::log1p(-random.unit()); }

/// M(p) is 0.2 + 1/p.
double shifted(Random& random) { return 0.2 + exponential(random); }

Sample simulate(Random& random, int count, const std::function<double(Random&)>& draw,
                double limit = kNoLimit) {
  std::vector<Observation> runs(count);
  for (Observation& run : runs) {
    const double length = draw(random);
    run = {std::min(length, limit), length > limit};
  }
  return Sample(runs);
}

// The two arms of the 6-MP trial (Freireich et al., 1963), the textbooks' censored example.
Sample treated() {
  return sample_of({6, 6, 6, 7, 10, 13, 16, 22, 23},
                   {6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35});
}
Sample control() {
  return sample_of({1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23});
}

TEST(Sample, RefusesWhatIsNoLength) {
  EXPECT_THROW(sample_of({}), std::invalid_argument);
  EXPECT_THROW(sample_of({1, -1}), std::invalid_argument);
  EXPECT_THROW(sample_of({1}, {std::nan("")}), std::invalid_argument);
}

TEST(Survival, MeanIsTheAverageMinimumOfAllSubsets) {
  const std::vector<double> values{4, 0.5, 9, 2, 2, 7, 1, 30, 2, 5};
  for (int p = 1; p <= std::ssize(values); ++p) {
    double sum = 0;
    double subsets = 0;
    for (unsigned subset = 1; subset < 1U << values.size(); ++subset) {
      if (std::popcount(subset) != p) continue;
      double least = kNoLimit;
      for (unsigned i = 0; i < values.size(); ++i) {
        if ((subset >> i & 1U) != 0) least = std::min(least, values[i]);
      }
      sum += least;
      ++subsets;
    }
    EXPECT_NEAR(Survival(sample_of(values), p).mean(), sum / subsets, 1e-12) << p;
  }
}

TEST(Survival, IsKaplanMeierForOneCopy) {
  const Survival curve(treated());
  const std::vector<double> published{0.857, 0.807, 0.753, 0.690, 0.627, 0.538, 0.448};
  ASSERT_EQ(curve.steps().size(), published.size());
  for (std::size_t i = 0; i < published.size(); ++i) {
    EXPECT_NEAR(curve.steps()[i].share, published[i], 5e-4);
  }
  EXPECT_EQ(curve.observed_quantile(0.5), 23);
  EXPECT_TRUE(std::isinf(curve.observed_quantile(0.75)));
  EXPECT_NEAR(curve.restricted_mean(), 23.287, 1e-3);
  EXPECT_TRUE(curve.leans_on_tail());
}

TEST(Survival, IsUnbiasedWhenMostRunsAreCutOff) {
  Random random(1);
  const Sample sample = simulate(random, 50'000, shifted, 0.4);
  ASSERT_LT(sample.finished(), sample.size() / 5);
  EXPECT_NEAR(Survival(sample, 30).mean(), 0.2 + 1.0 / 30, 0.002);
  EXPECT_FALSE(Survival(sample, 30).leans_on_tail());
  EXPECT_NEAR(Survival(sample).mean(), 1.2, 0.05);
  EXPECT_NEAR(Survival(sample).variance(), 1, 0.1);
  EXPECT_NEAR(Survival(sample).quantile(0.9), 0.2 + std::numbers::ln10, 0.12);
}

TEST(Survival, KeepsFallingBeyondTheSampleButNotBelowItsFloor) {
  const Sample sample = sample_of({10, 11, 12, 13});
  EXPECT_DOUBLE_EQ(Survival(sample, 4).mean(), 10);
  EXPECT_DOUBLE_EQ(Survival(sample, 8).mean(), 9.5);
  EXPECT_NEAR(Survival(sample, 1e9).mean(), 9, 1e-6);
}

TEST(Summary, IsTheOrdinaryOneWithoutCensoring) {
  const Summary summary = summarise(sample_of({2, 4, 4, 4, 5, 5, 7, 9}), {});
  EXPECT_DOUBLE_EQ(summary.mean.value, 5);
  EXPECT_NEAR(summary.sd.value, std::sqrt(32.0 / 7), 1e-12);
  EXPECT_DOUBLE_EQ(summary.median().value, 4.5);
  EXPECT_FALSE(summary.extrapolated);
  EXPECT_NEAR(summary.success_rate.low, 8 / (8 + 1.959964 * 1.959964), 1e-6);
}

TEST(Summary, GivesOnlyABoundIfNoRunFinished) {
  const Summary summary = summarise(sample_of({}, {3, 3, 3}), {});
  EXPECT_EQ(summary.success_rate.value, 0);
  EXPECT_FALSE(std::isfinite(summary.mean.value));
  EXPECT_FALSE(std::isfinite(summary.median().value));
  EXPECT_EQ(summary.restricted_mean, 3);
}

TEST(Compare, MatchesThePublishedLogRankTest) {
  const Comparison test = compare(control(), treated(), {});
  EXPECT_NEAR(test.z, std::sqrt(16.79), 1e-3);
  EXPECT_NEAR(test.p_value, 4.17e-5, 1e-7);
  EXPECT_LT(test.mean_ratio.high, 1);
  EXPECT_DOUBLE_EQ(compare(treated(), control(), {}).z, -test.z);
}

TEST(Compare, HoldsItsLevelUnderDifferentLimits) {
  Random random(2);
  int rejections = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Sample short_limit = simulate(random, 30, shifted, 0.8);
    if (compare(short_limit, simulate(random, 30, shifted), {}).p_value < 0.1) ++rejections;
  }
  EXPECT_NEAR(rejections, 20, 11);
}

TEST(Distribution, MeanOfFastestMatchesClosedForms) {
  for (const double p : {0.5, 1.0, 60.0, 1e6}) {
    EXPECT_NEAR((Distribution{Family::exponential, 2, 3}).mean_of_fastest(p), 2 + 3 / p, 1e-8);
    EXPECT_NEAR(
        (Distribution{Family::weibull, 0, 3, 0.7}).mean_of_fastest(p) * std::pow(p, 1 / 0.7),
        3 * std::tgamma(1 + 1 / 0.7), 1e-7);
  }
  EXPECT_NEAR((Distribution{Family::gamma, 0, 1, 2}).mean_of_fastest(2), 1.25, 1e-8);
  EXPECT_NEAR((Distribution{Family::lognormal, 0, 1, 1}).mean_of_fastest(1), std::exp(0.5), 1e-8);
  EXPECT_NEAR((Distribution{Family::normal, 50, 1}).mean_of_fastest(2),
              50 - std::numbers::inv_sqrtpi, 1e-7);
}

TEST(Fit, RecoversAndSelectsTheLawThatMadeCensoredRuns) {
  const auto gaussian = [](Random& random) {
    const double radius = std::sqrt(2 * exponential(random));
    return radius * std::cos(2 * std::numbers::pi * random.unit());
  };
  const std::vector<std::pair<Distribution, std::function<double(Random&)>>> cases{
      {{Family::gamma, 0.5, 2, 2},
       [](Random& r) { return 0.5 + 2 * (exponential(r) + exponential(r)); }},
      {{Family::weibull, 0.5, 3, 0.7},
       [](Random& r) { return 0.5 + 3 * std::pow(exponential(r), 1 / 0.7); }},
      {{Family::lognormal, 0.5, 3, 0.8},
       [&](Random& r) { return 0.5 + 3 * std::exp(0.8 * gaussian(r)); }}};
  Random random(3);
  for (const auto& [truth, draw] : cases) {
    const std::vector<Fit> fits = fit_distributions(simulate(random, 20'000, draw, 8));
    const Fit& best = best_fit(fits);
    EXPECT_EQ(best.law.family, truth.family);
    EXPECT_NEAR(best.law.shift, truth.shift, 0.07);
    EXPECT_NEAR(best.law.scale / truth.scale, 1, 0.04);
    EXPECT_NEAR(best.law.shape / truth.shape, 1, 0.04);
    EXPECT_FALSE(best.rejected);
    EXPECT_TRUE(fits[1].rejected) << "the normal law";
  }
}

TEST(Fit, NeedsFiveLengthsAndTakesZeroAmongThem) {
  EXPECT_TRUE(fit_distributions(sample_of({1, 1, 2, 3, 4}, {5, 6})).empty());
  const std::vector<Fit> fits = fit_distributions(sample_of({0, 0, 1, 1, 2, 3, 5, 9}));
  ASSERT_EQ(fits.size(), 6U);
  for (const Fit& fit : fits) {
    if (fit.method == Method::least_squares) continue;
    EXPECT_TRUE(std::isfinite(fit.aic)) << fit.name;
  }
}

TEST(Forecast, IntervalCoversTheTruthAtFifteenRunsACopy) {
  Random random(4);
  Question question;
  question.searches = {6, 7};
  int covered = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Forecast result = forecast({simulate(random, 90, shifted), 1, {}}, question);
    ASSERT_FALSE(result.asked[0].extrapolated);
    ASSERT_TRUE(result.asked[1].extrapolated);
    const Estimate& mean = result.asked[0].mean;
    if (mean.low <= 0.2 + 1.0 / 6 && 0.2 + 1.0 / 6 <= mean.high) ++covered;
  }
  EXPECT_GE(covered, 88);
  EXPECT_LE(covered, 99);
}

TEST(Forecast, FindsTheGainTheKneeAndTheJobLength) {
  Random random(5);
  Question question;
  question.searches = {10};
  question.probability = 0.99;
  const Forecast result = forecast({simulate(random, 20'000, shifted), 1, {}}, question);
  EXPECT_NEAR(result.asked[0].gain.value, 1.2 / 0.3, 0.1);
  EXPECT_NEAR(result.asked[0].job_seconds, 0.2 + std::log(100.0) / 10, 0.02);
  EXPECT_EQ(result.knee, 4);  // M(2)/M(4) = 1.56 and M(4)/M(8) = 1.38.
  EXPECT_FALSE(result.knee_extrapolated);
}

TEST(Forecast, KeepsTheJobLongerThanTheMeanWhereOneRunDecidesIt) {
  Question question;
  question.searches = {4};
  const Prediction far = forecast({sample_of({10, 11, 12, 13}), 1, {}}, question).asked[0];
  EXPECT_DOUBLE_EQ(far.mean.value, 10);
  EXPECT_LT(far.mean.low, 10);
  EXPECT_NEAR(far.job_seconds, 9 + std::log(20.0), 1e-9);
}

TEST(Forecast, CountsCopiesFromTheRacersOfTheRuns) {
  Random random(6);
  const auto fastest_of_eight = [](Random& r) { return 0.2 + exponential(r) / 8; };
  Question question;
  question.searches = {20, 4};
  const Forecast result = forecast({simulate(random, 5000, fastest_of_eight), 8, {}}, question);
  EXPECT_NEAR(result.asked[0].mean.value, 0.2 + 1.0 / 20, 0.003);
  EXPECT_FALSE(result.asked[0].extrapolated);
  EXPECT_NEAR(result.asked[1].mean.value, 0.2 + 1.0 / 4, 0.02);
  EXPECT_TRUE(result.asked[1].extrapolated);
}

}  // namespace
}  // namespace qapx::stats
