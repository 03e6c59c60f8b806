#pragma once

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// The range of priorities, above the least pending one, that a round of the frontier plan takes:
/// the delta of delta-stepping. A narrow window wastes no relaxations, and a wide one needs fewer
/// rounds. All parts must give it the same figures.
class Window {
 public:
  enum class Start {
    cold,
    breadth_first,  ///< Like `cold`, but a graph of high degree is searched level by level.
    warm,           ///< Most values are final already.
  };

  Window(const Graph& graph, Start start);

  [[nodiscard]] bool by_levels() const { return narrowest_ == 0; }
  [[nodiscard]] double threshold(double lowest) const;

  /// Adapts to the arcs that a round relaxed, and the vertices that it looked at in vain.
  void adapt(double relaxed, double waiting);

 private:
  double narrowest_;
  double width_;
  double round_cost_;  ///< The fixed cost of a round, in relaxations.
  double core_arcs_;   ///< The arcs still to be relaxed before the window may widen.
};

}  // namespace qapx::graph
