// A part of a graph as a reader gives it, in the input's own ids.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace qapx::graph {

/// A vertex's id in the input.
using Id = std::uint64_t;

/// Edges may repeat, within a part and across parts.
struct EdgeList {
  std::vector<Id> sources;
  std::vector<Id> targets;
  std::vector<double> weights;  ///< One per edge if `weighted`, else empty.
  std::vector<Id> vertices;     ///< Listed by the input, with or without edges.

  /// If some id of this part is not a plain whole number, all its ids are indices into these. Other
  /// parts have labels of their own, or numbers that stand for their decimal spelling.
  std::vector<std::string> labels;

  // The rest is the same in all parts.
  Id first_declared = 0;  ///< The first id of the range of vertices that the input declares.
  Id declared = 0;        ///< The number of ids in that range.
  bool weighted = false;
  bool undirected = false;  ///< Each edge stands for both directions.
};

}  // namespace qapx::graph
