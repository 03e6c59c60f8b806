// The plan for programs that intersect neighbourhoods. Each edge is turned towards its end of
// greater degree, which leaves no row longer than the square root of the arcs, and each triangle
// is found once, from its lowest corner (Schank and Wagner's forward algorithm).
#pragma once

#include <array>
#include <cmath>

#include "qapx/core/graph/detail/ghost_rows.hpp"
#include "qapx/core/graph/detail/row_copies.hpp"
#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/plans/detail/intersection_kernel.hpp"

namespace qapx::graph::detail {

struct Oriented {
  Csr higher;                ///< The neighbours of each own vertex that come after it.
  Buffer<Index> neighbours;  ///< Each vertex's number of neighbours, without itself.
};

/// Orients the edges by degree. Ties go by id, so all parts agree. `ids` is slot_ids(graph).
/// Collective.
Oriented orient(const Graph& graph, const Adjacency& arcs, const Buffer<Id>& ids);

/// An iteration is a slice of the rows, short enough to heed a signal, and the residual is the
/// share of the slices that is left. It reports `triangles` and `transitivity`.
template <class P>
static Buffer<ValueOf<P>> run_intersecting(const Graph& graph, const P& program, Monitor& monitor) {
  constexpr Offset kSliceArcs = kOnGpu ? Offset{1} << 27 : 1 << 21;
  constexpr int kTeamsAUnit = 10;
  const Device& device = graph.part.device;
  Peers& peers = graph.part.peers;
  const Index own = graph.vertices.size();
  const Index room = graph.vertices.room;
  const Index slots = graph.forward.slots;
  const Adjacency arcs = incoming(graph, P::kTraits.weighted);
  const bool weighted = peers.max(arcs.rows.has_weights() ? 1 : 0) > 0;
  graph.part.require(
      (weighted ? 12.0 : 4.0) * (peers.count() > 1 ? 5 : 1) * graph.forward.arcs + 64.0 * slots,
      "the rows to intersect");

  monitor.note_full_run();
  monitor.begin();
  const Buffer<Id> ids = slot_ids(graph);
  const Oriented oriented = orient(graph, arcs, ids);
  const Rows higher = oriented.higher.rows();
  const GhostRows ghosts(graph, higher, ids, weighted);
  const auto sums = zeros<double>(device, "qapx::graph::credits", slots);
  const auto counters = zeros<std::uint64_t>(device, "qapx::graph::triangles", 2);

  const auto slices = static_cast<Index>(peers.max(graph.forward.arcs) / kSliceArcs + 1);
  const Index steps = slices * (1 + ghosts.shares());
  Csr middle = oriented.higher;
  bool interrupted = false;
  Index step = 0;
  for (;; monitor.last(1 - 1.0 * step / steps, false, false)) {
    const bool among_ghosts = step >= slices;
    if (among_ghosts && step % slices == 0) middle = ghosts.fetch(step / slices - 1);
    device.zero(counters.data() + 1, sizeof(std::uint64_t));
    launch_teams<kIntersectingThreads, 3>(
        device, "qapx::graph::intersect", resident_teams(device, kTeamsAUnit),
        {kWideTeams ? kIntersectingThreads : 1, sizeof(typename Intersect<P>::Set)},
        Intersect<P>{program, higher, middle.rows(), among_ghosts ? room : 0,
                     among_ghosts ? slots : own, step % slices, slices, own, sums.data(),
                     counters.data()});
    device.fence();
    interrupted = peers.sum(monitor.wants_out() ? 1 : 0) > 0;
    if (monitor.would_end(++step == steps, interrupted)) break;
  }

  add_to_owners(graph, sums);
  const VertexTable vertices(graph, graph.forward);
  const double* const sum = sums.data();
  const Index* const neighbours = oriented.neighbours.data();
  const Buffer<ValueOf<P>> values = tabulate<ValueOf<P>>(
      device, "qapx::graph::conclude", own, KOKKOS_LAMBDA(std::size_t v) {
        return program.conclude(vertices[v], sum[v], neighbours[v]);
      });
  const auto pairs = KOKKOS_LAMBDA(std::size_t v) {
    return 0.5 * neighbours[v] * (neighbours[v] - 1.0);
  };
  std::array totals{1.0 * counters.read().front(),
                    sum_of<double>(device, "qapx::graph::count", own, pairs)};
  peers.sum(totals);
  monitor.report("triangles", std::llround(totals[0]));
  monitor.report("transitivity", totals[1] > 0 ? 3 * totals[0] / totals[1] : 0);
  monitor.last(1 - 1.0 * step / steps, step == steps, interrupted);
  return values;
}

}  // namespace qapx::graph::detail
