#include "qapx/core/traffic/generators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/traffic/topology.hpp"

namespace qapx::traffic {
namespace {

constexpr double kBlock = 200;
constexpr int kBlocksToArterial = 8;

void add_two_way(Network& network, Road road) {
  network.links.push_back(road);
  std::swap(road.tail, road.head);
  network.links.push_back(road);
}

double distance(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/// One copy of a network in a tiling.
struct Tile {
  explicit Tile(const Network& network) : points(drawing(network)) {
    const std::vector<Node> component = largest_component(network);
    const auto count = static_cast<std::size_t>(std::ceil(std::sqrt(component.size()) / 2));
    for (const int axis : {0, 1}) {
      const auto along = [&](Node v) { return axis == 0 ? points[v].x : points[v].y; };
      const auto across = [&](Node v) { return axis == 0 ? points[v].y : points[v].x; };
      std::vector<Node> order = component;
      std::ranges::stable_sort(order, {}, along);
      size[axis] = 1.05 * (along(order.back()) - along(order.front()));
      entries[axis].assign(order.begin(), order.begin() + count);
      exits[axis].assign(order.end() - count, order.end());
      std::ranges::stable_sort(entries[axis], {}, across);
      std::ranges::stable_sort(exits[axis], {}, across);
    }
    std::vector<Road> roads = network.links;
    std::ranges::stable_sort(roads, {}, &Road::time);
    bridge = roads[roads.size() * 3 / 4];
  }

  std::vector<Point> points;
  std::array<double, 2> size{};
  std::array<std::vector<Node>, 2> entries;  ///< At the west and the south edge.
  std::array<std::vector<Node>, 2> exits;
  Road bridge;  ///< The road that is copied for the links between tiles.
};

Network tiled(const Network& network, Node side) {
  const Tile tile(network);
  Network whole{side * side * network.nodes,    0, network.unit, {}, {},
                side == 1 && network.geographic};
  for (Node copy = 0; copy < side * side; ++copy) {
    const Node offset = copy * network.nodes;
    const std::array<Node, 2> place{copy % side, copy / side};
    for (const Point point : tile.points) {
      whole.points.push_back(
          {point.x + place[0] * tile.size[0], point.y + place[1] * tile.size[1]});
    }
    for (Road road : network.links) {
      road.tail += offset;
      road.head += offset;
      whole.links.push_back(road);
    }
    for (const int axis : {0, 1}) {
      for (std::size_t k = 0; k < tile.exits[axis].size() && place[axis] + 1 < side; ++k) {
        Road road = tile.bridge;
        road.tail = offset + tile.exits[axis][k];
        road.head = offset + (axis == 0 ? 1 : side) * network.nodes + tile.entries[axis][k];
        add_two_way(whole, road);
      }
    }
  }
  return whole;
}

/// All nodes, by rising hops in either direction from the middle of the largest component.
std::vector<Node> outwards(const Network& network) {
  const std::vector<Node> component = largest_component(network);
  Point middle;
  for (const Node node : component) {
    middle.x += network.points[node].x / static_cast<double>(component.size());
    middle.y += network.points[node].y / static_cast<double>(component.size());
  }
  std::vector<Node> order;
  std::vector<bool> seen(network.nodes);
  const auto reach = [&](Node node) {
    if (!seen[node]) order.push_back(node);
    seen[node] = true;
  };
  reach(
      std::ranges::min(component, {}, [&](Node v) { return distance(network.points[v], middle); }));
  const Incidence out(network, &Road::tail);
  const Incidence in(network, &Road::head);
  for (Node done = 0, island = 0; done < network.nodes; ++done) {
    while (done == order.size()) reach(island++);
    for (const Link link : out[order[done]]) reach(network.links[link].head);
    for (const Link link : in[order[done]]) reach(network.links[link].tail);
  }
  return order;
}

}  // namespace

Network grid_network(int side, std::uint64_t seed) {
  Network grid;
  grid.nodes = side * side;
  Random random(seed);
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const double x = kBlock * column + random.between(-40, 40);
      grid.points.push_back({x, kBlock * row + random.between(-40, 40)});
    }
  }
  const auto join = [&](Node a, Node b, int line) {
    const bool arterial = line % kBlocksToArterial == kBlocksToArterial / 2;
    const double lanes = arterial ? 3 : 1;
    const double speed = (arterial ? 70 : random.between(30, 50)) / 3.6;
    const double length = std::round(distance(grid.points[a], grid.points[b]));
    const double time = std::round(100 * length / speed) / 100;
    add_two_way(grid, {a, b, time, lanes * kLaneCapacity, length,
                       std::floor(lanes * length / kVehicleLength)});
  };
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Node node = row * side + column;
      if (column + 1 < side) join(node, node + 1, row);
      if (row + 1 < side) join(node, node + side, column);
    }
  }
  return grid;
}

Network resized(const Network& network, Node nodes) {
  const auto side = static_cast<Node>(std::ceil(std::sqrt(1.0 * nodes / network.nodes)));
  if (1.0 * side * side * (static_cast<double>(network.links.size()) + network.nodes) >
      2.0 * kMostLinks) {
    throw InputError(
        "{} nodes take {} copies of this network, whose nodes and links are beyond the limit of {} "
        "in all",
        nodes, side * side, 2 * kMostLinks);
  }
  const Network whole = tiled(network, side);
  std::vector<Node> kept = outwards(whole);
  kept.resize(nodes);
  std::ranges::sort(kept);
  Network part{nodes, 0, whole.unit, {}, {}, whole.geographic};
  std::vector<Node> renamed(whole.nodes, kNone);
  for (const Node node : kept) {
    renamed[node] = part.points.size();
    part.points.push_back(whole.points[node]);
  }
  for (Road road : whole.links) {
    road.tail = renamed[road.tail];
    road.head = renamed[road.head];
    if (road.tail != kNone && road.head != kNone) part.links.push_back(road);
  }
  if (part.links.empty()) throw InputError("{} nodes of this network have no link", nodes);
  return part;
}

Demand random_demand(const Network& network, std::size_t trips, std::uint64_t seed) {
  std::vector<Node> ends = largest_component(network);
  if (ends.size() < 2) {  // The network has no cycle, so some of the trips will have no route.
    ends.resize(network.nodes);
    std::iota(ends.begin(), ends.end(), 0);
  }
  const auto count = static_cast<int>(ends.size());
  Demand demand;
  demand.flows.reserve(trips);
  for (std::size_t trip = 0; trip < trips; ++trip) {
    Random random(subkey(seed, trip));
    const int from = random.below(count);
    demand.flows.push_back({ends[from], ends[count > 1 ? random.other_than(from, count) : from]});
  }
  return demand;
}

}  // namespace qapx::traffic
