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
  bool keeps_least = false;  ///< Of repeated edges, as suits lengths. Nothing is then added up.
};

/// With its repeats merged, which goes to the source's `warn` where it adds weights up.
LabelledGraph read_labelled_graph(const GraphSource& source, bool keeps_least = false);

/// The same, but a square table is an adjacency matrix, unless the source names a format. That goes
/// to `warn` if the table has no labels.
LabelledGraph read_graph_or_matrix(const GraphSource& source);

}  // namespace qapx::io::detail
