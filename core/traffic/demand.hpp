// Who travels where and when.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "qapx/core/traffic/network.hpp"
#include "qapx/core/traffic/router.hpp"

namespace qapx::traffic {

/// Whole seconds.
using Time = std::int32_t;

inline constexpr Time kLastTime = 1'000'000'000;
inline constexpr Time kNever = std::numeric_limits<Time>::max();
inline constexpr Time kDrawn = -1;
inline constexpr std::size_t kMostTrips = 500'000'000;

/// One entry of the input: so many trips between two nodes.
struct Flow {
  Node from = 0;
  Node to = 0;
  double count = 1;
  Link last = kNone;        ///< A link from `to` that ends the trip, or kNone.
  Time departure = kDrawn;  ///< The earliest departure, or kDrawn for a random one.
  /// If not -1, the previous flow's agent starts this trip that many seconds after arriving.
  Time pause = -1;
  std::uint32_t planner = kNone;  ///< With kNone, a planner is drawn at random.
  Route route = {};               ///< In Demand::routes, if the input gives one.
};

struct Demand {
  std::vector<Flow> flows;
  std::vector<Link> routes;

  [[nodiscard]] double trips() const;
};

/// The node at which the flow's trips end.
inline Node end_of(const Network& network, const Flow& flow) {
  return flow.last != kNone ? network.links[flow.last].head : flow.to;
}

/// The indices of the flows, sorted by the node in their member `end`.
std::vector<std::uint32_t> flows_by(Node Flow::*end, Node nodes, const Demand& demand);

/// How departures and planners are drawn at random where the input gives none.
struct Draws {
  std::uint64_t seed = 1;
  Time first_departure = 0;
  Time departure_span = 3600;
  std::vector<double> planner_shares{1};  ///< By index into `planners()`. They sum to 1.

  [[nodiscard]] std::uint32_t planner(const Flow& flow, std::uint32_t agent) const;
};

/// One vehicle's trip.
struct Trip {
  std::uint32_t flow;
  std::uint32_t agent;
  std::uint32_t number;  ///< Its position in the input's order.
  Time earliest;         ///< Its departure, if no earlier trip of the agent takes any time.
  std::uint32_t next;    ///< The position of the agent's next trip, or kNone.
};

/// Single trips, by rising `earliest`. Fractions are carried from flow to flow, so that the total
/// is rounded only once. Throws InputError beyond kMostTrips.
std::vector<Trip> schedule(const Demand& demand, const Draws& draws);

/// Whether any trip may get a planner that uses Roads::bound.
bool needs_bounds(const Demand& demand, const Draws& draws);

std::uint64_t fingerprint(const Demand& demand);

}  // namespace qapx::traffic
