// What passes between day-to-day learning and the simulation of one day.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic::detail {

/// New routes for some trips, in the host's memory.
struct NewRoutes {
  struct Entry {
    std::uint32_t trip;
    Time planned;  ///< When it was planned. If a trip has two routes, the later one counts.
    std::uint32_t length;
  };

  void add(std::uint32_t trip, Time planned, std::span<const Link> route) {
    entries.push_back({trip, planned, static_cast<std::uint32_t>(route.size())});
    links.insert(links.end(), route.begin(), route.end());
  }

  std::vector<Entry> entries;
  std::vector<Link> links;  ///< Those of each entry in turn.
};

struct Diary {
  /// Each trip's route in `links`. The simulation plans the missing ones.
  std::vector<Route> routes;
  std::span<const Link> links;
  TimeSheet sheet;
  NewRoutes planned;  ///< The whole routes that this part has planned during the day.
};

/// Replaces the routes of this part's vehicles.
void give_routes(const Device& device, const State& state, const std::vector<Route>& routes);

}  // namespace qapx::traffic::detail
