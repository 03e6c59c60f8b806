#include "qapx/core/traffic/detail/validate.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/core/traffic/detail/bpr.hpp"

namespace qapx::traffic::detail {
namespace {

void require(bool holds, const char* thing, std::size_t index, const char* fault) {
  if (!holds) throw InputError("{} {} {}", thing, index, fault);
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }
bool is_time(Time time) { return time >= 0 && time <= kLastTime; }

void validate_network(const Network& network) {
  if (network.links.empty() || network.links.size() > kMostLinks || network.nodes > kMostNodes) {
    throw InputError("a network has 1 to {} links and at most {} nodes, not {} and {}", kMostLinks,
                     kMostNodes, network.links.size(), network.nodes);
  }
  if (!is_amount(network.unit) || network.unit == 0)
    throw InputError("the network's unit of time is {} s", network.unit);
  for (std::size_t k = 0; k < network.links.size(); ++k) {
    const Road& road = network.links[k];
    require(std::max(road.tail, road.head) < network.nodes, "link", k,
            "ends at a node that the network does not have");
    require(is_amount(road.time) && road.capacity >= 0 && road.length >= 0 && road.storage >= 0,
            "link", k, "needs a finite time, a capacity, a length and a storage of 0 or more");
  }
}

void validate_demand(const Demand& demand, const Network& network) {
  for (std::size_t k = 0; k < demand.routes.size(); ++k) {
    require(demand.routes[k] < network.links.size(), "entry", k, "of the routes is no link");
  }
  for (std::size_t k = 0; k < demand.flows.size(); ++k) {
    const Flow& flow = demand.flows[k];
    require(std::max(flow.from, flow.to) < network.nodes, "flow", k,
            "ends at a node that the network does not have");
    require(is_amount(flow.count), "flow", k, "needs a finite count of 0 or more");
    require(flow.last == kNone || flow.last < network.links.size(), "flow", k, "ends on no link");
    require(flow.departure == kDrawn || is_time(flow.departure), "flow", k, "departs at no time");
    require(flow.pause < 0 || (k > 0 && demand.flows[k - 1].count >= 1 && is_time(flow.pause)),
            "flow", k, "has a pause, but follows no trip");
    require(flow.planner == kNone || flow.planner < planners().size(), "flow", k,
            "has an unknown planner");
    require(flow.route.first == kNone ||
                std::size_t{flow.route.first} + flow.route.length <= demand.routes.size(),
            "flow", k, "has a route beyond the demand's routes");
  }
}

void validate_costs(const StaticScenario& scenario) {
  // Costs are summed over links and trips, which must leave them far from overflowing.
  constexpr double kMostCost = 1e200;
  const double trips = scenario.load();
  for (std::size_t k = 0; k < scenario.network.links.size(); ++k) {
    const Road& road = scenario.network.links[k];
    require(is_amount(road.b) && is_amount(road.power) && is_amount(road.toll) &&
                is_amount(road.length),
            "link", k, "needs a finite b, power, toll and length of 0 or more");
    if (road.capacity > 0 && !(Bpr::of(road, 1, true).time(trips) < kMostCost)) {
      throw InputError(
          "a link of capacity {}, b {} and power {} would take too long to compute "
          "with, if all {} trips took it",
          road.capacity, road.b, road.power, trips);
    }
  }
}

void validate_bushes(const Bushes& start, const Network& network) {
  std::size_t rest = start.links.size();
  for (std::size_t k = 0; k < start.bushes.size(); ++k) {
    require(start.bushes[k].links <= rest, "bush", k, "has more links than the start");
    rest -= start.bushes[k].links;
  }
  for (std::size_t k = 0; k < start.links.size(); ++k) {
    const auto [link, share] = start.links[k];
    require(link < network.links.size() && share >= 0 && share <= 1, "entry", k,
            "of the start needs a link, and a share from 0 to 1");
  }
}

}  // namespace

void validate(const StaticScenario& scenario, const Bushes& start) {
  validate_network(scenario.network);
  if (scenario.classes.empty() || scenario.classes.size() > kMostClasses)
    throw InputError("give 1 to {} classes, not {}", kMostClasses, scenario.classes.size());
  for (std::size_t k = 0; k < scenario.classes.size(); ++k) {
    const UserClass& users = scenario.classes[k];
    validate_demand(users.demand, scenario.network);
    require(is_amount(users.toll_factor) && is_amount(users.distance_factor) &&
                is_amount(users.pce) && users.pce > 0,
            "class", k, "needs finite factors of 0 or more, and a pce above 0");
  }
  validate_costs(scenario);
  validate_bushes(start, scenario.network);
}

void validate(const Experience& known, const Scenario& scenario, const std::vector<Trip>& trips) {
  if (known.routes.size() != trips.size() || known.departures.size() != trips.size())
    throw InputError("the routes to resume from are of other trips");
  for (std::size_t k = 0; k < trips.size(); ++k) {
    require(known.departures[k] >= trips[k].earliest && is_time(known.departures[k]), "trip", k,
            "to resume from departs at no time of its own");
    const Route route = known.routes[k];
    bool sound = route.first == kNone
                     ? route.length == 0
                     : std::size_t{route.first} + route.length <= known.links.size();
    Node at = scenario.demand.flows[trips[k].flow].from;
    for (std::uint32_t i = 0; sound && i < route.length; ++i) {
      const Link link = known.links[route.first + i];
      sound = link < scenario.network.links.size() && scenario.network.links[link].tail == at;
      if (sound) at = scenario.network.links[link].head;
    }
    require(sound, "trip", k, "to resume from has a broken route");
  }
}

void validate(const Scenario& scenario, const PlanSettings& planning) {
  validate_network(scenario.network);
  validate_demand(scenario.demand, scenario.network);
  for (std::size_t k = 0; k < scenario.closures.size(); ++k) {
    require(scenario.closures[k].link < scenario.network.links.size(), "closure", k,
            "is of no link");
  }
  const Draws& draws = scenario.draws;
  if (draws.planner_shares.size() > planners().size())
    throw InputError("there are more planner shares than the {} planners", planners().size());
  if (!is_time(draws.first_departure) || draws.departure_span < 1 || !is_time(draws.departure_span))
    throw InputError("departures begin at 0 or later, and span at least a second");
  const Conduct& conduct = scenario.conduct;
  if (conduct.interval < 1 || conduct.patience < 1 || !is_time(conduct.until))
    throw InputError("interval and patience are at least 1, and until is 0 to {}", kLastTime);
  if (planning.trials < 1 || planning.team_size < 1 || planning.team_size > int{kLargestTeam})
    throw InputError("trials are at least 1, and team_size is 1 to {}", kLargestTeam);
}

}  // namespace qapx::traffic::detail
