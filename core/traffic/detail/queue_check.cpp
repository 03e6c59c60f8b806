#include "qapx/core/traffic/detail/queue_check.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

namespace qapx::traffic::detail {
namespace {

/// In vehicles an hour. Even the links of a model of 1% of a city's traffic have more capacity.
constexpr double kLeastCapacity = 2;
/// The hours by which a node's traffic may outlast the period of departures.
constexpr double kMostExtraHours = 4;

double departure_hours(const Scenario& scenario) {
  const Draws& draws = scenario.draws;
  Time first = kLastTime;
  Time last = 0;
  for (const Flow& flow : scenario.demand.flows) {
    const bool drawn = flow.departure == kDrawn;
    first = std::min(first, drawn ? draws.first_departure : flow.departure);
    last = std::max(last, drawn ? draws.first_departure + draws.departure_span : flow.departure);
  }
  return std::max(last - first, 0) / 3600.0;
}

/// The trips that start or end at a node whose links need more than `hours` to carry its trips.
double jammed_trips(const Scenario& scenario, double hours) {
  const Network& network = scenario.network;
  struct Side {
    double capacity = 0;
    double trips = 0;
  };
  std::vector<Side> out(network.nodes);
  std::vector<Side> in(network.nodes);
  for (const Road& road : network.links) {
    out[road.tail].capacity += road.capacity;
    in[road.head].capacity += road.capacity;
  }
  for (const Flow& flow : scenario.demand.flows) {
    if (flow.from == flow.to) continue;
    out[flow.from].trips += flow.count;
    in[flow.to].trips += flow.count;
  }
  const auto jams = [&](Side side) {
    return side.capacity > 0 && side.trips > hours * side.capacity;
  };
  double jammed = 0;
  for (const Flow& flow : scenario.demand.flows) {
    if (flow.from != flow.to && (jams(out[flow.from]) || jams(in[flow.to]))) jammed += flow.count;
  }
  return jammed;
}

}  // namespace

std::optional<std::string> doubt_about_queues(const Scenario& scenario) {
  const std::vector<Road>& links = scenario.network.links;
  const auto narrow = std::ranges::count_if(
      links, [](const Road& road) { return road.capacity > 0 && road.capacity < kLeastCapacity; });
  if (2 * narrow > std::ssize(links)) {
    return fmt::format("{} of the {} links let fewer than {} vehicles an hour pass", narrow,
                       links.size(), kLeastCapacity);
  }
  const double hours = departure_hours(scenario) + kMostExtraHours;
  const double share = jammed_trips(scenario, hours) / scenario.demand.trips();
  if (!(share > 0.5)) return std::nullopt;
  return fmt::format(
      "{:.0f}% of the trips start or end at a node whose links need over {:.3g} hours for its "
      "trips",
      100 * share, hours);
}

}  // namespace qapx::traffic::detail
