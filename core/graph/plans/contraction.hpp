// The plan for values that spread unchanged. Within a part their fixed point is one value for each
// component, which union-find gives at once. Iterations only carry values between parts.
//
// Most arcs between parts lie within one giant component. A pivot vertex in it takes the label 0
// temporarily. No label is lower, so a vertex that has it reads no arcs, and one that finds it
// stops reading. Most graphs need only a few iterations. After those, pointer jumping starts, so
// that a component that runs through many parts does not need many more.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "qapx/core/graph/detail/forest.hpp"
#include "qapx/core/graph/detail/pointer_jumping.hpp"
#include "qapx/core/graph/detail/poll.hpp"
#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/plans/detail/contraction_kernels.hpp"
#include "qapx/core/graph/plans/ghosts.hpp"
#include "qapx/core/graph/plans/pull.hpp"
#include "qapx/core/graph/plans/relax.hpp"
#include "qapx/core/graph/shortcut.hpp"

namespace qapx::graph::detail {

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
    tell_roots(device_, program_, roots_.data(), labels_.first(inner_.filled));
    if (graph_.part.peers.count() == 1) {
      spread_within();
      device_.fence();
      monitor.last(0, true, false);
      return;
    }
    news_.forget();
    const Id pivot = choose_pivot();
    promote(device_, pivot, labels_.first(filled_));
    for (int iteration = 1; !iterate(iteration, pivot, monitor);) ++iteration;
  }

 private:
  /// In the first iteration a sample of arcs joins the parts' largest components to the pivot's.
  /// In the second most other vertices find it. Only then do the other labels travel.
  static constexpr int kPivotIterations = 2;
  static constexpr Offset kSampledArcs = 2;
  static constexpr int kPlainIterations = 8;

  void spread_within() const { ask_roots(device_, roots_.data(), labels_.first(inner_.filled)); }

  /// The label of the largest component of part 0. Collective.
  [[nodiscard]] Id choose_pivot() const {
    Peers& peers = graph_.part.peers;
    const bool chooses = peers.self() == 0 && filled_ > 0;
    return peers.broadcast(chooses ? labels_.read(commonest(device_, roots_.first(filled_)), 1)[0]
                                   : kPivotLabel);
  }

  /// Returns whether it was the last.
  bool iterate(int iteration, Id pivot, Monitor& monitor) {
    if (iteration == kPlainIterations) {
      jumping_.emplace(graph_, roots_.first(filled_), labels_);
    } else if (iteration > kPlainIterations) {
      jumping_->jump();
    }
    spread_within();
    const bool all_travel = iteration > kPivotIterations;
    news_.exchange(labels_.data(), LabelDue{all_travel}, KeepLabels{labels_.data()});
    lowered_.zero();
    const int teams = device_.traits().units * (kOnGpu ? 8 : 1);
    launch_teams<kTeamSize, 8>(
        device_, "qapx::graph::pull_labels", teams, {kWideTeams ? kTeamSize : 1, 0},
        PullLabels{outer_.rows, outer_.filled, iteration == 1 ? kSampledArcs : ~Offset{0},
                   roots_.data(), labels_.data(), lowered_.data(), teams});
    std::array sums{1.0 * lowered_.read().front(), monitor.wants_out() ? 1.0 : 0.0};
    graph_.part.peers.sum(sums);
    const bool converged = all_travel && sums[0] == 0;
    const bool interrupted = sums[1] > 0;
    if (monitor.would_end(converged, interrupted)) {
      if (!converged) spread_within();
      demote(graph_, program_, pivot, labels_.first(filled_));
      device_.fence();
    }
    return monitor.last(sums[0], converged, interrupted);
  }

  const Graph& graph_;
  Device device_;
  P program_;
  Buffer<Id> labels_;
  const Block& inner_;  ///< The arcs between own vertices.
  const Block& outer_;  ///< The arcs from ghosts.
  Index filled_;        ///< The vertices from here on have no arcs.
  Buffer<Index> roots_;
  Buffer<Index> lowered_;
  NewsExchange<P> news_;
  std::optional<PointerJumping> jumping_;
};

template <class P>
void contract(const Graph& graph, const P& program, const Buffer<ValueOf<P>>& values,
              Monitor& monitor) {
  Contraction<P>(graph, program, values).run(monitor);
}

}  // namespace qapx::graph::detail
