// One part of a graph, on its device.
//
// A part owns a range of the input's ids, and all arcs that end there. The sources of those arcs
// that other parts own are its ghosts. Its own vertices have the first local indices, and the
// ghosts follow, grouped by owner.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/core/peers.hpp"
#include "qapx/core/portable/macros.hpp"

namespace qapx::graph {

using Index = std::uint32_t;   ///< A vertex's position within a part.
using Offset = std::uint64_t;  ///< An arc's position within a part.

/// A part has fewer than 2^kArcBits arcs, and fewer than 2^(64 - kArcBits) vertices with its
/// ghosts, so that one atomic addition can count both.
inline constexpr int kArcBits = 35;

/// Compressed sparse rows, as kernels see them. A row's columns are sorted until it is edited.
struct Rows {
  const Offset* offsets = nullptr;
  const Offset* ends = nullptr;
  const Index* columns = nullptr;
  const float* narrow_weights = nullptr;  ///< At least one of the two weight arrays is null.
  const double* wide_weights = nullptr;

  [[nodiscard]] QAPX_INLINE Offset length(Index row) const { return ends[row] - offsets[row]; }

  [[nodiscard]] QAPX_INLINE bool has_weights() const {
    return narrow_weights != nullptr || wide_weights != nullptr;
  }

  [[nodiscard]] QAPX_INLINE double weight(Offset arc) const {
    if (narrow_weights != nullptr) return narrow_weights[arc];
    return wide_weights != nullptr ? wide_weights[arc] : 1;
  }
};

struct Csr {
  Buffer<Offset> offsets;
  Buffer<Index> columns;
  Buffer<float> narrow_weights;  ///< Used if float holds every weight exactly.
  Buffer<double> wide_weights;
  std::optional<Buffer<Offset>> ends{};  ///< Present if rows have spare room after them.

  [[nodiscard]] Rows rows(Index first = 0) const {
    const Offset* const end = ends ? ends->data() : offsets.data() + 1;
    return {offsets.data() + first, end + first, columns.data(), narrow_weights.data(),
            wide_weights.data()};
  }

  [[nodiscard]] std::size_t bytes() const {
    return offsets.bytes() + columns.bytes() + narrow_weights.bytes() + wide_weights.bytes();
  }
};

/// Consecutive rows of similar length, which one team combines with `lanes` threads a row.
struct Task {
  Index first;
  Index end;
  int lanes;
};

inline constexpr int kTeamSize = 256;

/// A row of arcs for each own vertex.
struct Block {
  Rows rows;
  Buffer<Task> tasks;
  Index filled;  ///< The rows from here on are empty.
};

/// Which values this part sends to other parts' ghosts, and which it receives for its own.
struct Halo {
  Buffer<Index> sent;  ///< Own vertices that are ghosts elsewhere, in the order of those ghosts.
  Runs out;            ///< The range of `sent` that goes to each part.
  Runs in;             ///< The range of the arriving ghosts that comes from each part.
  /// The number of each arriving ghost, if edits have made that differ from its position.
  std::vector<Index> places{};
};

/// The arcs that end in a part.
struct Matrix {
  Halo halo;
  Buffer<double> out_weights;  ///< The total weight that leaves each own vertex, in all parts.
  std::optional<Csr> in;       ///< Rows by target. `blocks` point into it.
  std::vector<Block>
      blocks;              ///< The arcs from own vertices; with several parts, those from ghosts.
  std::optional<Csr> out;  ///< Rows by source, for own vertices and ghosts.
  std::size_t arcs = 0;
  Index slots = 0;  ///< All local indices are below this.

  [[nodiscard]] Index ghosts() const { return halo.in.back(); }
};

struct Vertices {
  std::vector<Id> splitters;  ///< Part q owns the ids from splitters[q - 1] to below splitters[q].
  Buffer<Id> ids;             ///< By local index.
  Buffer<Index> rising;       ///< The local indices, by rising id.
  /// The mean degree at the end of a random edge of the whole graph. Hubs make it large.
  double met_degree = 0;
  Index room = 0;  ///< The first ghost's index. Indices from size() up to it await new vertices.

  [[nodiscard]] Index size() const { return ids.size(); }
};

/// Figures of the whole graph.
struct Counts {
  std::int64_t vertices = 0;
  std::int64_t entries = 0;  ///< The number of edges in the input, repeats included.
  std::int64_t edges = 0;    ///< The number of distinct edges, self loops included.
  std::int64_t loops = 0;
  std::int64_t arcs = 0;  ///< As stored: an undirected edge is two.
  std::int64_t ghosts = 0;
  std::int64_t bytes = 0;  ///< The device memory that the graph takes.
  /// The geometric mean of the positive weights, which outliers hardly move.
  double typical_weight = 1;
  /// A hash of the input's edges and weights that ignores their order.
  std::uint64_t fingerprint = 0;
};

struct Graph {
  const Part& part;
  Vertices vertices;
  Matrix forward;
  std::optional<Matrix> backward;  ///< The transpose, if it was asked for and differs.
  Counts counts;
  bool weighted;
  bool undirected;          ///< Whether the input is undirected.
  double ordering_seconds;  ///< The part of the build time spent numbering the vertices.

  /// Throws on all parts unless each has `bytes_each` bytes free for every vertex and ghost.
  void require_state(std::size_t bytes_each) const;
};

/// What an algorithm asks of a graph's construction.
struct Needs {
  bool pull = true;         ///< Build Matrix::in.
  bool push = false;        ///< Build Matrix::out.
  bool backward = false;    ///< Build Graph::backward.
  bool symmetric = false;   ///< Directions are ignored.
  bool add_weights = true;  ///< Repeated edges add their weights, or else keep the least.
  /// With `symmetric`: an arc of a directed graph weighs 0 if only its reverse is an edge.
  bool origins = false;
  /// With `symmetric`: as `origins`, but an arc weighs 2 if edges lead both ways. If the input has
  /// weights, an arc has the sum of both directions' instead.
  bool mutual = false;
};

/// A part's share of the input, on its device. EdgeList describes the members.
struct Edges {
  Buffer<Id> sources;
  Buffer<Id> targets;
  Buffer<double> weights;
  Buffer<Id> listed;
  Id first_declared = 0;
  Id declared = 0;
  bool weighted = false;
  bool undirected = false;
};

// These are collective, and refuse a graph that is too large before they allocate it.

/// Checks that this part has memory for about this many edges and vertices.
void require_room(const Part& part, double edges, double vertices, bool weighted);

/// The list's ids must be numbers, not indices of labels.
Edges upload(const Part& part, EdgeList list);

Graph build(const Part& part, Edges edges, const Needs& needs);

}  // namespace qapx::graph
