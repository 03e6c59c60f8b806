// One level of Louvain's method: the input graph, or a coarser one whose vertices stand for groups
// of the previous level.
//
// Vertices are numbered through all parts. A part has the rows of a range of numbers, and a few
// figures of every vertex. Weights are whole numbers, so sums are exact in any order, and no result
// depends on the parts.
#pragma once

#include <optional>

#include "qapx/core/graph/detail/adjacency.hpp"

namespace qapx::graph::detail::louvain {

struct Level {
  const Part* part;
  bool whole;   ///< Whether each part has all rows, and so works without the others.
  Index first;  ///< The number of the first own row.
  Index own;
  Csr rows;  ///< Symmetric, and without loops.
  // These have a value for every vertex.
  Buffer<Index> lengths;     ///< The length of its row.
  Buffer<double> strengths;  ///< The weight of its arcs and loops.
  Buffer<Id> names;          ///< The least id that it stands for.
  double total;              ///< The strength of the whole input.
  double arc_count = 0;      ///< The arcs in the rows of all parts.

  [[nodiscard]] const Device& device() const { return part->device; }
  [[nodiscard]] Index size() const { return names.size(); }
  [[nodiscard]] Adjacency arcs() const { return {rows.rows()}; }

  /// Sums a value that each part has computed for its own rows. Collective.
  [[nodiscard]] double sum(double value) const { return whole ? value : part->peers.sum(value); }
};

// These are collective.

/// Local index v becomes the vertex `first + v`.
Level first_level(const Graph& graph);

struct Contraction {
  Level level;
  /// The new vertex of each old one; kNoIndex for one without arcs, which is dropped.
  Buffer<Index> images;
};

/// Makes a vertex of each group. A group has the number of one of its members.
Contraction contract(Level level, const Buffer<Index>& groups);

}  // namespace qapx::graph::detail::louvain
