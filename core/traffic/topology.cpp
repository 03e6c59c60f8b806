#include "qapx/core/traffic/topology.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/graph/strong_components.hpp>

#include "qapx/core/map/bisection.hpp"

namespace qapx::traffic {
namespace {

constexpr std::int32_t kUnreached = (1 << 30) - 1;

using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, std::int32_t,
                                                 boost::no_property, Node, Link>;

template <class T>
auto by_node(std::vector<T>& values) {
  return boost::make_iterator_property_map(values.begin(),
                                           boost::typed_identity_property_map<Node>());
}

Graph graph_of(const Network& network, std::span<const std::int32_t> costs, bool reversed) {
  std::vector<std::pair<Node, Node>> arcs;
  arcs.reserve(network.links.size());
  for (const Road& road : network.links) {
    arcs.emplace_back(reversed ? road.head : road.tail, reversed ? road.tail : road.head);
  }
  return {boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), costs.begin(),
          network.nodes};
}

std::vector<std::int32_t> distances(const Graph& graph, Node source) {
  std::vector<std::int32_t> found(num_vertices(graph));
  boost::dijkstra_shortest_paths_no_color_map(graph, source,
                                              boost::weight_map(get(boost::edge_bundle, graph))
                                                  .distance_map(by_node(found))
                                                  .distance_inf(kUnreached));
  return found;
}

/// Splits sets of nodes in two until there is one for each part.
class Splitter {
 public:
  explicit Splitter(const Network& network)
      : network_(network),
        out_(network, &Road::tail),
        in_(network, &Road::head),
        owners_(network.nodes),
        places_(network.nodes) {}

  /// `nodes` must be exactly the nodes whose owner is `first`.
  void split(const std::vector<Node>& nodes, int first, int parts) {
    if (parts == 1 || nodes.size() < 2) return;
    const int lower = parts / 2;
    map::Bisection task = task_of(nodes, first);
    const auto share = std::max(1, static_cast<int>(std::ssize(nodes) * lower / parts));
    task.least = share - share / 50;
    task.most = share + share / 50;
    Random random(subkey(first, parts));
    const map::Sides sides = map::bisect(task, 2, {}, random);
    std::array<std::vector<Node>, 2> halves;
    for (std::size_t i = 0; i < nodes.size(); ++i) halves[sides[i]].push_back(nodes[i]);
    for (const Node node : halves[1]) owners_[node] = first + lower;
    split(halves[0], first, lower);
    split(halves[1], first + lower, parts - lower);
  }

  [[nodiscard]] const std::vector<std::int32_t>& owners() const { return owners_; }

 private:
  map::Bisection task_of(const std::vector<Node>& nodes, int owner) {
    for (std::size_t i = 0; i < nodes.size(); ++i) places_[nodes[i]] = static_cast<int>(i);
    map::Bisection task{{}, std::vector<double>(nodes.size())};
    for (const Node node : nodes) {
      const auto join = [&](Node other) {
        if (other != node && owners_[other] == owner) task.graph.add(places_[other], 1);
      };
      for (const Link link : out_[node]) join(network_.links[link].head);
      for (const Link link : in_[node]) join(network_.links[link].tail);
      task.graph.end_vertex();
    }
    return task;
  }

  const Network& network_;
  Incidence out_;
  Incidence in_;
  std::vector<std::int32_t> owners_;
  std::vector<int> places_;
};

}  // namespace

std::vector<Node> largest_component(const Network& network) {
  Network passable{network.nodes, 0, 1, network.links, {}};
  std::erase_if(passable.links, [&](const Road& road) { return road.head < network.zones; });
  const Graph graph = graph_of(passable, std::vector<std::int32_t>(passable.links.size()), false);
  std::vector<Node> components(network.nodes);
  std::vector<Node> sizes(boost::strong_components(graph, by_node(components)));
  for (const Node component : components) ++sizes[component];
  const auto largest = static_cast<Node>(std::ranges::max_element(sizes) - sizes.begin());
  std::vector<Node> members;
  for (Node node = 0; node < network.nodes; ++node) {
    if (components[node] == largest) members.push_back(node);
  }
  return members;
}

std::vector<Marks> survey(const Network& network, std::span<const std::int32_t> costs) {
  return survey(network, costs, {});
}

std::vector<Marks> survey(const Network& network, std::span<const std::int32_t> costs,
                          const std::function<bool()>& stop) {
  const auto goes_on = [&] { return !stop || !stop(); };
  std::vector<Marks> marks(network.nodes);
  if (!goes_on()) return marks;
  const Graph forward = graph_of(network, costs, false);
  const Graph backward = graph_of(network, costs, true);
  if (!goes_on()) return marks;
  const std::vector<Node> candidates = largest_component(network);
  if (!goes_on()) return marks;
  std::vector<std::int32_t> remoteness = distances(forward, candidates.front());
  for (int k = 0; k < kLandmarks && goes_on(); ++k) {
    const Node landmark = std::ranges::max(candidates, {}, [&](Node v) { return remoteness[v]; });
    const std::vector<std::int32_t> from = distances(forward, landmark);
    const std::vector<std::int32_t> to = distances(backward, landmark);
    for (Node node = 0; node < network.nodes; ++node) {
      marks[node].at[k] = from[node];
      marks[node].at[kLandmarks + k] = -to[node];
      remoteness[node] = k == 0 ? from[node] : std::min(remoteness[node], from[node]);
    }
  }
  return marks;
}

Network reversed(const Network& network) {
  Network turned{network.nodes, network.zones, network.unit, network.links, {}};
  for (Road& road : turned.links) std::swap(road.tail, road.head);
  return turned;
}

std::vector<std::int32_t> partition(const Network& network, int parts) {
  std::vector<Node> all(network.nodes);
  std::iota(all.begin(), all.end(), 0);
  Splitter splitter(network);
  splitter.split(all, 0, parts);
  return splitter.owners();
}

double squeeze_at(const Network& network, Point point) {
  return network.geographic ? std::cos(point.y * std::numbers::pi / 180) : 1;
}

std::vector<Point> drawing(const Network& network) {
  if (!network.points.empty()) return network.points;
  Network two_way = network;
  for (const Road& road : network.links) two_way.links.push_back({road.head, road.tail});
  std::vector<Point> points;
  for (const Marks& hops : survey(two_way, std::vector<std::int32_t>(two_way.links.size(), 1))) {
    // A random offset separates nodes that are equally many hops from all four landmarks.
    Random random(points.size());
    points.push_back(
        {hops.at[0] - hops.at[1] + random.unit(), hops.at[2] - hops.at[3] + random.unit()});
  }
  return points;
}

}  // namespace qapx::traffic
