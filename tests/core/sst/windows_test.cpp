// The choice of windows and the alarms, with timings and scores that come from formulas.
#include "qapx/core/sst/windows.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "qapx/core/sst/alarms.hpp"
#include "qapx/core/sst/latencies.hpp"

namespace qapx::sst {
namespace {

constexpr Interaction kNotes{-12.578282, 0.007909, 0.016208, 0.000025};

TEST(Interaction, InvertsTheWorkedExampleOfTheNotes) {
  EXPECT_NEAR(kNotes.invert(5, 1000, 1e4), 41.6385, 1e-4);
  EXPECT_EQ(static_cast<int>(kNotes.invert(30, 1000, 1e4)), 801);
  EXPECT_EQ(kNotes.invert(30, 1000, 500), 500);
  EXPECT_LE(kNotes.invert(3, 1000, 1e4), 0);
}

TEST(Interaction, RecoversTheCoefficients) {
  std::vector<Timing> timings;
  for (const int wc : {50, 300, 700}) {
    for (const int wg : {900, 1500, 2500}) timings.push_back({{wc, wg}, kNotes.at(wc, wg)});
  }
  const Interaction fitted = Interaction::fit(timings);
  EXPECT_NEAR(fitted.a0 / kNotes.a0, 1, 1e-6);
  EXPECT_NEAR(fitted.a1 / kNotes.a1, 1, 1e-6);
  EXPECT_NEAR(fitted.a2 / kNotes.a2, 1, 1e-6);
  EXPECT_NEAR(fitted.a3 / kNotes.a3, 1, 1e-6);
}

/// The device has a fixed cost, and overtakes the core at a window of 106. Each slows the other.
Both<double> machine(Both<int> w) {
  return {1e-7 * w.brief * w.brief * (1 + w.lengthy / 2000.0),
          (1e-3 + 1e-8 * w.lengthy * w.lengthy) * (1 + w.brief / 500.0)};
}

TEST(PlanWindows, MeetsBothLimitsWithNearlyTheGreatestWindows) {
  for (const double brief : {2e-5, 3e-4, 1e-2}) {
    for (const double lengthy : {4e-3, 2e-2, 0.1, 10.0}) {
      SCOPED_TRACE(::testing::Message() << brief << ", " << lengthy);
      const auto fits = [&](Both<int> w) {
        return machine(w).brief <= brief && machine(w).lengthy <= lengthy;
      };
      int best = 0;
      for (int wg = 8; wg <= 4096; ++wg) {
        for (int wc = 8; wc <= wg && fits({wc, wg}); ++wc) best = std::max(best, wc * wg);
      }
      const WindowPlan plan = plan_windows({machine, {brief, lengthy}, 8, 4096, true});
      EXPECT_TRUE(plan.feasible && fits(plan.windows));
      EXPECT_GT(plan.windows.brief * plan.windows.lengthy, 0.6 * best);
      EXPECT_TRUE(plan.crossover >= 106 && plan.crossover < 1.5 * 106) << plan.crossover;
    }
  }
}

TEST(PlanWindows, SaysWhenNoWindowWillDo) {
  EXPECT_FALSE(plan_windows({machine, {1e-6, 1}, 8, 4096}).feasible);
  EXPECT_FALSE(plan_windows({machine, {0, 9e-4}, 8, 4096}).feasible);
  // Alone, the least long window would meet this limit.
  EXPECT_FALSE(plan_windows({machine, {1, 1.01e-3}, 8, 4096}).feasible);
  const WindowPlan single = plan_windows({machine, {0, 1.1e-2}, 8, 4096});
  EXPECT_TRUE(single.feasible);
  EXPECT_NEAR(single.windows.lengthy, 950, 50);
}

TEST(Governor, FollowsTheLoad) {
  Governor governor(1.0, 100, 8);
  const auto run = [&](double load, int batches) {
    int late = 0;
    for (int k = 0; k < batches; ++k) {
      const double latency = load * governor.window() / 100;
      late += latency > 1 ? 1 : 0;
      governor.observe(latency);
    }
    return late;
  };
  run(5, 1);
  run(0.4, 300);
  EXPECT_EQ(governor.window(), 100) << "one accident changes nothing";
  for (int k = 0; k < 20; ++k) run(0.05, 40), run(2, 1);
  EXPECT_EQ(governor.window(), 100) << "nor do hiccups among quick batches";
  EXPECT_LT(run(3, 2000), 20);
  EXPECT_GT(governor.window(), 15);
  run(0.4, 3000);
  EXPECT_EQ(governor.window(), 100);
  EXPECT_FALSE(governor.overwhelmed());
  run(20, 100);
  EXPECT_TRUE(governor.overwhelmed());
}

TEST(Latencies, KeepQuantilesWithinABin) {
  Latencies latencies(0.25);
  for (int k = 1; k <= 1000; ++k) latencies.add(k / 1e3);
  EXPECT_NEAR(latencies.quantile(0.5), 0.505, 0.006);
  EXPECT_EQ(latencies.quantile(1), 1);
  EXPECT_EQ(latencies.share_within(), 0.25);
}

TEST(Threshold, RaisesOneAlarmForAChangeAndLearnsANewNormal) {
  const Settings settings{20, 20, 6, 5};
  Threshold threshold;
  std::vector<int> alarms;
  for (int row = 0; row < 9000; ++row) {
    const bool high = (row >= 500 && row < 530) || (row >= 700 && row < 730) || row >= 1000;
    const double score = (high ? 1e-2 : 1e-4) * (row == 8000 ? 90 : 1 + 0.3 * std::sin(row));
    if (threshold.exceeded_by(score, settings, kUsualDeviations)) alarms.push_back(row);
  }
  EXPECT_EQ(alarms, (std::vector{500, 700, 1000, 8000}));
}

}  // namespace
}  // namespace qapx::sst
