// Day-to-day learning, and its searches. Rank 0 compares.
#include <gtest/gtest.h>

#include "qapx/core/traffic/detail/timed_router.hpp"
#include "qapx/core/traffic/generators.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/traffic.hpp"

#include "parallel/job.hpp"
#include "support/random_roads.hpp"

namespace qapx::traffic {
namespace {

Executor whole_job() { return {*testing::world, *testing::devices}; }

std::vector<Time> arrivals_of(const SimulationResult& result) {
  std::vector<Time> times;
  times.reserve(result.journal.trips.size());
  for (const TripRecord& trip : result.journal.trips) times.push_back(trip.arrival);
  return times;
}

/// A table of TimedRouter's, in seconds, and Bellman and Ford's method on it.
struct PlainTimes {
  [[nodiscard]] double pass(Link link, int passage, double now) const {
    const std::size_t links = network.links.size();
    const std::size_t last = cells.size() / (2 * links) - 1;
    const double place = std::clamp(now / kWidth - 0.5, 0.0, 1.0 * last);
    const auto bin = static_cast<std::size_t>(place);
    const double before = cells[(2 * bin + passage) * links + link];
    const double after = cells[(2 * std::min(bin + 1, last) + passage) * links + link];
    return now + unit * (before + (place - bin) * (after - before));
  }

  [[nodiscard]] double quickest(const Flow& flow, Time departure) const {
    std::vector<double> arrivals(network.nodes, HUGE_VAL);
    arrivals[flow.from] = departure;
    for (Node round = 0; round < network.nodes; ++round) {
      for (Link link = 0; link < network.links.size(); ++link) {
        const Road& road = network.links[link];
        const bool starts = road.tail == flow.from;
        if (road.capacity == 0 || (road.tail < network.zones && !starts)) continue;
        const double entry = starts ? pass(link, 1, departure) : arrivals[road.tail];
        arrivals[road.head] = std::min(arrivals[road.head], pass(link, 0, entry));
      }
    }
    return arrivals[flow.to] - departure;
  }

  static constexpr Time kWidth = 600;

  const Network& network;
  std::vector<std::uint32_t> cells;
  double unit;
};

TEST(Learning, FindsTheQuickestRoutesForTheTimeOfDay) {
  parallel::run_parts(*testing::world, *testing::devices, [](const Part& part) {
    for (int seed = 0; seed < 4; ++seed) {
      Scenario scenario;
      Network& network = scenario.network = testing::random_roads(25, seed);
      network.links[0].time = 10;
      network.links[9].capacity = 0;
      detail::TimedRouter router(part, scenario, {}, PlainTimes::kWidth, {});
      router.expect(router.expected());
      PlainTimes times{network, router.expected(), 10.0 / router.expected()[0]};
      Random random(seed);
      for (std::uint32_t& cell : times.cells)
        cell =
            static_cast<std::uint32_t>(random.below(3) == 0 ? random.below(1500) / times.unit : 0);
      router.expect(times.cells);
      times.cells = router.expected();

      std::vector<Flow> flows(12);
      std::vector<detail::TimedTrip> trips;
      for (Flow& flow : flows) {
        flow = {static_cast<Node>(random.below(25)), static_cast<Node>(random.below(25))};
        trips.push_back({&flow, random.below(16000), std::nullopt});
      }
      const detail::Alternatives found =
          router.search(detail::TimedRouter::Times::expected, trips, [] { return true; }).value();
      for (std::size_t k = 0; k < trips.size(); ++k) {
        const double seconds = times.quickest(flows[k], trips[k].departure);
        ASSERT_EQ(found.costs[k] == kFar, std::isinf(seconds));
        if (std::isinf(seconds)) continue;
        EXPECT_NEAR(times.unit * found.costs[k], seconds, 0.05) << seed << ", trip " << k;
      }
    }
  });
}

/// For ten minutes a car a second sets out. The short way takes 20 s and carries 0.5 a second, and
/// the long way takes 60 s. All get their first routes at once, on empty roads.
Scenario two_ways() {
  Scenario scenario;
  scenario.network = {3, 0, 1, {{0, 1, 2, 9000}, {1, 2, 18, 1800, 0, 9999}, {1, 2, 58, 9000}}, {}};
  for (Time second = 0; second < 600; ++second)
    scenario.demand.flows.push_back({.from = 0, .to = 2, .departure = second});
  scenario.conduct.interval = 600;
  return scenario;
}

// On the first day the k-th car queues for k seconds, and would gain k - 40 by the long way. At
// equilibrium the queue grows for 40 s, and then every other car goes round.
TEST(Learning, ApproachesTheEquilibriumOfABottleneck) {
  const LearningResult found = learn(whole_job(), two_ways(), {{.iterations = 40, .time_bin = 10}});
  if (!testing::world->is_root()) return;
  ASSERT_EQ(found.days.size(), 40);
  constexpr double kLeast = 60 - 20 * 40 / 600.0;
  EXPECT_NEAR(found.days[0].mean_travel_time, 20 + 300, 1);
  EXPECT_NEAR(found.days[0].relative_gap, (20 + 300) / kLeast - 1, 0.02);
  EXPECT_NEAR(found.days.back().mean_travel_time, kLeast, 0.06 * kLeast);
  EXPECT_NEAR(found.journal.volumes[2], 280, 15);
  EXPECT_LT(found.days.back().relative_gap, 0.08);
}

TEST(Learning, KeepsOffAClosedLinkOnlyWhileItIsClosed) {
  Scenario scenario = two_ways();
  scenario.network.links[1].capacity = 9000;
  scenario.closures = {{1, 200, 400}};
  const LearningResult found =
      learn(whole_job(), scenario, {{.iterations = 3, .learn = 1, .time_bin = 10}});
  if (!testing::world->is_root()) return;
  const auto seconds = [&](int trip) { return found.journal.trips[trip].arrival - trip; };
  EXPECT_EQ(seconds(100), 20);
  EXPECT_EQ(seconds(280), 60);
  EXPECT_EQ(seconds(550), 20);
}

Scenario crowded_town() {
  Scenario scenario;
  scenario.network = grid_network(7, 1);
  scenario.demand = random_demand(scenario.network, 1500, 1);
  for (std::size_t k = 1; k < scenario.demand.flows.size(); k += 3)
    scenario.demand.flows[k].pause = 20;
  scenario.draws.departure_span = 120;
  scenario.conduct.replan_share = 0.2;
  scenario.conduct.interval = 40;
  scenario.closures = {{30, 50, 150}, {61, 80}};
  return scenario;
}

TEST(Learning, BeginsWithAPlainDayAndGoesOnAlikeFromACheckpointOnOnePart) {
  const Scenario scenario = crowded_town();
  Experience saved;
  const LearningResult first =
      learn(whole_job(), scenario, {.checkpoint = [&](const Experience& known) { saved = known; }});
  const SimulationResult plain = simulate(whole_job(), scenario);
  const LearningResult third = learn(whole_job(), scenario, {{.iterations = 3}});
  if (!testing::world->is_root()) return;
  EXPECT_EQ(arrivals_of(first), arrivals_of(plain));
  EXPECT_NE(arrivals_of(third), arrivals_of(plain));
  const LearningResult resumed = learn(scenario, {.settings = {.iterations = 3}, .resume = &saved});
  EXPECT_EQ(arrivals_of(resumed), arrivals_of(third));
  EXPECT_EQ(resumed.days.back().relative_gap, third.days.back().relative_gap);
  saved.links[saved.routes[0].first] ^= 8;
  EXPECT_THROW(learn(scenario, {.settings = {.iterations = 3}, .resume = &saved}), InputError);
}

TEST(Learning, AStopKeepsTheLastWholeDay) {
  const Scenario scenario = crowded_town();
  std::size_t days = 0;
  Time time = 0;
  Experience saved;
  const LearningResult cut = learn(whole_job(), scenario,
                                   {.settings = {.iterations = 9},
                                    .progress = [&](const Census& census) { time = census.time; },
                                    .day = [&](const auto& all) { days = all.size(), time = 0; },
                                    .checkpoint = [&](const Experience& known) { saved = known; },
                                    .stop = [&] { return days == 2 && time > 50; }});
  const LearningResult second = learn(whole_job(), scenario, {{.iterations = 2}});
  const LearningResult third = learn(whole_job(), scenario, {{.iterations = 3}});
  const LearningResult resumed = learn(whole_job(), scenario, {{.iterations = 3}, {}, &saved});
  if (!testing::world->is_root()) return;
  EXPECT_TRUE(cut.signalled);
  EXPECT_EQ(arrivals_of(cut), arrivals_of(second));
  EXPECT_EQ(arrivals_of(resumed), arrivals_of(third));
}

}  // namespace
}  // namespace qapx::traffic
