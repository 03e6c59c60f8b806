// What ghosts and their owners exchange beyond single values. All of it is collective.
#pragma once

#include "qapx/core/graph/detail/adjacency.hpp"

namespace qapx::graph::detail {

/// The local index of each ghost of `matrix`, as they arrive.
Buffer<Index> ghost_slots(const Graph& graph, const Matrix& matrix);

/// The id of each own vertex and ghost, by local index.
Buffer<Id> slot_ids(const Graph& graph);

/// Adds what each ghost has in `sums` to its owner's.
void add_to_owners(const Graph& graph, const Buffer<double>& sums);

/// The same for `ghost_sums` that are kept apart from `sums`, in the order in which ghosts arrive.
void add_to_owners(const Part& part, const Halo& halo, const Buffer<double>& ghost_sums,
                   const Buffer<double>& sums);

/// Fetches the rows of a part's ghosts from their owners. These can be far larger than the part's
/// own rows, so they come in several batches, called shares.
class GhostRows {
 public:
  /// `rows` has one for each own vertex, and `ids` is slot_ids(graph).
  GhostRows(const Graph& graph, const Rows& rows, const Buffer<Id>& ids, bool weighted);

  /// The same on all parts.
  [[nodiscard]] int shares() const { return shares_; }

  /// A row for each local index, which is empty unless it is a ghost's in this share. A vertex that
  /// is not known here has the column Matrix::slots.
  [[nodiscard]] Csr fetch(int share) const;

 private:
  const Graph& graph_;
  Rows rows_;
  Buffer<Id> ids_;
  bool weighted_;
  Buffer<Index> slots_;
  Buffer<Index> lengths_;  ///< Of the ghosts' rows, as they arrive.
  int shares_ = 0;
};

}  // namespace qapx::graph::detail
