#include "qapx/core/graph/subgraph.hpp"

#include <utility>

#include "qapx/core/graph/detail/ghost_rows.hpp"
#include "qapx/core/graph/detail/placed_build.hpp"
#include "qapx/core/graph/detail/row_copies.hpp"
#include "qapx/core/graph/plans/detail/ghost_update.hpp"
#include "qapx/core/graph/plans/detail/intersection.hpp"

namespace qapx::graph {
namespace {

using detail::kNoIndex;

/// The local indices of the vertices that have a class, by rising id.
Buffer<Index> kept_vertices(const Graph& graph, const Id* class_of) {
  const Device& device = graph.part.device;
  const Index* const rising = graph.vertices.rising.data();
  const Index own = graph.vertices.size();
  const auto stays = KOKKOS_LAMBDA(std::size_t i) { return class_of[rising[i]] != kLeftOut; };
  return detail::gather(device, rising, detail::indices_where(device, own, stays));
}

/// The arcs within classes, as directed edges with the weights that are stored.
Edges kept_arcs(const Graph& graph, const Buffer<Id>& own_classes, const Buffer<Index>& kept) {
  const Device& device = graph.part.device;
  const Index own = graph.vertices.size();
  const Id* const own_class = own_classes.data();
  const Buffer<Id> classes = detail::tabulate<Id>(
      device, "qapx::graph::classes", graph.forward.slots,
      KOKKOS_LAMBDA(std::size_t v) { return v < own ? own_class[v] : kLeftOut; });
  detail::update_ghosts(graph, classes.data());
  const Id* const class_of = classes.data();
  detail::Adjacency stored = detail::incoming(graph);
  stored.origins = false;
  const Csr within = detail::filter_rows(
      device, stored, own, KOKKOS_LAMBDA(Index v) { return class_of[v] != kLeftOut; },
      KOKKOS_LAMBDA(Index v, Index source, Offset) {
        return class_of[source] == class_of[v] ? source : kNoIndex;
      });

  const Rows rows = within.rows();
  const Buffer<Offset> starts = detail::offsets_of(
      device, own, KOKKOS_LAMBDA(std::size_t v) { return rows.length(v); });
  const Offset count = detail::last_of(starts);
  const bool weighted = graph.part.peers.max(stored.rows.has_weights() ? 1 : 0) > 0;
  require_room(graph.part, 0.5 * count, kept.size(), weighted);
  const Buffer<Id> ids = detail::slot_ids(graph);
  const Id* const id = ids.data();
  Edges edges{{device, "qapx::graph::sources", count},
              {device, "qapx::graph::targets", count},
              {device, "qapx::graph::weights", weighted ? count : 0},
              detail::gather(device, id, kept)};
  edges.weighted = weighted;
  const Offset* const start = starts.data();
  Id* const source = edges.sources.data();
  Id* const target = edges.targets.data();
  double* const weight = edges.weights.data();
  detail::for_arcs(
      device, "qapx::graph::list_arcs", {rows}, own, KOKKOS_LAMBDA(Index v, Index k, Offset arc) {
        source[start[v] + k] = id[rows.columns[arc]];
        target[start[v] + k] = id[v];
        if (weight != nullptr) weight[start[v] + k] = rows.weight(arc);
      });
  return edges;
}

}  // namespace

Subgraph subgraph(const Graph& graph, const Buffer<Id>& classes) {
  const Device& device = graph.part.device;
  const Buffer<Index> kept = kept_vertices(graph, classes.data());
  const Needs needs{.push = graph.forward.out.has_value(), .backward = graph.backward.has_value()};
  Subgraph less{detail::build_placed(graph.part, kept_arcs(graph, classes, kept), needs,
                                     graph.vertices.splitters),
                {device, "qapx::graph::origins", kept.size()}};
  less.graph.weighted = graph.weighted;
  less.graph.undirected = graph.undirected;
  Counts& counts = less.graph.counts;
  if (graph.undirected) counts.entries = counts.edges = (counts.arcs + counts.loops) / 2;

  detail::scatter(device, kept, less.graph.vertices.rising.data(), less.origins.data());
  return less;
}

Graph reversed(const Graph& graph) {
  Graph turned = graph;
  if (turned.backward) std::swap(turned.forward, *turned.backward);
  return turned;
}

detail::Oriented detail::orient(const Graph& graph, const Adjacency& arcs, const Buffer<Id>& ids) {
  const Device& device = graph.part.device;
  const Index own = graph.vertices.size();
  const auto length = KOKKOS_LAMBDA(std::size_t v) { return v < own ? arcs.length(v) : 0; };
  const auto degrees = tabulate<Index>(device, "qapx::graph::degrees", graph.forward.slots, length);
  update_ghosts(graph, degrees.data());
  const auto neighbours = tabulate<Index>(device, "qapx::graph::degrees", own, length);
  const Index* const degree = degrees.data();
  Index* const others = neighbours.data();
  const Id* const id = ids.data();
  const auto if_higher = KOKKOS_LAMBDA(Index u, Index v, Offset) {
    if (u == v) --others[u];  // A row has at most one loop, so nothing races.
    return degree[v] > degree[u] || (degree[v] == degree[u] && id[v] > id[u]) ? v : kNoIndex;
  };
  return {filter_rows(
              device, arcs, own, KOKKOS_LAMBDA(Index) { return true; }, if_higher),
          neighbours};
}

}  // namespace qapx::graph
