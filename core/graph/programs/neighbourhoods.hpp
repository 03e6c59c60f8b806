// Programs that look at a vertex's neighbours as a whole. All ignore directions, and count a
// neighbour twice if edges lead both ways.
#pragma once

#include <cstdint>

#include "qapx/core/graph/program.hpp"

namespace qapx::graph {

/// Communities by label propagation (Raghavan, Albert and Kumara), made deterministic as in LDBC
/// Graphalytics.
struct LabelPropagation {
  using Value = Id;
  static constexpr Traits kTraits{.symmetric = true, .reduces = true, .frequencies = true};

  QAPX_INLINE static Id start(Vertex v) { return v.id(); }
  QAPX_INLINE static Id reduce(Vertex, Id own, auto& labels) { return labels.most_frequent(own); }
  QAPX_INLINE static bool disturbs(Id, Id now, Id own) { return now != own; }
};

/// The greatest k for which a vertex lies in a subgraph whose degrees are all at least k. From any
/// upper bounds, the h-index of the neighbours' bounds falls to it (Montresor, De Pellegrini and
/// Miorandi). That takes far fewer rounds than peeling.
struct CoreNumber {
  using Value = std::uint32_t;
  static constexpr Traits kTraits{.monotone = true, .symmetric = true, .reduces = true};

  QAPX_INLINE static Value start(Vertex) { return ~Value{0}; }
  QAPX_INLINE static Value reduce(Vertex, Value own, auto& bounds) { return bounds.h_index(own); }
  QAPX_INLINE static bool disturbs(Value before, Value now, Value own) {
    return now < own && own <= before;
  }
};

/// The triangles that a vertex lies in.
struct Triangles {
  using Value = double;
  static constexpr Traits kTraits{.intersects = true};

  QAPX_INLINE static std::uint32_t corner(double, double, double) { return 1; }
  QAPX_INLINE static double conclude(Vertex, double triangles, double) { return triangles; }
};

/// The local clustering coefficient of LDBC Graphalytics: the share of the ordered pairs of a
/// vertex's neighbours that an arc joins.
struct Clustering {
  using Value = double;
  static constexpr Traits kTraits = Triangles::kTraits;

  bool undirected;

  QAPX_INLINE static std::uint32_t corner(double opposite, double, double) { return opposite; }
  QAPX_INLINE double conclude(Vertex, double edges, double neighbours) const {
    return neighbours < 2 ? 0 : (undirected ? 2 : 1) * edges / (neighbours * (neighbours - 1));
  }
};

}  // namespace qapx::graph
