// Routes and simulations against serial references and hand-worked cases. Rank 0 compares.
#include <gtest/gtest.h>

#include "qapx/core/traffic/generators.hpp"
#include "qapx/core/traffic/topology.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/traffic/driver.hpp"

#include "parallel/job.hpp"
#include "parallel/plain_queues.hpp"
#include "support/random_roads.hpp"

namespace qapx::parallel {
namespace {

using namespace traffic;
using testing::world;
using Times = std::vector<Time>;

Assignment route(Scenario scenario, std::string_view planner, const PlanSettings& settings = {}) {
  scenario.draws.planner_shares.assign(find_planner(planner).value() + 1, 0);
  scenario.draws.planner_shares.back() = 1;
  return assign_routes(*world, *testing::devices, scenario, settings, true, [](double) {});
}

/// Some destinations have many origins, so that searches are shared.
Scenario random_pairs(int nodes, std::uint64_t seed) {
  Scenario scenario;
  scenario.network = testing::random_roads(nodes, seed);
  Random random(seed);
  for (int k = 0; k < 150; ++k) {
    const Node from = random.below(nodes);
    scenario.demand.flows.push_back(
        {from, static_cast<Node>(random.below(k % 2 == 0 ? nodes : 2)), 0.25 * k});
  }
  return scenario;
}

/// Every path must be a route, and cost what is said.
void check_routes(const Scenario& scenario, const Assignment& found, bool shortest) {
  if (!world->is_root()) return;
  const Network& network = scenario.network;
  std::vector<double> volumes(network.links.size());
  for (const Assigned& route : found.flows) {
    const Flow& flow = scenario.demand.flows.at(route.flow);
    const double least = testing::times_to(network, flow.to)[flow.from];
    ASSERT_TRUE(shortest || std::isinf(least) ? route.cost == least
                                              : route.cost >= least && std::isfinite(route.cost))
        << "flow " << route.flow << " costs " << route.cost << ", and at least " << least;
    if (std::isinf(least)) continue;
    Node at = flow.from;
    double cost = 0;
    for (std::uint32_t k = 0; k < route.links; ++k) {
      const Link link = found.paths[route.first_link + k];
      ASSERT_EQ(network.links[link].tail, at);
      ASSERT_TRUE(k == 0 || at >= network.zones);
      at = network.links[link].head;
      cost += network.links[link].time;
      volumes[link] += flow.count;
    }
    EXPECT_EQ(at, flow.to);
    EXPECT_EQ(cost, route.cost);
  }
  EXPECT_EQ(found.volumes, volumes);
}

TEST(Routes, AreShortestAndTheSameInEveryShape) {
  for (int seed = 0; seed < 6; ++seed) {
    const Scenario scenario = random_pairs(2 + 40 * seed, seed);
    const Assignment first = route(scenario, "dijkstra");
    check_routes(scenario, first, true);
    for (const PlanSettings& settings :
         {PlanSettings{},
          {.separate = true, .workspace = 1},
          {.band = 0.5},
          {.separate = true, .team_size = 128, .scratch = false, .band = 9}}) {
      EXPECT_EQ(route(scenario, "astar", settings).digest, first.digest) << "seed " << seed;
      EXPECT_EQ(route(scenario, "dijkstra", settings).digest, first.digest) << "seed " << seed;
    }
  }
}

TEST(Routes, OfRealTimePlannersEndAndLearningConverges) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Scenario scenario = random_pairs(2 + 25 * (seed % 8), seed);
    for (Road& road : scenario.network.links) road.time *= seed < 8 ? 1 : road.time * road.time;
    check_routes(scenario, route(scenario, "rta"), false);
    check_routes(scenario, route(scenario, "lrta", {.trials = 1}), false);
    check_routes(scenario, route(scenario, "lrta", {.trials = 100000}), true);
  }
}

TEST(Routes, EndWhereALargeNetworkHasNoWay) {
  Scenario scenario;
  Network& network = scenario.network = grid_network(160, 1);
  network.links.push_back({network.nodes, 0, 1});
  network.links.push_back({network.nodes + 1, network.nodes, 1});
  scenario.demand.flows = {{5, network.nodes}, {network.nodes + 1, 5}};
  network.nodes += 2;
  check_routes(scenario, route(scenario, "astar", {.band = 2}), true);
}

TEST(Routes, AStopOnOneRankKeepsThoseThatWereFound) {
  Scenario scenario;
  scenario.network = grid_network(12, 1);
  scenario.demand = random_demand(scenario.network, 40 * world->size(), 1);
  scenario.draws.planner_shares = {0, 0, 0, 1};
  const PlanSettings one_row_first{.trials = 1'000'000, .workspace = 1};
  const Assignment whole = route(scenario, "lrta", one_row_first);
  std::atomic<bool> has_result = false;  // Only rank 0 hears of the progress.
  const Assignment part = assign_routes(
      *world, *testing::devices, scenario, one_row_first, false, [&](double) { has_result = true; },
      [&] { return has_result.load(); });
  if (!world->is_root()) return;
  EXPECT_TRUE(part.stopped);
  std::size_t found = 0;
  for (const Assigned& flow : part.flows) {
    if (flow.flow == kNone) continue;
    EXPECT_EQ(flow.cost, whole.flows[flow.flow].cost);
    ++found;
  }
  EXPECT_GT(found, 0);
  EXPECT_LT(found, part.flows.size() / 2);
}

TEST(Networks, RandomTripsAvoidZonesAndHaveRoutes) {
  Scenario scenario;
  scenario.network = testing::random_roads(80, 3);
  scenario.demand = random_demand(scenario.network, 200, 1);
  for (const Assigned& flow : route(scenario, "astar").flows) EXPECT_TRUE(std::isfinite(flow.cost));
}

TEST(Networks, ScaleToExactlyTheSizeAndStayConnected) {
  for (const Node nodes : {10, 36, 37, 500}) {
    const Network network = resized(grid_network(6, 1), nodes);
    EXPECT_EQ(network.nodes, nodes);
    EXPECT_EQ(largest_component(network).size(), nodes);
  }
}

TEST(Networks, PartsAreEvenAndCutFewLinks) {
  const Network grid = grid_network(24, 1);
  const std::vector<std::int32_t> owners = partition(grid, 4);
  for (int part = 0; part < 4; ++part) EXPECT_NEAR(std::ranges::count(owners, part), 144, 8);
  const auto is_cut = [&](const Road& road) { return owners[road.tail] != owners[road.head]; };
  EXPECT_LE(std::ranges::count_if(grid.links, is_cut), 2 * 72);  // Quarters cut 48 streets.
}

Times arrivals_of(const SimulationResult& result) {
  Times arrivals;
  for (const TripRecord& trip : result.journal.trips) arrivals.push_back(trip.arrival);
  return arrivals;
}

SimulationResult expect_arrivals(const Scenario& scenario, const Times& expected) {
  SimulationResult result = simulate(*world, *testing::devices, scenario, {});
  if (world->is_root()) EXPECT_EQ(arrivals_of(result), expected);
  return result;
}

/// A road is {tail, head, seconds, vehicles an hour, length, storage}.
Scenario scenario_of(const std::vector<Road>& roads, const std::vector<Flow>& flows) {
  Scenario scenario;
  scenario.network.nodes = 5;
  scenario.network.links = roads;
  scenario.demand.flows = flows;
  return scenario;
}

Flow trips(Node from, Node to, double count, Time departure) {
  return {from, to, count, kNone, departure};
}

TEST(Queues, ABottleneckServesAtItsCapacity) {
  const auto through = [](double capacity) {
    return scenario_of({{0, 1, 10, 36000, 0, 99}, {1, 2, 5, capacity, 0, 99}},
                       {trips(0, 2, 5, 100)});
  };
  expect_arrivals(through(360), {115, 125, 135, 145, 155});
  expect_arrivals(through(1440), {115, 117, 120, 122, 125});
  expect_arrivals(through(7200), {115, 115, 116, 116, 117});
  // The time between is skipped, though some wait for room.
  expect_arrivals(scenario_of({{0, 1, 1, 3600.0 / (1 << 23), 0, 1}}, {trips(0, 1, 3, 0)}),
                  {1, 1 + (1 << 23), 1 + (2 << 23)});
}

TEST(Queues, AFullLinkHoldsUpThoseWhoWouldTurnOff) {
  Scenario scenario =
      scenario_of({{0, 1, 10, 36000, 0, 99}, {1, 2, 5, 360, 0, 1}, {1, 3, 7, 3600, 0, 9}},
                  {trips(0, 2, 3, 0), trips(0, 3, 1, 1)});
  // Room is free a second after a vehicle has left, so the third enters at 26.
  expect_arrivals(scenario, {15, 25, 35, 26 + 7});
  scenario.network.links[1].storage = 3;
  expect_arrivals(scenario, {15, 25, 35, 11 + 7});
}

TEST(Queues, AGridlockIsReleased) {
  Scenario ring = scenario_of({{0, 1, 4, 3600, 0, 1}, {1, 2, 4, 3600, 0, 1}, {2, 0, 4, 3600, 0, 1}},
                              {trips(0, 2, 1, 0), trips(1, 0, 1, 0), trips(2, 1, 1, 0)});
  ring.conduct.patience = 50;
  EXPECT_EQ(expect_arrivals(ring, {58, 58, 58}).census.forced, world->is_root() ? 3 : 0);
}

TEST(Queues, AClosureMakesAgentsTurnWaitOrGiveUp) {
  Scenario scenario =
      scenario_of({{0, 1, 10}, {1, 2, 10}, {1, 3, 20}, {3, 2, 20}}, {trips(0, 2, 1, 0)});
  expect_arrivals(scenario, {20});
  scenario.closures = {{1, 5}};
  expect_arrivals(scenario, {50});
  scenario.closures = {{1, 5, 15}};
  expect_arrivals(scenario, {25});
  scenario.closures = {{1, 11}};  // It is on the link by then.
  expect_arrivals(scenario, {20});
  scenario.closures = {{1, 5}, {3, 5}};
  EXPECT_EQ(expect_arrivals(scenario, {kNever}).census.unroutable, world->is_root() ? 1 : 0);
  scenario.demand.flows = {trips(0, 2, 1, 290)};
  scenario.closures = {{1, 0, 280}};
  expect_arrivals(scenario, {310});
  scenario.network.links[2].time = scenario.network.links[3].time = 10000;
  scenario.closures = {{1, 0, 86400}};
  expect_arrivals(scenario, {20300});
}

TEST(Queues, AnAgentThatReplansAvoidsAJam) {
  Scenario scenario = scenario_of({{0, 1, 100}, {1, 2, 10, 36, 0, 9}, {1, 3, 20}, {3, 2, 20}},
                                  {trips(0, 2, 1, 0), trips(1, 2, 4, 0)});
  scenario.conduct.interval = 60;
  expect_arrivals(scenario, {410, 10, 110, 210, 310});
  scenario.conduct.replan_share = 1;
  expect_arrivals(scenario, {140, 10, 110, 210, 310});
}

TEST(Queues, AgentsThatKeepReplanningInexactlyStillArrive) {
  Scenario scenario;
  scenario.network = grid_network(24, 1);
  scenario.demand = random_demand(scenario.network, 300, 1);
  scenario.draws = {1, 0, 1, {0, 0, 1}};
  scenario.conduct = {.interval = 60, .replan_share = 1, .until = 4000};
  const Census census = simulate(*world, *testing::devices, scenario, {}).census;
  EXPECT_EQ(census.arrived, world->is_root() ? 300 : 0);
}

TEST(Queues, MatchAPlainSimulation) {
  for (int seed = 1; seed <= 4; ++seed) {
    Scenario scenario;
    scenario.network = testing::random_roads(12 * seed, seed);
    scenario.draws.seed = seed;
    scenario.conduct = {.interval = 7 * seed, .patience = 3 * seed};
    const Incidence out(scenario.network, &Road::tail);
    std::vector<Link>& links = scenario.demand.routes;
    Random random(seed);
    while (scenario.demand.flows.size() < 400) {
      const Node from = random.below(static_cast<int>(scenario.network.nodes));
      Flow flow = trips(from, from, 1, random.below(40) + 300 * random.below(2));
      flow.route.first = links.size();
      for (int k = random.below(9); k >= 0 && !out[flow.to].empty(); --k, ++flow.route.length) {
        links.push_back(out[flow.to][random.below(static_cast<int>(out[flow.to].size()))]);
        flow.to = scenario.network.links[links.back()].head;
      }
      if (flow.route.length > 0) scenario.demand.flows.push_back(flow);
    }
    const testing::PlainQueues plain(scenario);
    const SimulationResult found = expect_arrivals(scenario, plain.arrivals);
    if (!world->is_root()) continue;
    EXPECT_EQ(found.journal.volumes, plain.volumes);
    EXPECT_EQ(found.census.forced, plain.forced);
    EXPECT_GT(plain.forced, 0);
  }
}

TEST(Queues, NeitherPartsNorPausesChangeTheCourse) {
  const DeviceSet two_each(*world, {0, 0});
  for (int seed = 1; seed <= 3; ++seed) {
    Scenario scenario;
    scenario.network = testing::random_roads(50, seed);
    scenario.draws = {static_cast<std::uint64_t>(seed), 0, 100, {0.25, 0.25, 0.25, 0.25}};
    scenario.conduct = {.interval = 20, .replan_share = 0.5, .patience = 5};
    scenario.demand = random_demand(scenario.network, 600, seed);
    for (int k = 1; k < 600; k += 5) scenario.demand.flows[k].pause = k % 7;
    for (Link link = 0; link < 12; ++link) {
      const auto from = static_cast<Time>(9 * link);
      scenario.closures.push_back({link, from, link % 2 == 0 ? kNever : from + 33});
    }
    const SimulationResult whole = simulate(*world, *testing::devices, scenario, {});
    const auto in_short_steps = [](const Census& census) {
      EXPECT_LE(census.arrived + census.driving, census.departed);
      EXPECT_LE(census.arrived + census.driving + census.unroutable, census.trips);
      return Directions{census.time + 7};
    };
    const SimulationResult split = simulate(*world, two_each, scenario, {}, {in_short_steps});
    if (!world->is_root()) continue;
    EXPECT_EQ(arrivals_of(split), arrivals_of(whole));
    EXPECT_EQ(split.journal.seconds, whole.journal.seconds);
    EXPECT_EQ(whole.journal.trips.size(), 600);
    EXPECT_EQ(whole.census.driving, 0);
    EXPECT_GT(whole.census.arrived, 300);
  }
}

TEST(Queues, AStopOnOneRankEndsAPlanningOrAStretchOfSteps) {
  Scenario scenario;
  scenario.network = grid_network(6, 1);
  scenario.demand = random_demand(scenario.network, 900, 1);
  scenario.draws.planner_shares = {0, 1};
  scenario.conduct.interval = 100'000;
  // Without landmarks the first question comes before the planning, and the second within it.
  for (const int questions : {2, 12}) {
    int asked = 0;
    SimulationCallbacks callbacks;
    callbacks.stop = [&] { return world->rank() == world->size() - 1 && ++asked >= questions; };
    const SimulationResult result = simulate(*world, *testing::devices, scenario, {}, callbacks);
    if (!world->is_root()) continue;
    EXPECT_TRUE(result.signalled);
    EXPECT_EQ(result.census.time > 0, questions > 2);
    EXPECT_LT(result.census.time, 1200);
    EXPECT_EQ(result.journal.trips.size(), 900);
  }
}

/// A town of long links, which fill and drain, so that the parts' lookahead grows and shrinks.
Scenario town(int seed) {
  Scenario scenario;
  scenario.network = grid_network(7, seed);
  Random random(seed);
  for (Road& road : scenario.network.links) {
    road.capacity = random.between(200, 1500);
    road.storage = random.between(7, 9 + 3 * seed);
  }
  scenario.draws = {static_cast<std::uint64_t>(seed), 0, 900};
  scenario.conduct = {.interval = 45 + seed, .replan_share = 0.5};
  scenario.demand = random_demand(scenario.network, 500 * (1 + seed % 4), seed);
  for (int k = 1; k < 500 && seed % 2 == 0; k += 5) scenario.demand.flows[k].pause = 3 + k % 7;
  for (int k = 0; k < 4 * (seed % 3); ++k) {
    const Time from = random.below(900);
    scenario.closures.push_back({static_cast<Link>(random.below(168)), from, from + 100});
  }
  return scenario;
}

TEST(Queues, LookaheadKeepsTheCourseOfOnePart) {
  const Communicator alone(MPI_COMM_SELF);
  const DeviceSet one(alone, {0});
  const DeviceSet two_each(*world, {0, 0});
  for (int seed = 1; seed <= (world->size() == 1 ? 12 : 2); ++seed) {
    const SimulationResult split = simulate(*world, two_each, town(seed), {});
    if (!world->is_root()) continue;
    const SimulationResult whole = simulate(alone, one, town(seed), {});
    EXPECT_EQ(arrivals_of(split), arrivals_of(whole)) << "seed " << seed;
    EXPECT_EQ(split.journal.seconds, whole.journal.seconds) << "seed " << seed;
    EXPECT_EQ(split.census.forced, whole.census.forced) << "seed " << seed;
  }
}

TEST(Queues, PartsLookAheadAsFarAsTheirLinksAllow) {
  const Communicator alone(MPI_COMM_SELF);
  const auto lookahead = [&](double seconds, double storage, double pause) {
    Scenario scenario = scenario_of({{0, 1, 10, 1800, 0, 99}, {1, 2, seconds, 1800, 0, storage}},
                                    {trips(0, 1, 1, 0), trips(2, 2, 1, 0)});
    scenario.demand.flows[1].pause = static_cast<Time>(pause);
    const std::vector<std::int32_t> owners{0, 0, 1, 1, 1};
    Time steps = 0;
    run_parts(alone, DeviceSet(alone, {0, 0}), [&](const Part& part) {
      World roads(part.device, scenario, schedule(scenario.demand, {}), owners, part.peers.self());
      Border border(part, scenario, owners);
      border.cross(roads);
      if (const Time found = border.lookahead(); part.peers.self() == 0) steps = found;
    });
    return steps;
  };
  EXPECT_EQ(lookahead(20, 99, -1), 20);
  EXPECT_EQ(lookahead(20, 5, -1), 8);  // One vehicle at once, and four at two seconds each.
  EXPECT_EQ(lookahead(20, 1, -1), 1);
  EXPECT_EQ(lookahead(20, 99, 3), 3);
}

}  // namespace
}  // namespace qapx::parallel
