// Day-to-day learning, as in MATSim (Horni, Nagel and Axhausen, 2016). The same day is simulated
// again and again, and between two days some agents look for a quicker route.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/traffic/demand.hpp"

namespace qapx::traffic {

struct LearningSettings {
  int iterations = 1;  ///< The days to simulate, counting those before a resumption.
  double gap = 0;      ///< It ends early at a relative gap below this.
  /// The share of the agents who look for a quicker route after a day. It falls whenever the gap
  /// rises. Each takes the route with a chance that grows with the gain.
  double learn = 0.3;
  Time time_bin = 300;  ///< Seconds over which a link's times are averaged.
};

struct Day {
  /// On this day's link times: the time of the agents' routes divided by that of the quickest,
  /// minus 1.
  double relative_gap = 0;
  double mean_travel_time = 0;  ///< Of the trips that have arrived.
  std::int64_t switched = 0;    ///< Trips that took a new route on this day.
};

/// What the agents know after some days, and all that the next day depends on. Trips are in the
/// order of `schedule`.
struct Experience {
  std::vector<Day> days{};
  std::vector<Route> routes{};  ///< Each trip's route, as a range of `links`.
  std::vector<Link> links{};
  std::vector<Time> departures{};         ///< Each trip's departure on the last day.
  std::vector<std::uint32_t> expected{};  ///< The links' costs by the time of day.
};

}  // namespace qapx::traffic
