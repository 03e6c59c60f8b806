// The programs that find strongly connected components, in phases.
#pragma once

#include "qapx/core/graph/program.hpp"
#include "qapx/core/graph/subgraph.hpp"

namespace qapx::graph {

/// The least colour among the vertices that reach a vertex. Colours are the ids in a scrambled
/// order, so that along a chain of rising ids each changes only a few times. The hub's is 0.
struct LeastColour {
  using Value = Id;
  static constexpr Traits kTraits{.idempotent = true, .monotone = true};
  static constexpr Id kScramble = 0x9e3779b97f4a7c15;
  static constexpr Id kUnscramble = 0xf1de83e19937733d;
  static_assert(kScramble * kUnscramble == 1);

  Id hub;

  QAPX_INLINE Id start(Vertex v) const { return (v.id() - hub) * kScramble; }
  QAPX_INLINE static Id combine2(double, Id colour) { return colour; }
  QAPX_INLINE static Id identity() { return ~Id{0}; }
  QAPX_INLINE static Id combineAll(Id a, Id b) { return least(a, b); }
  /// The hub's colour reaches most of the graph, so it is spread before all others.
  QAPX_INLINE static double priority(Id colour) { return colour == 0 ? 0 : 1e300; }

  /// The vertex that started with `colour`.
  [[nodiscard]] QAPX_INLINE Id origin(Id colour) const { return colour * kUnscramble + hub; }
};

/// Repeatedly removes the vertices that have no incoming arc from their own class, as they lie on
/// no cycle.
struct Trim {
  using Value = Id;
  static constexpr Traits kTraits{.monotone = true, .reduces = true};

  const Id* classes;  ///< By local index.

  QAPX_INLINE Id start(Vertex v) const { return classes[v.index()]; }
  QAPX_INLINE static Id reduce(Vertex, Id own, auto& sources) {
    return sources.any([own](Id other) { return other == own || own == kLeftOut; }) ? own
                                                                                    : kLeftOut;
  }
  QAPX_INLINE static bool disturbs(Id before, Id, Id own) { return before == own; }
};

}  // namespace qapx::graph
