#include "qapx/core/traffic/simulation/world.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/portable/random.hpp"

namespace qapx::traffic {
namespace {

constexpr double kLongestLiveSeconds = 4 * 3600;
/// Longer crossings and headways are cut to this, so that times cannot overflow.
constexpr double kLongestSeconds = 1e7;
/// A standing queue is about this many times as dense as traffic that flows at capacity.
constexpr double kJamFactor = 4;
constexpr std::uint64_t kReplanStream = 3;
constexpr std::uint64_t kMergeStream = 4;

std::vector<Rule> rules_of(const Network& network) {
  std::vector<Rule> rules;
  rules.reserve(network.links.size());
  for (const Road& road : network.links) {
    const Time seconds = crossing_time(road, network.unit);
    const double storage =
        road.storage > 0 ? road.storage : kJamFactor * seconds * road.capacity / 3600;
    rules.push_back({seconds,
                     static_cast<std::uint32_t>(std::clamp(std::ceil(storage - 1e-6), 1.0, 4e9)),
                     static_cast<float>(road.length), 0});
  }
  return rules;
}

std::vector<Exit> exits_of(const Network& network) {
  std::vector<Exit> exits(network.links.size());
  for (Link link = 0; link < exits.size(); ++link) {
    const double seconds = std::min(3600 / network.links[link].capacity, kLongestSeconds);
    exits[link].headway = static_cast<std::int64_t>(std::ceil(seconds * (1 << kHeadwayShift)));
  }
  return exits;
}

std::vector<Errand> errands_of(const Scenario& scenario, const std::vector<Trip>& trips) {
  std::vector<Errand> errands;
  errands.reserve(trips.size());
  const std::uint64_t key = subkey(scenario.draws.seed, kReplanStream);
  for (const Trip& trip : trips) {
    const Flow& flow = scenario.demand.flows[trip.flow];
    errands.push_back({flow.from, flow.to, flow.last, trip.earliest, flow.pause, trip.next,
                       trip.agent,
                       static_cast<std::uint16_t>(scenario.draws.planner(flow, trip.agent)),
                       Random(subkey(key, trip.agent)).unit() < scenario.conduct.replan_share});
  }
  return errands;
}

std::vector<Vehicle> vehicles_of(const Demand& demand, const std::vector<Trip>& trips,
                                 const std::vector<std::int32_t>& owners, int self) {
  std::vector<Vehicle> vehicles(trips.size());
  for (std::size_t i = 0; i < trips.size(); ++i) {
    const Flow& flow = demand.flows[trips[i].flow];
    if (!owners.empty() && owners[flow.from] != self) continue;
    vehicles[i].stage = Stage::scheduled;
    vehicles[i].route = flow.route;
    vehicles[i].planned = flow.route.first != kNone;
    if (flow.pause < 0) vehicles[i].due = trips[i].earliest;
  }
  return vehicles;
}

/// In one step, each end of a link changes at most once, and each agent ends at most one trip.
std::size_t most_changes(const Network& network, const std::vector<Trip>& trips) {
  return 2 * network.links.size() +
         std::ranges::count_if(trips, [](const Trip& trip) { return trip.next != kNone; });
}

}  // namespace

Time crossing_time(const Road& road, double unit) {
  return static_cast<Time>(std::clamp(std::ceil(road.time * unit - 1e-6), 1.0, kLongestSeconds));
}

double longest_live_seconds(const Scenario& scenario) {
  Time longest_wait = 0;
  for (const Closure& closure : scenario.closures) {
    if (closure.until != kNever)
      longest_wait = std::max(longest_wait, closure.until - closure.from);
  }
  return kLongestLiveSeconds + longest_wait;
}

std::vector<Closure> closures_of(const Scenario& scenario) {
  std::vector<Closure> closures = scenario.closures;
  for (Link link = 0; link < scenario.network.links.size(); ++link) {
    if (scenario.network.links[link].capacity == 0) closures.push_back({link});
  }
  return closures;
}

World::World(const Device& device, const Scenario& scenario, const std::vector<Trip>& trips,
             const std::vector<std::int32_t>& owners, int self, const std::function<bool()>& stop)
    : map(device, scenario.network, longest_live_seconds(scenario),
          needs_bounds(scenario.demand, scenario.draws), stop),
      pool(device),
      vehicles(device, "qapx::traffic::vehicles",
               vehicles_of(scenario.demand, trips, owners, self)),
      exits(device, "qapx::traffic::exits", exits_of(scenario.network)),
      counters(device, "qapx::traffic::counters", std::vector<Counters>(1)),
      scenario_(scenario),
      self_(self),
      host_rules_(rules_of(scenario.network)),
      in_(device, "qapx::traffic::in", map.in().links),
      owners_(device, "qapx::traffic::owners", owners),
      errands_(device, "qapx::traffic::errands", errands_of(scenario, trips)),
      rules_(device, "qapx::traffic::rules", host_rules_),
      entries_(device, "qapx::traffic::entries", std::vector<Entry>(host_rules_.size())),
      depots_(device, "qapx::traffic::depots", std::vector<Depot>(scenario.network.nodes)),
      wakes_(device, "qapx::traffic::wakes", std::vector<Time>(scenario.network.nodes, kNever)),
      changes_(device, "qapx::traffic::changes", most_changes(scenario.network, trips)),
      letters_(device, "qapx::traffic::letters", owners.empty() ? 0 : changes_.size()) {
  pool.reserve(scenario.demand.routes.size());
  pool.links.write(scenario.demand.routes);
  pool.used = scenario.demand.routes.size();
}

double World::bytes_for(const Network& network, std::size_t trips) {
  constexpr double kLinkBytes = sizeof(Rule) + sizeof(Entry) + sizeof(Exit) + 2 * sizeof(Letter);
  return RoadMap::bytes_for(network) + kLinkBytes * static_cast<double>(network.links.size()) +
         static_cast<double>((sizeof(Vehicle) + sizeof(Errand) + sizeof(Trip)) * trips);
}

State World::state() const {
  return {.roads = map.roads(),
          .in = in_.data(),
          .owners = owners_.data(),
          .self = self_,
          .patience = scenario_.conduct.patience,
          .key = subkey(scenario_.draws.seed, kMergeStream),
          .errands = errands_.data(),
          .rules = rules_.data(),
          .vehicles = vehicles.data(),
          .entries = entries_.data(),
          .exits = exits.data(),
          .depots = depots_.data(),
          .wakes = wakes_.data(),
          .routes = pool.links.data(),
          .changes = changes_.data(),
          .letters = letters_.data(),
          .counters = counters.data(),
          .opened = opened,
          .sheet = sheet};
}

bool World::set_closures(const std::vector<Time>& reopens) {
  if (std::ranges::equal(reopens, host_rules_, {}, {}, &Rule::reopens)) return false;
  for (Link link = 0; link < reopens.size(); ++link) host_rules_[link].reopens = reopens[link];
  rules_.write(host_rules_);
  return true;
}

}  // namespace qapx::traffic
