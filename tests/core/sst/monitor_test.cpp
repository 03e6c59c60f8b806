// The parts of a monitor and of a segmentation, against their definitions.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/sst/detail/arbiter.hpp"
#include "qapx/core/sst/detail/monitor/cusum.hpp"
#include "qapx/core/sst/detail/monitor/novelty.hpp"
#include "qapx/core/sst/detail/monitor/season.hpp"
#include "qapx/core/sst/detail/partition.hpp"

namespace qapx::sst::detail {
namespace {

double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

/// By the normal equations, with weights that fall by `kept` for each sample back from the last.
std::pair<double, double> intercept_and_slope(std::span<const double> y, double kept) {
  double sums[5] = {};
  for (std::size_t k = 0; k < y.size(); ++k) {
    const auto t = static_cast<double>(k);
    const double terms[5] = {1, t, t * t, y[k], t * y[k]};
    for (int i = 0; i < 5; ++i) sums[i] = kept * sums[i] + terms[i];
  }
  const auto [w, t, tt, v, tv] = sums;
  const double slope = (w * tv - t * v) / (w * tt - t * t);
  return {(v - slope * t) / w, slope};
}

TEST(Line, IsTheDiscountedLeastSquaresLine) {
  Random random(1);
  Line line;
  std::vector<double> y;
  for (int t = 0; t < 3000; ++t) line.add(y.emplace_back(std::sqrt(t) + gaussian(random)));
  const auto [intercept, slope] = intercept_and_slope(y, 1 - 1 / kMemory);
  EXPECT_NEAR(line.slope(), slope, 1e-10);
  EXPECT_NEAR(line.forecast(5), intercept + 3004 * slope, 1e-8);
}

TEST(Baseline, LeavesTheInnovationsOfAr1Noise) {
  Random random(2);
  Baseline baseline;
  double noise = 0;
  double misses = 0;
  Residual last;
  for (int t = 0; t < 4000; ++t) {
    const double innovation = 3 * gaussian(random);
    noise = 0.8 * noise + innovation;
    last = baseline.learn(100 + 0.5 * t + noise, 1e-9);
    if (t >= 2000) misses += std::abs(last.innovation - innovation) / 2000;
  }
  EXPECT_LT(misses, 0.25);
  EXPECT_NEAR(last.scale, 3, 0.2);
}

/// Siegmund's approximation gives a run of 2 / 0.7^2 (exp(b) - b - 1) for each side, with
/// b = h + 1.166 * 0.7. Learning the mean and the variance may only lengthen it.
TEST(Cusum, RunsAsLongAsTheorySays) {
  Random random(3);
  Cusum cusum;
  int alarms = 0;
  for (int t = 0; t < 300'000; ++t) {
    cusum.add(5 + 2 * gaussian(random), 0.1);
    if (cusum.evidence() < 5) continue;
    ++alarms;
    cusum.clear();
  }
  const double expected = 300'000 * 0.49 / (std::exp(5.816) - 6.816);
  EXPECT_LT(alarms, 1.1 * expected);
  EXPECT_GT(alarms, 0.6 * expected);
}

TEST(Tail, GivesTheChancesOfAParetoLaw) {
  Random random(4);
  Tail tail;
  for (int t = 0; t < 20'000; ++t) tail.add(std::pow(1 - random.unit(), -0.4));
  for (const double size : {3.0, 10.0, 50.0}) {
    EXPECT_NEAR(tail.surprise(size) / (std::log(size) / 0.4), 1, 0.07) << size;
  }
}

struct Recorded {
  static constexpr int kKept = 8192;
  std::vector<double> memory = std::vector<double>(kKept + History::kOtherEntries);
  History history{{memory.data(), 1}, kKept};
};

TEST(PeriodSearch, FindsShortAndLongPeriodsAndNoneInNoise) {
  Random random(5);
  for (int trial = 0; trial < 24; ++trial) {
    const double period = 5 * std::pow(400, random.unit());
    const int count = 600 + static_cast<int>((4 + 8 * random.unit()) * period);
    const Recorded seasonal;
    const Recorded wandering;
    double noise = 0;
    for (int t = 0; t < count; ++t) {
      const double wave = std::sin(2 * std::numbers::pi * t / period);
      noise = 0.04 * trial * noise + gaussian(random);
      wandering.history.samples[t] = noise;
      seasonal.history.samples[t] =
          0.01 * t + 0.3 * gaussian(random) + (trial % 2 == 0 ? wave : std::copysign(1, wave));
    }
    // A multiple of the true period is accepted too.
    const double cycles = PeriodSearch(seasonal.history, 0, count, {}).run() / period;
    EXPECT_NEAR(cycles, std::max(1.0, std::round(cycles)), 0.02) << period;
    EXPECT_EQ(PeriodSearch(wandering.history, 0, count, {}).run(), 0) << trial;
  }
}

TEST(Season, ForecastsPastAStepAndASpike) {
  const Recorded recorded;
  const auto shape = [](int t) { return t % 10 - 4.5; };
  SeasonalForecast season;
  for (int t = 0; t < 400; ++t) {
    if (t == 10) season.start(10, recorded.history.samples, t, 1000, t);
    recorded.history.samples[t] = shape(t) + (t >= 103 ? 50 : 0) + (t == 255 ? 1e3 : 0);
    if (t >= 10) {
      ASSERT_NEAR(season.forecast(recorded.history.samples, t), shape(t), 1e-9) << t;
    }
  }
}

TEST(Arbiter, RaisesTheScoresAlarmOnlyIfItIsSuspectedAndUnexplained) {
  using Type = Finding::Type;
  const Settings settings = Choices().with_window(8);
  const std::vector<Channel> channels{{0, settings}, {1, settings}, {2, settings}};
  Rows rows{0, {}, std::vector<double>(300), std::vector<double>(100)};
  rows.findings = {{Type::suspicion, Kind::sst, 1, 12},
                   {Type::suspicion, Kind::sst, 2, 12},
                   {Type::alarm, Kind::level, 2, 20, 9}};
  const std::vector<Alarm> of_scores{{0, 10, 9}, {1, 10, 9}, {2, 10, 9}};
  std::vector<std::tuple<int, std::int64_t, Kind>> raised;
  for (const Alarm& alarm : Arbiter(Kinds::all()).judge(rows, channels, of_scores)) {
    raised.emplace_back(alarm.channel, alarm.row, alarm.kind);
  }
  EXPECT_EQ(raised, (decltype(raised){{2, 20, Kind::level}, {1, 42, Kind::sst}}));
}

double segment_cost(std::span<const double> y, double penalty) {
  const auto count = static_cast<double>(y.size());
  const auto cost_of_line = [&](double intercept, double slope) {
    double squares = 0;
    for (double t = 0; const double value : y)
      squares += std::pow(value - intercept - slope * t++, 2);
    return count * std::log(squares / count + kVarianceFloor);
  };
  const auto [intercept, slope] = intercept_and_slope(y, 1);
  return penalty + std::min(cost_of_line(std::reduce(y.begin(), y.end()) / count, 0),
                            cost_of_line(intercept, slope) + penalty / 3);
}

/// Starts are thinned only once they are over 32 samples old.
TEST(Partition, IsOptimalAmongAllPartitions) {
  constexpr std::size_t kCount = 33;
  Random random(6);
  std::size_t starts = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> y;
    for (double level = 0; y.size() < kCount; y.push_back(level + 0.3 * gaussian(random))) {
      if (random.unit() < 0.1) level = gaussian(random);
    }
    const double penalty = 4 + 8 * random.unit();
    std::vector<double> least(kCount + 1, HUGE_VAL);
    least[0] = 0;
    const auto cost = [&](std::size_t begin, std::size_t end) {
      return segment_cost(std::span(y).subspan(begin, end - begin), penalty);
    };
    for (std::size_t end = 4; end <= kCount; ++end) {
      for (std::size_t begin = 0; begin + 4 <= end; ++begin) {
        least[end] = std::min(least[end], least[begin] + cost(begin, end));
      }
    }
    double total = 0;
    std::size_t begin = 0;
    for (const std::size_t start : partition(y, penalty)) {
      total += cost(std::exchange(begin, start), start);
      ++starts;
    }
    EXPECT_NEAR(total + cost(begin, kCount), least.back(), 1e-8) << trial;
  }
  EXPECT_GT(starts, 100U);
}

}  // namespace
}  // namespace qapx::sst::detail
