// A road network on the host, in the order and the units of its file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace qapx::traffic {

using Node = std::uint32_t;
using Link = std::uint32_t;

inline constexpr std::uint32_t kNone = ~std::uint32_t{0};
inline constexpr std::size_t kMostNodes = 20'000'000;
inline constexpr std::size_t kMostLinks = 80'000'000;

/// Vehicles an hour that a lane carries, where the input does not say.
inline constexpr double kLaneCapacity = 1800;
/// Metres of lane that a standing vehicle takes.
inline constexpr double kVehicleLength = 7.5;

/// One direction of a road.
struct Road {
  Node tail = 0;
  Node head = 0;
  double time = 0;                  ///< At free flow, in the network's unit.
  double capacity = kLaneCapacity;  ///< Vehicles an hour.
  double length = 0;
  double storage = 0;  ///< Vehicles that fit on it; 0 derives that from time and capacity.
  /// Static assignment takes the time to be time x (1 + b x (volume / capacity)^power), the law of
  /// the Bureau of Public Roads (BPR). Nothing else reads these three.
  double b = 0.15;
  double power = 4;
  double toll = 0;
};

struct Point {
  double x = 0;
  double y = 0;
};

struct Network {
  Node nodes = 0;
  Node zones = 0;   ///< A node below this may start or end a route, but not lie inside one.
  double unit = 1;  ///< Seconds in the unit of time.
  std::vector<Road> links;
  std::vector<Point> points;  ///< Of all nodes, or of none. Only pictures use them.
  bool geographic = false;    ///< Whether they are longitude and latitude.
};

/// For each node, the links whose member `end` is that node, in rising order.
struct Incidence {
  Incidence(const Network& network, Node Road::*end);

  [[nodiscard]] std::span<const Link> operator[](Node node) const {
    return {links.data() + first[node], links.data() + first[node + 1]};
  }

  std::vector<std::uint32_t> first;
  std::vector<Link> links;
};

/// The vehicles that fit on `lane_metres` of lane, or more if the road's capacity needs that.
double storage_of(const Road& road, double unit, double lane_metres);

/// A hash of all that routes and times depend on.
std::uint64_t fingerprint(const Network& network);

}  // namespace qapx::traffic
