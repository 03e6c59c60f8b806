// The arcs of a vertex as one row, in however many blocks a matrix keeps them.
#pragma once

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// Stands for no vertex.
inline constexpr Index kNoIndex = ~Index{0};

/// A row that consists of two ranges of arcs. The first range has `split` arcs.
struct Row {
  Offset first = 0;
  Offset second = 0;  ///< Where the second range starts, less `split`.
  Index split = 0;
  Index length = 0;

  [[nodiscard]] QAPX_INLINE Offset arc(Index k) const { return (k < split ? first : second) + k; }
};

struct Adjacency {
  Rows rows;
  const Offset* outer_offsets = nullptr;  ///< The rows of arcs from ghosts; null with one part.
  const Offset* outer_ends = nullptr;
  bool origins = false;  ///< Whether the stored weights are those of Needs::mutual.

  [[nodiscard]] QAPX_INLINE Row row(Index v) const {
    const auto split = static_cast<Index>(rows.length(v));
    if (outer_offsets == nullptr) return {rows.offsets[v], 0, split, split};
    const auto more = static_cast<Index>(outer_ends[v] - outer_offsets[v]);
    return {rows.offsets[v], outer_offsets[v] - split, split, split + more};
  }

  [[nodiscard]] QAPX_INLINE Index length(Index v) const { return row(v).length; }

  /// Without weights in the input, it is the number of edges that the arc stands for.
  [[nodiscard]] QAPX_INLINE double weight(Offset arc) const {
    const double stored = rows.weight(arc);
    return origins && stored == 0 ? 1 : stored;
  }
};

/// The arcs that end at each own vertex. Unless `weighted`, the input's weights count as 1.
inline Adjacency incoming(const Graph& graph, bool weighted = true) {
  const std::vector<Block>& blocks = graph.forward.blocks;
  Adjacency arcs{blocks.front().rows, nullptr, nullptr, !graph.weighted};
  if (blocks.size() > 1) {
    arcs.outer_offsets = blocks.back().rows.offsets;
    arcs.outer_ends = blocks.back().rows.ends;
  }
  if (graph.weighted && !weighted) {
    arcs.rows.narrow_weights = nullptr;
    arcs.rows.wide_weights = nullptr;
  }
  return arcs;
}

}  // namespace qapx::graph::detail
