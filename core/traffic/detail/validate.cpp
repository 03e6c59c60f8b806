#include "qapx/core/traffic/detail/validate.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"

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

}  // namespace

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
