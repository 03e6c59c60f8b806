// From logged jobs to groups, paces, predictions and scaling series.
#include "qapx/core/stats/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <gtest/gtest.h>

#include "qapx/core/stats/progress.hpp"

namespace qapx::stats {
namespace {

RunRecord run_of(double seconds, std::int64_t iterations = 0, bool reached = true) {
  RunRecord run;
  run.seconds = seconds;
  run.iterations = iterations;
  run.reached_target = reached;
  return run;
}

LoggedJob job_of(std::int64_t searches, std::vector<RunRecord> runs, int ranks = 1) {
  JobRecord job;
  job.instance = "a";
  job.fingerprint = "1";
  job.target = std::int64_t{10};
  job.searches = searches;
  job.ranks = ranks;
  for (int rank = 0; rank < ranks; ++rank) job.hardware.push_back({rank, "node", -1, "chip"});
  return {job, std::move(runs)};
}

std::vector<Group> groups_after(const std::function<void(JobRecord&)>& change) {
  LoggedJob other = job_of(4, {run_of(2)});
  change(other.job);
  return group_jobs({job_of(4, {run_of(1)}), other});
}

TEST(Groups, PoolSeedsHostsAndRenamedFiles) {
  const std::vector<Group> groups = groups_after([](JobRecord& job) {
    job.seed = 9;
    job.instance = "copy of a";
    job.hardware[0].host = "other";
  });
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0].runs.size(), 2U);
  EXPECT_EQ(groups[0].job.hardware.size(), 2U);
  EXPECT_EQ(groups[0].repeated_seeds(), 1);
}

TEST(Groups, NeverPoolWhatChangesTheLaw) {
  using Change = std::function<void(JobRecord&)>;
  const std::vector<Change> other_study{[](JobRecord& job) { job.fingerprint = "2"; },
                                        [](JobRecord& job) { job.algorithm = "ga"; },
                                        [](JobRecord& job) { job.parameters["tenure"] = "3"; },
                                        [](JobRecord& job) { job.target = std::int64_t{11}; },
                                        [](JobRecord& job) { job.version = "9"; },
                                        [](JobRecord& job) { job.hardware[0].name = "faster"; }};
  const std::vector<Change> same_study{
      [](JobRecord& job) { job.searches = 8; }, [](JobRecord& job) { job.sampled = true; },
      [](JobRecord& job) { job.ranks = 2; }, [](JobRecord& job) { job.time_limit = 5; },
      [](JobRecord& job) { job.hardware[0].threads = 2; }};
  for (const Change& change : other_study) EXPECT_EQ(groups_after(change).at(1).study, 1);
  for (const Change& change : same_study) EXPECT_EQ(groups_after(change).at(1).study, 0);
}

TEST(Groups, CountAJobOnceIfTwoFilesHoldIt) {
  const LoggedJob job = job_of(1, {run_of(1), run_of(2)});
  EXPECT_EQ(group_jobs({job, job_of(2, {}), job}).at(0).runs.size(), 2U);
}

TEST(Groups, TreatASetAmountOfWorkAsFinished) {
  LoggedJob job = job_of(1, {run_of(1, 5, false), run_of(2, 3, false)});
  job.runs[0].stop_reason = "iterations";
  job.runs[1].stop_reason = "signal";
  EXPECT_EQ(group_jobs({job})[0].seconds().finished(), 0);
  job.job.target.reset();
  EXPECT_EQ(group_jobs({job})[0].seconds().finished(), 1);
  EXPECT_TRUE(analyse(group_jobs({job}), {}).outlooks.empty());
}

TEST(Pace, SeparatesTheFixedPartAndKeepsItPositive) {
  const Pace line = fit_pace(std::vector{run_of(3, 10), run_of(5, 30), run_of(4, 20)}).value();
  EXPECT_NEAR(line.fixed, 2, 1e-12);
  EXPECT_NEAR(line.per_iteration, 0.1, 1e-12);
  const Pace steep = fit_pace(std::vector{run_of(1, 10), run_of(5, 20)}).value();
  EXPECT_NEAR(steep.fixed, 0, 1e-12);
  EXPECT_NEAR(steep.seconds(15), 3, 1e-12);
  EXPECT_FALSE(fit_pace(std::vector{run_of(1)}));
}

TEST(Pace, IsInterpolatedInsideAndHeldOutside) {
  const std::map<std::int64_t, Pace> measured{{10, {1, 2}}, {30, {3, 6}}};
  EXPECT_EQ(pace_at(measured, 1).seconds(1), 3);
  EXPECT_EQ(pace_at(measured, 20).seconds(1), 6);
  EXPECT_EQ(pace_at(measured, 99).seconds(1), 9);
}

/// Runs in which `racers` searches of 50 + Exp(1000) iterations really race.
std::vector<RunRecord> race(Random& random, int count, int racers, Pace pace) {
  std::vector<RunRecord> runs;
  for (int i = 0; i < count; ++i) {
    double least = 1e9;
    for (int k = 0; k < racers; ++k)
      least = std::min(least, 50 - 1000 * std::log1p(-random.unit()));
    runs.push_back(run_of(pace.seconds(std::round(least)), std::llround(least)));
  }
  return runs;
}

TEST(Analysis, PredictsInIterationsAtThePaceOfThatP) {
  Random random(1);
  LoggedJob crowded = job_of(8000, race(random, 8000, 1, {0, 9e-6}));
  crowded.job.sampled = true;
  const LoggedJob thirty = job_of(30, race(random, 3000, 30, {2e-4, 1e-6}));
  Question question;
  question.searches = {30};

  const Analysis analysis = analyse(group_jobs({thirty, crowded}), question);
  const Outlook& outlook = analysis.outlooks.at(0);
  const Prediction& prediction = outlook.forecast.asked.at(0);
  const double iterations = 50 + 1000.0 / 30;
  EXPECT_NEAR(prediction.iterations.value(), iterations, 4);
  EXPECT_NEAR(prediction.mean.value, 2e-4 + 1e-6 * iterations, 4e-6);
  EXPECT_NEAR(prediction.gain.value, 1250 / (200 + iterations), 0.2);
  const Check against = check(analysis, outlook, prediction);
  EXPECT_EQ(against.group, 1U);
  EXPECT_DOUBLE_EQ(against.delta, analysis.findings[1].summary.mean.value - prediction.mean.value);

  const Prediction alone = analyse(group_jobs({crowded}), question).outlooks[0].forecast.asked[0];
  EXPECT_FALSE(alone.iterations);
  EXPECT_NEAR(alone.mean.value, 9e-6 * iterations, 4e-5);
}

TEST(Analysis, ASamplesMeanIsItsPredictionForOneSearchUnlessItWasCrowded) {
  Random random(1);
  const LoggedJob thirty = job_of(30, race(random, 100, 30, {0, 1e-6}));
  Question question;
  question.searches = {1};
  for (const auto [slowdown, share] : {std::pair{0.03, 1.0}, {1.5, 1.0}, {10.0, 0.1}}) {
    LoggedJob sample = job_of(500, race(random, 500, 1, {0, slowdown * 1e-6}));
    sample.job.sampled = true;
    const Analysis analysis = analyse(group_jobs({thirty, sample}), question);
    const Outlook& outlook = analysis.outlooks.at(0);
    const double mean = analysis.findings[outlook.base].summary.mean.value;
    EXPECT_NEAR(outlook.forecast.asked.at(0).mean.value / mean, share, 1e-6) << slowdown;
  }
}

TEST(Scaling, TellsStrongFromWeak) {
  const auto timed = [](std::int64_t searches, int ranks, double seconds) {
    LoggedJob job = job_of(searches, {run_of(seconds, 100, false)}, ranks);
    job.job.iteration_limit = 100;
    job.runs[0].evaluations = 100 * searches;
    return job;
  };
  const std::vector<Scaling> found = find_scaling(
      group_jobs({timed(8, 4, 2.5), timed(8, 1, 8), timed(16, 2, 10), timed(7, 3, 1)}));
  ASSERT_EQ(found.size(), 2U);
  EXPECT_TRUE(found[0].strong);
  EXPECT_DOUBLE_EQ(found[0].points.at(1).speedup, 3.2);
  EXPECT_DOUBLE_EQ(found[0].points.at(1).efficiency, 0.8);
  EXPECT_FALSE(found[1].strong);
  EXPECT_EQ(found[1].points.at(1).ranks, 2);
  EXPECT_DOUBLE_EQ(found[1].points.at(1).efficiency, 0.8);
}

TEST(Progress, FollowsTheMedianRun) {
  LoggedJob job = job_of(1, {run_of(100), run_of(3), run_of(100)});
  job.runs[0].trace = {{1, 90}, {20, 30}};
  job.runs[1].trace = {{1, 80}, {3, 10}};
  job.runs[2].trace = {{1, 70}, {5, 60}};
  const std::vector<Progress> curve = cost_against_time(group_jobs({job})[0], 3);
  ASSERT_EQ(curve.size(), 3U);
  EXPECT_DOUBLE_EQ(curve[1].seconds, 10);
  EXPECT_EQ(curve[0].median, 80);
  EXPECT_EQ(curve[1].median, 60);
  EXPECT_EQ(curve[2].median, 30);
}

}  // namespace
}  // namespace qapx::stats
