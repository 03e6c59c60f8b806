// A GIM-V program of your own: the widest path from a source, where a path is as wide as its
// narrowest arc.
//
//   mpirun -n 4 qapx-example graph widest pipes.csv --source pump -o widths.tsv
#include "qapx/core/graph/run.hpp"

using namespace qapx::graph;

struct WidestPath {
  using Value = double;
  // These let the engine relax only the arcs of changed vertices. Without them it still works.
  static constexpr Traits kTraits{.weighted = true, .idempotent = true, .monotone = true};

  Id source;  // Set from --source.

  QAPX_INLINE Value start(Vertex v) const { return v.id() == source ? HUGE_VAL : 0; }
  QAPX_INLINE static Value combine2(double arc, Value path) { return arc < path ? arc : path; }
  QAPX_INLINE static Value identity() { return 0; }
  QAPX_INLINE static Value combineAll(Value a, Value b) { return a > b ? a : b; }
  QAPX_INLINE static Value assign(Vertex, Value old, Value best) { return combineAll(old, best); }

  // The stop test. sums[0] counts the vertices that changed.
  static double residual(const double* sums) { return sums[0]; }
};

const bool kAdded = add_algorithm(algorithm_of<WidestPath>("widest", "Widths of the widest paths"));
