// Graphs that are made from a graph, on the same parts.
#pragma once

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// The class of a vertex that a subgraph leaves out.
inline constexpr Id kLeftOut = ~Id{0};

struct Subgraph {
  Graph graph;
  Buffer<Index> origins;  ///< The local index that each own vertex had before.
};

/// Keeps the arcs whose ends have the same class, and the vertices that have one. `classes` goes by
/// local index. Vertices keep their ids and parts, and any program that ran before can run on the
/// result. The graph must have been built with Needs::pull. Collective.
Subgraph subgraph(const Graph& graph, const Buffer<Id>& classes);

/// The same memory, seen with all arcs turned round. A directed graph must have been built with
/// Needs::backward.
Graph reversed(const Graph& graph);

}  // namespace qapx::graph
