// Static assignment against hand-worked cases, and against Wardrop's condition itself. Rank 0
// compares.
#include <gmock/gmock.h>

#include "qapx/core/traffic/generators.hpp"
#include "qapx/traffic.hpp"

#include "parallel/job.hpp"
#include "support/random_roads.hpp"

namespace qapx::traffic {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

bool has_result() { return testing::world->is_root(); }

Equilibrium equilibrium_of(const StaticScenario& scenario, const Bushes* start = nullptr) {
  return assign(Executor(*testing::world, *testing::devices), scenario,
                {{.gap = 1e-11, .skims = true, .keep_bushes = true}, start});
}

/// It takes base + slope x volume.
Road linear_road(Node tail, Node head, double base, double slope) {
  return {.tail = tail, .head = head, .time = base, .capacity = 1, .b = slope / base, .power = 1};
}

/// Six cars go from 0 to 3. The last link is the new road.
StaticScenario braess() {
  constexpr double kNearlyFree = 1e-9;
  Network network{4, 0, 1, {}, {}};
  network.links = {linear_road(0, 1, kNearlyFree, 10), linear_road(0, 2, 50, 1),
                   linear_road(1, 3, 50, 1), linear_road(2, 3, kNearlyFree, 10),
                   linear_road(1, 2, 10, 1)};
  return {network, {{.demand = {{{0, 3, 6}}, {}}}}};
}

void expect_flows(const StaticScenario& scenario, const std::vector<double>& volumes,
                  double total_time) {
  const Equilibrium found = equilibrium_of(scenario);
  if (!has_result()) return;
  EXPECT_THAT(found.volumes, Pointwise(DoubleNear(1e-6), volumes));
  EXPECT_NEAR(found.total_time, total_time, 1e-5);
}

TEST(Equilibria, ShowBraessParadox) {
  StaticScenario scenario = braess();
  expect_flows(scenario, {4, 2, 2, 4, 2}, 6 * 92);
  scenario.network.links[4].capacity = 0;
  expect_flows(scenario, {3, 3, 3, 3, 0}, 6 * 83);
  scenario = braess();
  scenario.system_optimum = true;
  expect_flows(scenario, {3, 3, 3, 3, 0}, 6 * 83);
}

// With x on the new road, its route is dearer than the others by 6.5 x - 13, plus the toll.
TEST(Equilibria, LeaveATolledRoadToThoseWhoMindLeast) {
  StaticScenario scenario = braess();
  scenario.network.links[4].toll = 13;
  scenario.classes = {{"thrifty", {{{0, 3, 3}}, {}}, 1},
                      {"hurried", {{{0, 3, 1.5}}, {}}, 0.5, 0, 2}};
  const Equilibrium found = equilibrium_of(scenario);
  if (!has_result()) return;
  EXPECT_THAT(found.volumes, Pointwise(DoubleNear(1e-6), {3.5, 2.5, 2.5, 3.5, 1.0}));
  EXPECT_NEAR(found.classes[0].volumes[4], 0, 1e-6);
  EXPECT_NEAR(found.classes[1].volumes[4], 0.5, 1e-6);
  EXPECT_NEAR(found.classes[1].flows[0].cost, 87.5, 1e-6);
}

TEST(Equilibria, BalanceLongRoutes) {
  constexpr Node kLength = 200;
  StaticScenario scenario{{2 * kLength, 0, 1, {}, {}}, {{.demand = {{{0, kLength, 9}}, {}}}}};
  std::vector<double> volumes;
  for (Node k = 0; k < kLength; ++k) {
    scenario.network.links.push_back(linear_road(k, k + 1, 1, 1));
    scenario.network.links.push_back(
        linear_road((2 * kLength - k) % (2 * kLength), 2 * kLength - k - 1, 1, 2));
    volumes.insert(volumes.end(), {6, 3});
  }
  expect_flows(scenario, volumes, 9 * 7 * kLength);
}

StaticScenario random_classes(int nodes, std::uint64_t seed) {
  Random random(seed);
  StaticScenario scenario{testing::random_roads(nodes, seed), {}, seed % 4 == 3};
  for (Road& road : scenario.network.links) {
    road.capacity =
        random.below(15) == 0 ? 0 : random.between(2, 12) * static_cast<int>(1 + seed % 3);
    road.b = random.below(6) * 0.2;
    road.power = std::array{0.0, 0.5, 1.0, 4.0, 4.0, 5.5}[random.below(6)];
    road.toll = random.below(5) == 0 ? random.between(1, 9) : 0;
  }
  for (std::uint64_t kind = 0; kind <= seed % 3; ++kind) {
    UserClass users{"", {}, 0.7 * kind, 0.03 * random.below(2), 1 + 0.5 * kind};
    for (int k = 0; k < nodes; ++k) {
      users.demand.flows.push_back({static_cast<Node>(random.below(std::min(nodes, 9))),
                                    static_cast<Node>(random.below(nodes)), 0.4 * random.below(9)});
    }
    scenario.classes.push_back(users);
  }
  return scenario;
}

/// The network, with what each link costs the class as its time.
Network priced(const StaticScenario& scenario, const UserClass& users,
               const std::vector<double>& volumes, bool marginal) {
  Network network = scenario.network;
  for (Link link = 0; link < volumes.size(); ++link) {
    Road& road = network.links[link];
    const double delay = road.b * std::pow(volumes[link] / road.capacity, road.power);
    road.time *= 1 + delay * (marginal ? 1 + road.power : 1);
    road.time += users.toll_factor * road.toll + users.distance_factor * road.length;
    if (road.capacity == 0) road.time = HUGE_VAL;
  }
  return network;
}

/// Each class's volumes carry its trips, and cost no more than its cheapest routes would.
void expect_wardrop(const StaticScenario& scenario, const Equilibrium& found) {
  if (!has_result()) return;
  ASSERT_EQ(found.ending, Ending::converged);
  std::vector<double> volumes(scenario.network.links.size());
  double unroutable = 0;
  for (std::size_t kind = 0; kind < scenario.classes.size(); ++kind) {
    const UserClass& users = scenario.classes[kind];
    const ClassResult& own = found.classes[kind];
    const Network sought = priced(scenario, users, found.volumes, scenario.system_optimum);
    const Network paid = priced(scenario, users, found.volumes, false);
    std::vector<double> surplus(sought.nodes);
    double least = 0;
    for (std::size_t k = 0; k < own.flows.size(); ++k) {
      const Flow& flow = users.demand.flows[k];
      const double cost = testing::times_to(paid, flow.to)[flow.from];
      const Skim skim = own.flows[k];
      const auto place = [&](Node zone) {
        return std::ranges::find(found.zones, zone) - found.zones.begin();
      };
      EXPECT_EQ(own.skims.at(place(flow.from) * found.zones.size() + place(flow.to)).cost,
                skim.cost);
      if (std::isinf(cost)) {
        EXPECT_EQ(skim.cost, cost);
        unroutable += flow.count;
        continue;
      }
      EXPECT_NEAR(skim.cost, cost, 1e-9 * cost);
      EXPECT_NEAR(skim.time + users.toll_factor * skim.toll + users.distance_factor * skim.length,
                  cost, 1e-9 * cost);
      least += flow.count * testing::times_to(sought, flow.to)[flow.from];
      surplus[flow.from] += flow.count;
      surplus[flow.to] -= flow.count;
    }
    double total = 0;
    for (Link link = 0; link < volumes.size(); ++link) {
      const Road& road = sought.links[link];
      ASSERT_GE(own.volumes[link], 0);
      if (own.volumes[link] > 0) total += own.volumes[link] * road.time;
      volumes[link] += own.volumes[link] * users.pce;
      surplus[road.tail] -= own.volumes[link];
      surplus[road.head] += own.volumes[link];
    }
    EXPECT_THAT(surplus, ::testing::Each(DoubleNear(0, 1e-9)));
    EXPECT_NEAR(total, least, 1e-9 * least + 1e-12);
  }
  EXPECT_THAT(found.volumes, Pointwise(DoubleNear(1e-9), volumes));
  EXPECT_NEAR(found.unroutable, unroutable, 1e-9);
}

TEST(Equilibria, MeetWardropsConditionOnAwkwardNetworks) {
  int hard = 0;
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const StaticScenario scenario = random_classes(2 + 2 * seed, seed);
    const Equilibrium found = equilibrium_of(scenario);
    expect_wardrop(scenario, found);
    hard += found.history.size() > 2 ? 1 : 0;
  }
  EXPECT_TRUE(hard >= 12 || !has_result()) << hard;
}

TEST(Equilibria, StartFromThoseOfOtherScenarios) {
  for (const int seed : {1, 6}) {
    SCOPED_TRACE(seed);
    StaticScenario scenario = random_classes(24, seed);
    const Equilibrium first = equilibrium_of(scenario);
    const Equilibrium again = equilibrium_of(scenario, &first.bushes);
    if (has_result()) {
      EXPECT_GT(first.history.front().relative_gap, 1e-4);
      EXPECT_LT(again.history.front().relative_gap, 1e-9);
    }
    for (Link link = 0; link < 72; link += 5) {
      double& capacity = scenario.network.links[link].capacity;
      capacity = capacity == 0 ? 50 : 0;
    }
    for (Flow& flow : scenario.classes[0].demand.flows) flow.to = (flow.to + 1) % 24;
    scenario.classes[0].demand.flows.push_back({20, 3, 5});
    expect_wardrop(scenario, equilibrium_of(scenario, &first.bushes));
  }
}

TEST(Equilibria, RefuseAStartWithACycleAndCostsThatOverflow) {
  StaticScenario scenario = braess();
  scenario.network.links.push_back(linear_road(2, 1, 1, 1));
  const Bushes cyclic{{{0, 0, 3}}, {{0, 0.5}, {4, 1}, {5, 0.5}}};
  EXPECT_THROW(equilibrium_of(scenario, &cyclic), InputError);
  scenario.network.links[0].power = 900;
  EXPECT_THROW(equilibrium_of(scenario), InputError);
}

TEST(Equilibria, AStopOnOneRankLeavesAllTripsAssigned) {
  StaticScenario scenario{grid_network(9, 1), {{}}};
  Demand& demand = scenario.classes[0].demand = random_demand(scenario.network, 300, 1);
  for (Flow& flow : demand.flows) flow.count = 200;
  bool loaded = false;
  const Equilibrium found = assign(Executor(*testing::world, *testing::devices), scenario,
                                   {.settings = {.gap = 0},
                                    .progress = [&](const Convergence&) { loaded = true; },
                                    .stop = [&] { return loaded; }});
  if (!has_result()) return;
  EXPECT_EQ(found.ending, Ending::stopped);
  ASSERT_EQ(found.history.size(), 2);
  double least = 0;
  for (const Skim& skim : found.classes[0].flows) least += 200 * skim.cost;
  EXPECT_GT(found.history.back().relative_gap, 1e-5);
  EXPECT_NEAR(found.total_cost / least - 1, found.history.back().relative_gap, 1e-12);
}

}  // namespace
}  // namespace qapx::traffic
