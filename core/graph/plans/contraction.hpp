// The plan for values that spread unchanged. Within a part their fixed point is one value for each
// component, which union-find gives at once. Iterations only carry values between parts.
//
// Most arcs between parts lie within one giant component. A pivot in it takes the label 0 for the
// time being. Nothing beats that, so a vertex that has it reads no arcs, and one that meets it
// reads no further. Most graphs need a few iterations; after those, shortcuts keep long chains of
// parts from needing many.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "qapx/core/graph/detail/pointer_jumping.hpp"
#include "qapx/core/graph/kernels/forest.hpp"
#include "qapx/core/graph/kernels/poll.hpp"
#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/plans/detail/news.hpp"
#include "qapx/core/graph/plans/detail/seat.hpp"
#include "qapx/core/graph/plans/pull.hpp"
#include "qapx/core/graph/plans/relax.hpp"
#include "qapx/core/graph/shortcut.hpp"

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
struct TellRoots {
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
        atomic::lower(root, best);
      }
    });
    offers = warp_sum(offers);
    if (seat.lane == 0 && offers > 0) atomic::add<Index>(lowered, offers);
  }
};

template <class P>
class Contraction {
 public:
  Contraction(const Graph& graph, const P& program, const Buffer<Id>& labels)
      : graph_(graph),
        device_(graph.part.device),
        program_(program),
        labels_(labels),
        inner_(graph.forward.blocks.front()),
        outer_(graph.forward.blocks.back()),
        filled_(std::max(inner_.filled, outer_.filled)),
        roots_(device_, "qapx::graph::roots", graph.vertices.size()),
        lowered_(device_, "qapx::graph::lowered", 1),
        news_(graph) {}

  void run(Monitor& monitor) {
    monitor.begin();
    start_values(graph_, program_, labels_);
    find_roots(device_, inner_, roots_);
    tell_roots_within();
    if (graph_.part.peers.count() == 1) {
      ask_roots();
      device_.fence();
      monitor.last(0, true, false);
      return;
    }
    news_.forget();
    const Id pivot = promote_pivot();
    for (int iteration = 1; !iterate(iteration, pivot, monitor);) ++iteration;
  }

  // CUDA wants the members that hold lambdas to be public.

  void tell_roots_within() const {
    const P program = program_;
    Id* const label = labels_.data();
    const Index* const root = roots_.data();
    for_each(
        device_, "qapx::graph::tell_root", inner_.filled, KOKKOS_LAMBDA(std::size_t v) {
          if (root[v] != v) improve(program, label + root[v], label[v]);
        });
  }

  void ask_roots() const {
    Id* const label = labels_.data();
    const Index* const root = roots_.data();
    for_each(
        device_, "qapx::graph::ask_root", inner_.filled, KOKKOS_LAMBDA(std::size_t v) {
          if (root[v] != v && label[v] != label[root[v]]) label[v] = label[root[v]];
        });
  }

  /// Gives the largest component of part 0 the pivot's label, and returns the one that it had.
  /// Lower labels rise by one, so all stay distinct and in order.
  [[nodiscard]] Id promote_pivot() const {
    Peers& peers = graph_.part.peers;
    Id pivot = kPivotLabel;
    if (peers.self() == 0 && filled_ > 0) {
      pivot = labels_.read(commonest(device_, roots_.first(filled_)), 1).front();
    }
    pivot = peers.broadcast(pivot);
    Id* const label = labels_.data();
    for_each(
        device_, "qapx::graph::promote", filled_, KOKKOS_LAMBDA(std::size_t v) {
          if (label[v] <= pivot) label[v] = label[v] == pivot ? kPivotLabel : label[v] + 1;
        });
    return pivot;
  }

  /// Undoes that, and gives the pivot's component the least of its first values.
  void demote_pivot(Id pivot) const {
    const P program = program_;
    const VertexTable vertices(graph_, graph_.forward);
    Id* const label = labels_.data();
    const Id giant = graph_.part.peers.min(least_of<Id>(
        device_, "qapx::graph::least_member", filled_, KOKKOS_LAMBDA(std::size_t v) {
          return label[v] == kPivotLabel ? program.start(vertices[v]) : ~Id{0};
        }));
    for_each(
        device_, "qapx::graph::demote", filled_, KOKKOS_LAMBDA(std::size_t v) {
          if (label[v] <= pivot) label[v] = label[v] == kPivotLabel ? giant : label[v] - 1;
        });
    device_.fence();
  }

 private:
  /// In the first iteration a sample of arcs joins the parts' largest components to the pivot's.
  /// In the second most other vertices find it. Only then do the other labels travel.
  static constexpr int kPivotIterations = 2;
  static constexpr Offset kSampledArcs = 2;
  static constexpr int kPlainIterations = 8;

  /// Returns whether it was the last.
  bool iterate(int iteration, Id pivot, Monitor& monitor) {
    if (iteration == kPlainIterations) {
      jumping_.emplace(graph_, roots_.first(filled_), labels_);
    } else if (iteration > kPlainIterations) {
      jumping_->jump();
    }
    ask_roots();
    const bool all_travel = iteration > kPivotIterations;
    news_.exchange(labels_.data(), LabelDue{all_travel}, KeepLabels{labels_.data()});
    lowered_.zero();
    const int teams = device_.traits().units * (kOnGpu ? 8 : 1);
    launch_teams<kTeamSize, 8>(
        device_, "qapx::graph::tell_roots", teams, {kWideTeams ? kTeamSize : 1, 0},
        TellRoots{outer_.rows, outer_.filled, iteration == 1 ? kSampledArcs : ~Offset{0},
                  roots_.data(), labels_.data(), lowered_.data(), teams});
    std::array sums{1.0 * lowered_.read().front(), monitor.wants_out() ? 1.0 : 0.0};
    graph_.part.peers.sum(sums);
    const bool converged = all_travel && sums[0] == 0;
    const bool interrupted = sums[1] > 0;
    if (monitor.would_end(converged, interrupted)) {
      if (!converged) ask_roots();
      demote_pivot(pivot);
    }
    return monitor.last(sums[0], converged, interrupted);
  }

  const Graph& graph_;
  Device device_;
  P program_;
  Buffer<Id> labels_;
  const Block& inner_;  ///< The arcs between own vertices,
  const Block& outer_;  ///< and those from ghosts.
  Index filled_;        ///< The vertices from here on have no arcs.
  Buffer<Index> roots_;
  Buffer<Index> lowered_;
  GhostNews<P> news_;
  std::optional<PointerJumping> jumping_;
};

template <class P>
void contract(const Graph& graph, const P& program, const Buffer<ValueOf<P>>& values,
              Monitor& monitor) {
  Contraction<P>(graph, program, values).run(monitor);
}

}  // namespace qapx::graph::detail
