#include "qapx/core/graph/graph.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace qapx::graph {

void Graph::require_state(std::size_t bytes_each) const {
  const double slots = std::max(forward.slots, backward ? backward->slots : 0) +
                       static_cast<double>(forward.halo.sent.size());
  part.require(1.0 * counts.bytes / part.peers.count() + slots * bytes_each, "this algorithm");
}

void require_room(const Part& part, double edges, double vertices, bool weighted) {
  // Memory peaks while the arcs of both directions are sorted, which needs a second copy.
  part.require(edges * (weighted ? 104 : 48) + vertices * 64, "its construction");
  constexpr Offset kMostArcs = (Offset{1} << kArcBits) - 1;
  constexpr Index kMostVertices = (Index{1} << (64 - kArcBits)) - 1;
  part.peers.refuse(2 * edges <= kMostArcs && vertices <= kMostVertices
                        ? ""
                        : fmt::format("the graph is too large: one device takes at most {} edges "
                                      "and {} vertices; use more ranks",
                                      kMostArcs / 2, kMostVertices));
}

Edges upload(const Part& part, EdgeList list) {
  const double declared = 1.0 * list.declared / part.peers.count();
  require_room(part, list.sources.size(), declared + list.vertices.size(), list.weighted);
  // Each column is freed once the device has it.
  const auto move_over = [&]<class T>(std::vector<T>& values) {
    return Buffer<T>(part.device, "qapx::graph::input", std::vector<T>(std::move(values)));
  };
  return {move_over(list.sources), move_over(list.targets),
          move_over(list.weights), move_over(list.vertices),
          list.first_declared,     list.declared,
          list.weighted,           list.undirected};
}

}  // namespace qapx::graph
