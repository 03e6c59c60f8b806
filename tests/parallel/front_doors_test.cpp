// The front doors on all ranks, against brute force and values worked out by hand.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/graph.hpp"
#include "qapx/qap.hpp"
#include "qapx/sst.hpp"
#include "qapx/traffic.hpp"

#include "parallel/job.hpp"

namespace qapx {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Executor whole_job() { return {*testing::world, *testing::devices}; }

/// Five facilities for seven locations, with a linear term, a pin and a ban.
qap::Instance small_instance(std::uint64_t seed) {
  Random random(seed);
  const auto matrix = [&](int rows, int columns) {
    Matrix<std::int64_t> values(rows, columns);
    for (std::int64_t& value : values.values()) value = random.below(40) - 5;
    return values;
  };
  return {matrix(5, 5), matrix(7, 7), matrix(5, 7), {}, {}, {{1, 3}}, {{0, 0}}, seed % 2 == 1};
}

std::int64_t brute_force(const qap::Instance& instance) {
  const auto& flow = std::get<0>(instance.flow);
  std::vector<int> p(instance.locations());
  std::iota(p.begin(), p.end(), 0);
  std::vector<std::int64_t> costs;
  do {
    if (p[1] != 3 || p[0] == 0) continue;
    std::int64_t& cost = costs.emplace_back();
    for (int i = 0; i < flow.rows(); ++i) {
      cost += std::get<0>(instance.linear)(i, p[i]);
      for (int j = 0; j < flow.rows(); ++j)
        cost += flow(i, j) * std::get<0>(instance.distance)(p[i], p[j]);
    }
  } while (std::ranges::next_permutation(p).found);
  return instance.maximize ? std::ranges::max(costs) : std::ranges::min(costs);
}

TEST(FrontDoors, EveryRankGetsTheOptimumOfRankZerosInstance) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const qap::Instance instance = small_instance(seed);
    const qap::Result result =
        qap::solve(whole_job(), testing::world->is_root() ? instance : qap::Instance(),
                   {.bound_time = seed < 2 ? 1 : 0});
    EXPECT_EQ(result.cost, Number(brute_force(instance)));
    EXPECT_EQ(qap::Formulation(instance).objective(result.assignment), result.cost);
    EXPECT_EQ(result.stop_reason, seed < 2 ? "optimal" : "stalled");
    EXPECT_EQ(result.proven_optimal, seed < 2);
  }
}

TEST(FrontDoors, NeitherThreadsNorRanksChangeASeededAnswer) {
  const qap::Instance instance = qap::builtin_instance("tai20a").value();
  for (const auto algorithm : {qap::Algorithm::tabu, qap::Algorithm::memetic, qap::Algorithm::ga}) {
    qap::Options options{.iterations = 150,
                         .stop_at_best_known = false,
                         .seed = 5,
                         .algorithm = algorithm,
                         .searches = 5};
    if (algorithm != qap::Algorithm::tabu) options.parameters.population = 4;
    const qap::Result alone = qap::solve(Executor({.threads = 1}), instance, options);
    const qap::Result threaded = qap::solve(Executor({.threads = 3}), instance, options);
    EXPECT_EQ(threaded.assignment, alone.assignment);
    EXPECT_EQ(threaded.evaluations, alone.evaluations);
    EXPECT_EQ(qap::solve(Executor(testing::world->handle(), {.threads = 2}), instance, options)
                  .assignment,
              alone.assignment);
  }
}

TEST(FrontDoors, ARunWithoutLimitsGoesOnWhileItImproves) {
  const qap::Instance instance = qap::builtin_instance("tai20a").value();
  qap::Options options{.stop_at_best_known = false,
                       .seed = 1,
                       .algorithm = qap::Algorithm::ga,
                       .parameters = {.population = 2048},
                       .searches = 1};
  const qap::Result open = qap::solve(whole_job(), instance, options);
  EXPECT_EQ(open.stop_reason, "stalled");
  EXPECT_GT(open.iterations,
            qap::default_iterations(open.params, qap::Model(qap::Formulation(instance).problem()),
                                    1, backend_is_gpu()));
  options.iterations = open.iterations;
  EXPECT_EQ(qap::solve(whole_job(), instance, options).assignment, open.assignment);
}

TEST(FrontDoors, OneRanksStopOrExceptionEndsTheJobOnAll) {
  const qap::Instance instance = qap::builtin_instance("tai20a").value();
  qap::Options options{.time_limit = HUGE_VAL, .stop_at_best_known = false};
  options.stop = [] { return testing::world->rank() == testing::world->size() - 1; };
  EXPECT_TRUE(qap::solve(whole_job(), instance, options).stopped);

  options.stop = {};
  options.on.progress = [](const qap::Progress&) { throw std::domain_error("enough"); };
  if (testing::world->is_root()) {
    EXPECT_THROW(qap::solve(whole_job(), instance, options), std::domain_error);
  } else {
    EXPECT_TRUE(qap::solve(whole_job(), instance, options).stopped);
  }
}

TEST(FrontDoors, ErrorsNameOptionsAndNotFlags) {
  const auto refuses = [](const qap::Options& options, const char* text) {
    EXPECT_THAT([&] { qap::solve(whole_job(), small_instance(0), options); },
                ThrowsMessage<InputError>(::testing::StartsWith(text)));
  };
  refuses({.time_limit = std::nan("")}, "time_limit nan: give a number above 0");
  refuses({.parameters = {.tenure_min = 9, .tenure_max = 2}}, "tenure_min 9 is above tenure_max 2");
  refuses({.parameters = {.hot = 1}}, "hot is no setting of tabu; name another algorithm");
  refuses({.start = {0, 3, 1, 2, 4}}, "facility 1 is at location 1, which is forbidden");
}

TEST(FrontDoors, ABatchOfMixedSizesMatchesBruteForce) {
  std::vector<qap::Instance> instances(7);
  for (std::uint64_t seed = 0; seed < 7; ++seed) instances[seed] = small_instance(seed);
  instances.push_back(qap::builtin_instance("tai12a").value());
  instances.push_back({Matrix<double>(1, 1, 2), Matrix<double>(1, 1, 0.25), {}, {}, {}, {}, {}});
  const qap::BatchOptions options{.iterations = 3000, .searches = 2, .seed = 1};
  const qap::BatchResult result = qap::solve_batch(whole_job(), instances, options);
  for (int k = 0; k < 7; ++k) EXPECT_EQ(result.costs[k], Number(brute_force(instances[k])));
  EXPECT_EQ(result.costs[7], Number(std::int64_t{224416}));
  EXPECT_EQ(result.costs[8], Number(0.5));
  EXPECT_EQ(qap::solve_batch(instances, options).assignments, result.assignments);

  instances[6].pins.push_back({2, 3});
  EXPECT_THAT([&] { qap::solve_batch(whole_job(), instances); },
              ThrowsMessage<InputError>(HasSubstr("problem 6: contradictory pins")));
}

TEST(FrontDoors, EachRankGivesItsShareOfAGraph) {
  // A ring of 10, in which the step from v costs v + 1.
  graph::EdgeList edges;
  edges.weighted = true;
  edges.declared = 11;
  for (int v = testing::world->rank(); v < 10; v += testing::world->size()) {
    edges.sources.push_back(v);
    edges.targets.push_back((v + 1) % 10);
    edges.weights.push_back(v + 1);
  }
  const graph::Result result = graph::compute(whole_job(), "sssp", edges, {.sources = {8}});
  if (testing::world->is_root()) {
    EXPECT_THAT(result.values, ElementsAre(19, 20, 22, 25, 29, 34, 40, 47, 0, 9, HUGE_VAL));
  }
  EXPECT_THAT([&] { graph::compute(whole_job(), "bfs", edges, {.sources = {11}}); },
              ThrowsMessage<InputError>(::testing::StartsWith("source 11: ")));
  if (testing::world->is_root()) edges.weights.front() = -1;
  EXPECT_THROW(graph::compute(whole_job(), "pagerank", edges), InputError);
}

TEST(FrontDoors, TripsTakeTheShorterOfTwoRoads) {
  traffic::Scenario scenario;
  scenario.network.nodes = 4;
  scenario.network.links = {{0, 1, 10}, {1, 2, 10}, {0, 2, 30}};
  scenario.demand.flows = {{0, 2, 3}, {0, 3, 2}};
  for (const Executor& executor : {whole_job(), Executor()}) {
    const traffic::RouteResult routes = traffic::route(executor, scenario);
    const traffic::Census census = traffic::simulate(executor, scenario).census;
    if (!executor.ranks().is_root()) continue;
    EXPECT_EQ(routes.totals.cost, 60);
    EXPECT_EQ(routes.totals.unroutable, 2);
    EXPECT_THAT(routes.volumes, ElementsAre(3, 3, 0));
    EXPECT_EQ(census.arrived, 3);
  }
  scenario.network.links[1].head = 4;
  EXPECT_THAT([&] { traffic::route(whole_job(), scenario); },
              ThrowsMessage<InputError>(HasSubstr("link 1 ends at a node")));
}

TEST(FrontDoors, NameAShiftAndFindItsSegment) {
  constexpr int kStreams = 3;
  Random random(1);
  std::vector<double> samples(900 * kStreams);
  for (int k = 0; k < 900 * kStreams; ++k) {
    samples[k] = random.unit() + (k >= 600 * kStreams && k % kStreams == 2 ? 1 : 0);
  }
  const Executor executor = whole_job();
  const sst::Options levels{.detection = sst::Detection{{sst::Kind::level}}};
  const sst::Result result = sst::score(executor, samples, kStreams, levels);
  const auto starts = sst::segment(executor, samples, kStreams);
  if (!executor.ranks().is_root()) return;
  EXPECT_EQ(starts, (decltype(starts){{}, {}, {600}}));
  ASSERT_EQ(result.alarms.size(), 1U);
  EXPECT_EQ(std::pair(result.alarms[0].channel, result.alarms[0].onset),
            std::pair(2, std::int64_t{600}));
  EXPECT_NEAR(result.alarms[0].size, 1, 0.2);
}

TEST(FrontDoors, AChangeOfFrequencyRaisesAnAlarmInItsOwnStream) {
  Random random(1);
  std::vector<double> samples;
  for (int row = 0; row < 700; ++row) {
    samples.push_back(std::sin(row * 0.3) + 0.05 * random.unit());
    samples.push_back(std::sin(row * (row < 500 ? 0.3 : 1.1)) + 0.05 * random.unit());
  }
  samples[10] = std::nan("");
  const sst::Result result = sst::score(whole_job(), samples, 2, {.windows = {21}});
  if (!testing::world->is_root()) return;
  EXPECT_EQ(result.scores.size(), samples.size());
  EXPECT_EQ(result.missing_values, 1);
  ASSERT_FALSE(result.alarms.empty());
  for (const sst::Alarm& alarm : result.alarms) EXPECT_EQ(alarm.channel, 1);
  EXPECT_NEAR(result.alarms.front().row, 515, 15);
}

}  // namespace
}  // namespace qapx
