// The kernels that make and read TravelTimes, behind a header without Kokkos.
#pragma once

#include <vector>

#include "qapx/core/traffic/detail/travel_times.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

/// The mean of each cell of the sheet, in the units of `times`; 0 if it is empty.
void average_times(const Device& device, const TimeSheet& sheet, const TravelTimes& times,
                   std::uint32_t* costs);

/// Raises the costs to at least the free-flow costs of `roads` plus the waits for closures, and
/// further where needed to keep links first-in, first-out.
void complete_times(const Device& device, const TravelTimes& times, const Roads& roads,
                    const Buffer<Closure>& closures, std::uint32_t* costs);

/// Moves each cell of `costs` by `weight` 256ths of the way towards that of `latest`.
void blend_times(const Device& device, const TravelTimes& latest, int weight, std::uint32_t* costs);

/// The cost of each route, for its time of departure. It is kFar if there is none, or it is closed.
std::vector<Cost> time_routes(const Device& device, const TravelTimes& times,
                              const std::vector<Route>& routes, const std::vector<Link>& links,
                              const std::vector<Time>& departures);

/// A* on Context::times, for the roads turned round. A request's `to` is therefore the origin, its
/// `agent` is the time of departure, and the route comes backwards.
Planner quickest_planner();

}  // namespace qapx::traffic::detail
