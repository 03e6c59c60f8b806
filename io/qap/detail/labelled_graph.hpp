// A whole graph file as a sparse matrix.
#pragma once

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/graph/read_graph.hpp"

namespace qapx::io::detail {

struct LabelledGraph {
  /// Makes repeated edges one. Their weights add up, but an unweighted edge counts once, and so
  /// does an undirected one that is listed both ways alike. `warn`, if set, hears that the `file`
  /// had weights to add up.
  void merge_repeats(std::string_view file, const decltype(GraphSource::warn)& warn);

  /// Turns each undirected edge into two arcs.
  void make_directed();

  qap::SparseMatrix edges;
  /// The ids, which rise if they are numbers. There are none if they are 1 to n.
  std::vector<std::string> labels;
  bool undirected = false;
  bool weighted = false;
  /// Repeated edges keep their least weight, as suits lengths, and not the sum.
  bool keeps_least = false;
};

/// Reads a graph and merges its repeated edges. The source's `warn` is told if weights add up.
LabelledGraph read_labelled_graph(const GraphSource& source, bool keeps_least = false);

/// The same, but a square table is read as an adjacency matrix, unless the source names a format.
/// If that table has no labels, `warn` is told of the guess.
LabelledGraph read_graph_or_matrix(const GraphSource& source);

}  // namespace qapx::io::detail
