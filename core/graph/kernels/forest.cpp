// Union-find with sampling, as in Afforest: two arcs of each vertex already join most of a giant
// component, whose other arcs then need not be read.
#include "qapx/core/graph/detail/forest.hpp"

#include "qapx/core/graph/detail/poll.hpp"

namespace qapx::graph {
namespace {

constexpr Offset kSampledArcs = 2;

/// A parent only ever moves to a lower index of the same tree, so stale reads and racing shortcuts
/// do no harm. Only the swap that hangs a root under another must be atomic.
struct Forest {
  Index* parent;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index root_of(Index v) const {
    for (Index above = parent[v], top = parent[above]; above != top; top = parent[above]) {
      parent[v] = top;
      v = top;
      above = parent[v];
    }
    return parent[v];
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(Index a, Index b) const {
    for (a = root_of(a), b = root_of(b); a != b; a = root_of(a)) {
      if (a < b) qapx::exchange(a, b);
      const Index found = atomic::compare_exchange(parent + a, a, b);
      if (found == a) return;
      a = found;
    }
  }
};

/// Points each vertex at its root. A thread writes only its own vertex, so no work is undone.
void flatten(const Device& device, Index* parent, Index count) {
  for_each(
      device, "qapx::graph::flatten", count, KOKKOS_LAMBDA(std::size_t v) {
        const volatile Index* const fresh = parent;
        for (Index above = parent[v]; fresh[above] != above;) parent[v] = above = fresh[above];
      });
}

}  // namespace

void find_roots(const Device& device, const Block& block, const Buffer<Index>& roots) {
  const Forest forest{roots.data()};
  const Rows rows = block.rows;
  // Hanging a vertex under a lower neighbour needs no atomic operation.
  for_each(
      device, "qapx::graph::plant", roots.size(), KOKKOS_LAMBDA(std::size_t v) {
        forest.parent[v] = rows.length(v) > 0 ? least<Index>(v, rows.columns[rows.offsets[v]]) : v;
      });
  if (block.filled == 0) return;
  flatten(device, forest.parent, block.filled);
  for_each(
      device, "qapx::graph::join_sampled", block.filled, KOKKOS_LAMBDA(std::size_t v) {
        const Offset first = rows.offsets[v];
        for (Offset arc = first; arc < least(rows.ends[v], first + kSampledArcs); ++arc) {
          if (arc > first || rows.columns[arc] > v) forest.join(v, rows.columns[arc]);
        }
      });
  flatten(device, forest.parent, block.filled);
  const Index giant = commonest(device, roots.first(block.filled));
  for_each(
      device, "qapx::graph::join_rest", block.filled, KOKKOS_LAMBDA(std::size_t v) {
        if (forest.parent[v] == giant) return;
        for (Offset arc = rows.offsets[v] + kSampledArcs; arc < rows.ends[v]; ++arc) {
          forest.join(v, rows.columns[arc]);
        }
      });
  flatten(device, forest.parent, block.filled);
}

}  // namespace qapx::graph
