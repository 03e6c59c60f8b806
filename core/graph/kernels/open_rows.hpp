// Compressed rows that are edited in place. Each has room to grow; one that outgrows it moves to
// the end of the pool, and a full pool is laid out afresh.
#pragma once

#include <span>
#include <vector>

#include "qapx/core/graph/changes.hpp"

namespace qapx::graph {

struct Cell {
  Index row;
  Index column;
};

struct RowEdit {
  Cell cell;
  bool fresh;     ///< The arc is not there yet.
  double weight;  ///< kAbsent erases it.
};

/// A new layout, in which rows and columns from `old_room` on move up to start at `room`.
struct Regrowth {
  Index old_room;
  Index room;
  std::size_t rows;
};

class OpenRows {
 public:
  /// With `weighted`, arcs without a weight get 1.
  OpenRows(const Device& device, const Csr& closed, Regrowth growth, bool weighted);

  [[nodiscard]] const Csr& csr() const { return csr_; }

  void regrow(Regrowth growth, Offset spare = 0);

  /// The weight of each arc, or kAbsent.
  [[nodiscard]] std::vector<double> find(const std::vector<Cell>& cells) const;

  [[nodiscard]] std::vector<double> sum_weights(const std::vector<Index>& rows) const;

  /// Queues the edits. No cell may come twice.
  void edit(std::vector<RowEdit> edits);

  /// The offsets that the `count` rows from `first` on would have with no gaps between them.
  [[nodiscard]] std::vector<Offset> closed_offsets(Index first, Index count) const;

 private:
  Device device_;
  Csr csr_;
  Buffer<Offset> limits_;  ///< Where each row's room ends.
  std::size_t rows_;
  Offset used_ = 0;  ///< How much of the pool is allocated to rows.
  bool weighted_;
};

struct Entry {
  Index index;
  double value;
};

void scatter(const Device& device, const std::vector<Entry>& entries, const Buffer<double>& array);

}  // namespace qapx::graph
