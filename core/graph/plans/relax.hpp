#pragma once

#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/loops.hpp"

namespace qapx::graph::detail {

/// Combines `offer` into a value that other threads improve too, and says whether that changed it.
/// The first read may be stale, but then shows a worse value, which the swap corrects.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION bool improve(const P& program, ValueOf<P>* value, ValueOf<P> offer) {
  for (ValueOf<P> seen = *value;;) {
    const ValueOf<P> better = program.combineAll(seen, offer);
    if (better == seen) return false;
    const ValueOf<P> found = atomic::compare_exchange(value, seen, better);
    if (found == seen) return true;
    seen = found;
  }
}

/// Sets the own vertices from `first` on to their start values, and later slots to the identity.
template <class P>
static void start_values(const Graph& graph, const P& program, const Buffer<ValueOf<P>>& values,
                         Index first = 0) {
  ValueOf<P>* const value = values.data();
  const VertexTable vertices(graph, graph.forward);
  const Index own = graph.vertices.size();
  for_each(
      graph.part.device, "qapx::graph::start", values.size() - first, KOKKOS_LAMBDA(std::size_t i) {
        const Index v = first + i;
        value[v] = v < own ? program.start(vertices[v]) : P::identity();
      });
}

}  // namespace qapx::graph::detail
