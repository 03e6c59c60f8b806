#include "qapx/io/traffic/results.hpp"

#include <array>
#include <cmath>

namespace qapx::io {
namespace {

using traffic::Flow;
using traffic::kNever;
using traffic::kNone;
using traffic::Link;
using traffic::Node;
using traffic::Point;
using traffic::TripRecord;

/// By traffic::Stage.
constexpr std::array kStatuses{"",        "not_departed", "not_departed",
                               "driving", "arrived",      "unroutable"};

double or_empty(traffic::Time time) { return time == kNever ? NAN : static_cast<double>(time); }

/// The columns that routes and trips share.
void add_ends(Sheet& sheet, const NamedScenario& named,
              const std::function<const Flow&(std::size_t)>& flow) {
  const traffic::Network& network = named.scenario.network;
  sheet.text("origin", [&, flow](std::size_t row) { return named.nodes[flow(row).from]; });
  sheet.text("destination",
             [&, flow](std::size_t row) { return named.nodes[end_of(network, flow(row))]; });
  sheet.line = [&, flow](std::size_t row) {
    return std::vector{network.points[flow(row).from], network.points[end_of(network, flow(row))]};
  };
}

std::string planner_of(const NamedScenario& named, const Flow& flow, std::uint32_t agent) {
  return std::string(traffic::planners()[named.scenario.draws.planner(flow, agent)].name);
}

void add_paths(Sheet& sheet, const NamedScenario& named, const traffic::Assignment& assignment) {
  const auto nodes_of = [&](std::size_t row) {
    const traffic::Assigned& route = assignment.flows[row];
    std::vector<Node> nodes;
    if (route.flow != kNone && std::isfinite(route.cost))
      nodes.push_back(named.scenario.demand.flows[row].from);
    for (std::uint32_t k = 0; k < route.links; ++k) {
      nodes.push_back(named.scenario.network.links[assignment.paths[route.first_link + k]].head);
    }
    return nodes;
  };
  sheet.text("path", [&, nodes_of](std::size_t row) {
    std::string path;
    for (const Node node : nodes_of(row))
      path.append(path.empty() ? "" : " ").append(named.nodes[node]);
    return path;
  });
  sheet.line = [&, nodes_of, straight = sheet.line](std::size_t row) {
    std::vector<Point> points;
    for (const Node node : nodes_of(row)) points.push_back(named.scenario.network.points[node]);
    return points.size() > 1 ? points : straight(row);
  };
}

}  // namespace

Sheet link_sheet(const NamedScenario& named) {
  const traffic::Network& network = named.scenario.network;
  const std::vector<traffic::Road>& roads = network.links;
  Sheet sheet{roads.size()};
  sheet.text("link", [&](Link link) { return named.links[link]; });
  sheet.text("from", [&](Link link) { return named.nodes[roads[link].tail]; });
  sheet.text("to", [&](Link link) { return named.nodes[roads[link].head]; });
  sheet.real("free_flow_time", [&](Link link) { return roads[link].time; });
  sheet.real("capacity", [&](Link link) { return roads[link].capacity; });
  sheet.real("length", [&](Link link) { return roads[link].length; });
  sheet.real("storage",
             [&](Link link) { return roads[link].storage > 0 ? roads[link].storage : NAN; });
  sheet.line = [&](Link link) {
    return std::vector{network.points[roads[link].tail], network.points[roads[link].head]};
  };
  return sheet;
}

Sheet node_sheet(const NamedScenario& named) {
  const std::vector<Point>& points = named.scenario.network.points;
  Sheet sheet{points.size()};
  sheet.text("node", [&](Node node) { return named.nodes[node]; });
  sheet.real("x", [&](Node node) { return points[node].x; });
  sheet.real("y", [&](Node node) { return points[node].y; });
  return sheet;
}

Sheet link_sheet(const NamedScenario& named, const traffic::Assignment& assignment) {
  Sheet sheet = link_sheet(named);
  sheet.real("volume", [&](Link link) { return assignment.volumes[link]; });
  return sheet;
}

Sheet route_sheet(const NamedScenario& named, const traffic::Assignment& assignment, bool paths) {
  const std::vector<Flow>& flows = named.scenario.demand.flows;
  Sheet sheet{flows.size()};
  if (!named.agents.empty())
    sheet.text("agent", [&](std::size_t row) { return named.agents[row]; });
  add_ends(sheet, named, [&](std::size_t row) -> const Flow& { return flows[row]; });
  sheet.real("trips", [&](std::size_t row) { return flows[row].count; });
  sheet.text("planner", [&](std::size_t row) { return planner_of(named, flows[row], row); });
  sheet.real("cost", [&](std::size_t row) {
    return assignment.flows[row].flow != kNone ? assignment.flows[row].cost : NAN;
  });
  sheet.whole("links", [&](std::size_t row) { return assignment.flows[row].links; });
  if (paths) add_paths(sheet, named, assignment);
  return sheet;
}

Sheet link_sheet(const NamedScenario& named, const traffic::Journal& journal) {
  Sheet sheet = link_sheet(named);
  sheet.real("volume", [&](Link link) { return journal.volumes[link]; });
  sheet.real("free_flow_seconds", [&](Link link) {
    return named.scenario.network.links[link].time * named.scenario.network.unit;
  });
  sheet.real("mean_seconds", [&](Link link) {
    return journal.volumes[link] > 0 ? journal.seconds[link] / journal.volumes[link] : NAN;
  });
  return sheet;
}

Sheet trip_sheet(const NamedScenario& named, const traffic::Journal& journal) {
  const std::vector<TripRecord>& trips = journal.trips;
  const auto flow = [&](std::size_t row) -> const Flow& {
    return named.scenario.demand.flows[trips[row].flow];
  };
  const auto seconds = [&](std::size_t row) {
    return or_empty(trips[row].arrival) - or_empty(trips[row].departure);
  };
  Sheet sheet{trips.size()};
  sheet.text("agent", [&](std::size_t row) {
    return named.agents.empty() ? std::to_string(trips[row].agent + 1)
                                : named.agents[trips[row].flow];
  });
  add_ends(sheet, named, flow);
  sheet.text("planner",
             [&, flow](std::size_t row) { return planner_of(named, flow(row), trips[row].agent); });
  sheet.text("status",
             [&](std::size_t row) { return kStatuses.at(static_cast<int>(trips[row].stage)); });
  sheet.real("departure", [&](std::size_t row) { return or_empty(trips[row].departure); });
  sheet.real("arrival", [&](std::size_t row) { return or_empty(trips[row].arrival); });
  sheet.real("travel_time", seconds);
  sheet.real("delay",
             [&, seconds](std::size_t row) { return seconds(row) - trips[row].free_time; });
  sheet.real("length",
             [&](std::size_t row) { return std::round(100.0 * trips[row].length) / 100; });
  sheet.whole("replans", [&](std::size_t row) { return trips[row].replans; });
  return sheet;
}

Sheet timeline_sheet(std::span<const traffic::Census> timeline) {
  Sheet sheet{timeline.size()};
  sheet.real("time", [=](std::size_t row) { return timeline[row].time; });
  sheet.real("departed", [=](std::size_t row) { return timeline[row].departed; });
  sheet.real("arrived", [=](std::size_t row) { return timeline[row].arrived; });
  sheet.real("driving", [=](std::size_t row) { return timeline[row].driving; });
  return sheet;
}

Sheet day_sheet(std::span<const traffic::Day> days) {
  Sheet sheet{days.size()};
  sheet.whole("day", [](std::size_t row) { return row + 1; });
  sheet.real("relative_gap", [=](std::size_t row) { return days[row].relative_gap; });
  sheet.real("mean_travel_time", [=](std::size_t row) { return days[row].mean_travel_time; });
  sheet.whole("switched", [=](std::size_t row) { return days[row].switched; });
  return sheet;
}

}  // namespace qapx::io
