// What follows from a network's links alone, and is computed once on the host.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "qapx/core/traffic/network.hpp"
#include "qapx/core/traffic/roads.hpp"

namespace qapx::traffic {

/// The largest set of nodes that all reach each other without entering a zone, in rising order.
std::vector<Node> largest_component(const Network& network);

/// Each node's distances from and to landmarks that lie far apart (Goldberg and Harrelson, 2005).
/// The sum of the links' `costs` must be below 2^30.
std::vector<Marks> survey(const Network& network, std::span<const std::int32_t> costs);

/// The same, but it places no more landmarks once `stop` says so. The bounds are then weaker.
std::vector<Marks> survey(const Network& network, std::span<const std::int32_t> costs,
                          const std::function<bool()>& stop);

/// The network with each link reversed. Planners search backwards, so on it they start at the
/// origin.
Network reversed(const Network& network);

/// The part, below `parts`, of each node. Parts have about equally many nodes and cut few links.
std::vector<std::int32_t> partition(const Network& network, int parts);

/// The network's points or, if it has none, some that keep neighbours near each other.
std::vector<Point> drawing(const Network& network);

/// The length of a unit of x near that point, in units of y.
double squeeze_at(const Network& network, Point point);

}  // namespace qapx::traffic
