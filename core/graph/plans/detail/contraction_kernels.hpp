// The kernels of the contraction plan. Each works on the labels of a part's first vertices.
#pragma once

#include "qapx/core/graph/plans/detail/seat.hpp"
#include "qapx/core/graph/plans/relax.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

inline constexpr Id kPivotLabel = 0;

/// Lets only the pivot's label travel, or else all.
struct LabelDue {
  bool all;

  QAPX_INLINE bool operator()(Id label) const { return all || label == kPivotLabel; }
};

struct KeepLabels {
  Id* labels;

  QAPX_INLINE void set(Index slot, Id label) const { labels[slot] = label; }
  QAPX_INLINE void mark(Index, std::uint64_t) const {}
};

/// Each row offers its root the least label among its first `most_arcs` ghosts.
struct PullLabels {
  Rows ghosts;
  Index rows;
  Offset most_arcs;
  const Index* roots;
  Id* labels;
  Index* lowered;  ///< Counts the rows that had a better label to offer.
  int teams;

  /// The whole warp must call.
  KOKKOS_FORCEINLINE_FUNCTION Id least_label(Offset arc, Offset end, Id best, int lane) const {
    const Offset alone_until = kWarpSize > 1 ? least<Offset>(end, arc + 16) : end;
    while (arc < alone_until && best != kPivotLabel) {
      best = least(best, labels[ghosts.columns[arc++]]);
    }
    // The warp takes on the rows that are too long for one lane.
    for (LaneMask open = warp_ballot(best != kPivotLabel && arc < end); open != 0;
         open &= open - 1) {
      const int asker = lowest_bit(open);
      const Offset last = warp_read(end, asker);
      Id seen = ~Id{0};
      for (Offset first = warp_read(arc, asker); first < last && seen != kPivotLabel;
           first += kWarpSize) {
        seen = least(seen, warp_min(labels[ghosts.columns[least(first + lane, last - 1)]]));
      }
      if (lane == asker) best = least(best, seen);
    }
    return best;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const Seat seat(team, index, teams);
    std::uint32_t offers = 0;
    seat.each(rows, [&](std::size_t v) {
      const Id own = v < rows ? labels[v] : kPivotLabel;
      const Offset arc = own != kPivotLabel ? ghosts.offsets[v] : 0;
      const Offset end = own != kPivotLabel ? arc + least(ghosts.ends[v] - arc, most_arcs) : 0;
      const Id best = least_label(arc, end, own, seat.lane);
      if (best == own) return;
      ++offers;
      Id* const root = labels + roots[v];
      if (best == kPivotLabel) {
        *root = best;  // No racing write can be lower.
      } else if (best < *root) {
        atomic::fetch_min(root, best);
      }
    });
    offers = warp_sum(offers);
    if (seat.lane == 0 && offers > 0) atomic::add<Index>(lowered, offers);
  }
};

/// Gives each root the least label in its tree.
template <class P>
static void tell_roots(const Device& device, P program, const Index* root,
                       const Buffer<Id>& labels) {
  Id* const label = labels.data();
  for_each(
      device, "qapx::graph::tell_root", labels.size(), KOKKOS_LAMBDA(std::size_t v) {
        if (root[v] != v) improve(program, label + root[v], label[v]);
      });
}

static inline void ask_roots(const Device& device, const Index* root, const Buffer<Id>& labels) {
  Id* const label = labels.data();
  for_each(
      device, "qapx::graph::ask_root", labels.size(), KOKKOS_LAMBDA(std::size_t v) {
        if (root[v] != v && label[v] != label[root[v]]) label[v] = label[root[v]];
      });
}

/// Turns `pivot` into kPivotLabel. Lower labels rise by one, so all stay distinct and in order.
static inline void promote(const Device& device, Id pivot, const Buffer<Id>& labels) {
  Id* const label = labels.data();
  for_each(
      device, "qapx::graph::promote", labels.size(), KOKKOS_LAMBDA(std::size_t v) {
        if (label[v] <= pivot) label[v] = label[v] == pivot ? kPivotLabel : label[v] + 1;
      });
}

/// Undoes `promote`, and labels the pivot's component with its least start value. Collective.
template <class P>
static void demote(const Graph& graph, P program, Id pivot, const Buffer<Id>& labels) {
  const Device& device = graph.part.device;
  const VertexTable vertices(graph, graph.forward);
  Id* const label = labels.data();
  const Id giant = graph.part.peers.min(least_of<Id>(
      device, "qapx::graph::least_member", labels.size(), KOKKOS_LAMBDA(std::size_t v) {
        return label[v] == kPivotLabel ? program.start(vertices[v]) : ~Id{0};
      }));
  for_each(
      device, "qapx::graph::demote", labels.size(), KOKKOS_LAMBDA(std::size_t v) {
        if (label[v] <= pivot) label[v] = label[v] == kPivotLabel ? giant : label[v] - 1;
      });
}

}  // namespace qapx::graph::detail
