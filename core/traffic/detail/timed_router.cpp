#include "qapx/core/traffic/detail/timed_router.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/traffic/detail/slices.hpp"
#include "qapx/core/traffic/detail/time_kernels.hpp"
#include "qapx/core/traffic/simulation/world.hpp"
#include "qapx/core/traffic/topology.hpp"

namespace qapx::traffic::detail {
namespace {

/// The bins extend this many seconds beyond the last trip's earliest departure.
constexpr Time kHorizon = 4 * 3600;
/// A cost times the width of a bin must fit in 63 bits, as must a time of day.
constexpr int kWidestShift = 30;

/// The reversed network, with the whole seconds that the simulation uses as its times.
Network searched_network(const Network& network) {
  Network turned = reversed(network);
  for (Road& road : turned.links) road.time = crossing_time(road, network.unit);
  turned.unit = 1;
  return turned;
}

/// TravelTimes without its pointers. The unit of cost is the finest in which the longest time fits.
TravelTimes shape_of(const Part& part, const Scenario& scenario, const Network& searched,
                     const std::vector<Trip>& trips, Time width) {
  const Time first = trips.empty() ? 0 : trips.front().earliest / width * width;
  const Time last = trips.empty() ? 0 : trips.back().earliest;
  const TimeBins bins{first, width,
                      static_cast<std::uint32_t>((last + kHorizon - first) / width + 1),
                      static_cast<Link>(searched.links.size())};
  constexpr double kCellBytes = sizeof(TimeSum) + 2 * sizeof(std::uint32_t);
  const double bytes = kCellBytes * static_cast<double>(bins.cells());
  part.peers.refuse(bytes <= 0.5 * static_cast<double>(part.memory)
                        ? ""
                        : fmt::format("the links' times in {} bins need {:.3g} GB, over half of a "
                                      "device's {:.3g} GB; give a longer {}",
                                      bins.count, bytes / 1e9, part.memory / 1e9,
                                      option_name("time_bin")));
  const double longest = std::max(longest_live_seconds(scenario),
                                  std::ranges::max(searched.links, {}, &Road::time).time);
  const Cost dearest = RoadMap::dearest(searched);
  const int shift = std::ilogb(static_cast<double>(dearest) * width / longest);
  if (shift < 0) {
    throw InputError("a link or a closure takes {} s; give a longer {}", longest,
                     option_name("time_bin"));
  }
  return {bins, std::min(shift, kWidestShift), dearest, nullptr, nullptr, nullptr};
}

std::vector<Cost> closing_times(const Scenario& scenario, const TravelTimes& times) {
  std::vector<Cost> closed_from(times.bins.links, std::numeric_limits<Cost>::max());
  for (const Closure& closure : closures_of(scenario)) {
    if (closure.until != kNever) continue;
    Cost& time = closed_from[closure.link];
    time = std::min(time, times.clock(std::max(closure.from, times.bins.first)));
  }
  return closed_from;
}

PlanSettings unshared(PlanSettings settings) {
  settings.separate = true;
  return settings;
}

}  // namespace

TimedRouter::TimedRouter(const Part& part, const Scenario& scenario, const std::vector<Trip>& trips,
                         Time bin_width, PlanSettings settings)
    : part_(part),
      reversed_(searched_network(scenario.network)),
      times_(shape_of(part, scenario, reversed_, trips, bin_width)),
      map_(part.device, reversed_, std::ldexp(1.0 * times_.dearest * bin_width, -times_.shift),
           true),
      link_of_approach_(part.device, "qapx::traffic::link_of_approach", map_.in().links),
      closures_(part.device, "qapx::traffic::closures", scenario.closures),
      closed_from_(part.device, "qapx::traffic::closed_from", closing_times(scenario, times_)),
      sums_(part.device, "qapx::traffic::time_sums", times_.bins.cells()),
      today_(part.device, "qapx::traffic::today", sums_.size()),
      expected_(part.device, "qapx::traffic::expected", sums_.size()),
      searched_(part.device, "qapx::traffic::searched_times", 1),
      router_(part.device, map_.roads(), unshared(settings), quickest_planner(), searched_.data()) {
  times_.costs = today_.data();
  times_.link_of_approach = link_of_approach_.data();
  times_.closed_from = closed_from_.data();
  expected_.zero();
}

TimeSheet TimedRouter::new_sheet() const {
  sums_.zero();
  return {times_.bins, sums_.data()};
}

void TimedRouter::read_sheets() {
  constexpr std::size_t kCellsAtOnce = 1 << 20;
  average_times(part_.device, {times_.bins, sums_.data()}, times_, today_.data());
  // Only one part has more than 0 in a cell.
  for (std::size_t at = 0; at < today_.size() && part_.peers.count() > 1; at += kCellsAtOnce) {
    std::vector<std::uint32_t> cells = today_.read(at, std::min(kCellsAtOnce, today_.size() - at));
    std::vector<double> sums(cells.begin(), cells.end());
    part_.peers.sum(sums);
    cells.assign(sums.begin(), sums.end());
    today_.write(cells, at);
  }
  complete_times(part_.device, times_, map_.roads(), closures_, today_.data());
}

void TimedRouter::expect_today(int weight) const {
  blend_times(part_.device, times_, weight, expected_.data());
}

void TimedRouter::expect(const std::vector<std::uint32_t>& costs) const {
  if (costs.size() != expected_.size())
    throw InputError("the times to resume from are of other links or bins");
  expected_.write(costs);
  // This leaves valid times unchanged, and keeps damaged ones from misleading a search.
  complete_times(part_.device, times_, map_.roads(), closures_, expected_.data());
}

std::optional<Alternatives> TimedRouter::search(Times times, std::span<const TimedTrip> trips,
                                                const std::function<bool()>& go_on) {
  TravelTimes chosen = times_;
  if (times == Times::expected) chosen.costs = expected_.data();
  searched_.write({&chosen, 1});
  std::vector<Request> requests;
  std::vector<Time> departures;
  std::vector<Route> own_routes;
  std::vector<Link> own_links;
  own_links.reserve(std::transform_reduce(
      trips.begin(), trips.end(), std::size_t{0}, std::plus{},
      [](const TimedTrip& trip) { return trip.route ? trip.route->size() : 0; }));
  for (const auto& [flow, departure, route] : trips) {
    requests.push_back({flow->to, flow->from, kNone, static_cast<std::uint32_t>(departure), 0});
    departures.push_back(departure);
    own_routes.push_back(route ? append_route(own_links, *route) : Route{});
  }
  RoutePool pool(part_.device);
  const PlannedRoutes planned =
      plan_together(part_.peers, router_, requests, pool, [&](double) { return go_on(); });
  if (planned.stopped) return std::nullopt;

  Alternatives found;
  const std::vector<Link> backwards = pool.links.read(0, pool.used);
  found.links.reserve(backwards.size() + trips.size());
  for (std::size_t i = 0; i < trips.size(); ++i) {
    Route& route = found.routes.emplace_back();
    if (planned.routes[i].first == kNone) continue;
    route = append_route(found.links, links_of(backwards, planned.routes[i]));
    std::reverse(found.links.begin() + route.first, found.links.end());
    if (trips[i].flow->last == kNone) continue;
    found.links.push_back(trips[i].flow->last);
    ++route.length;
  }
  found.own_costs = time_routes(part_.device, chosen, own_routes, own_links, departures);
  found.costs = time_routes(part_.device, chosen, found.routes, found.links, departures);
  return found;
}

}  // namespace qapx::traffic::detail
