// Functions that visit, filter and copy rows.
#pragma once

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/row_group.hpp"

namespace qapx::graph::detail {

/// Those of the first `count` rows that have arcs.
RowList filled_rows(const Device& device, const Adjacency& arcs, Index count);

/// Allocates rows with these offsets. Each counts as full unless Csr::ends is set.
Csr allocate_rows(const Device& device, const Buffer<Offset>& offsets, bool weighted);

/// Queues body(row, k, arc) for the k-th arc of each of the first `count` rows.
template <class Body>
static void for_arcs(const Device& device, const char* label, const Adjacency& arcs, Index count,
                     const Body& body) {
  for_rows(
      label, filled_rows(device, arcs, count), arcs, KOKKOS_LAMBDA(RowGroup & group) {
        for (Index k = group.lane(); k < group.length(); k += group.lanes()) {
          body(group.row(), k, group.arc(k));
        }
      });
}

/// Copies the first `count` rows, in no order within a row. A row that is not wanted(row) becomes
/// empty. An arc's column becomes map(row, column, arc), and the arc is left out if that is
/// kNoIndex.
template <class Wanted, class Map>
static Csr filter_rows(const Device& device, const Adjacency& arcs, Index count,
                       const Wanted& wanted, const Map& map) {
  struct Kept {
    Index column;
    double weight;
  };
  const auto room = KOKKOS_LAMBDA(std::size_t row) { return wanted(row) ? arcs.length(row) : 0; };
  Csr kept = allocate_rows(device, offsets_of(device, count, room), arcs.rows.has_weights());
  const Offset* const offset = kept.offsets.data();
  kept.ends = tabulate<Offset>(
      device, "qapx::graph::ends", count, KOKKOS_LAMBDA(std::size_t row) { return offset[row]; });
  Offset* const end = kept.ends->data();
  Index* const columns = kept.columns.data();
  double* const weights = kept.wide_weights.data();

  const RowList rows(device, count);
  rows.add(
      arcs, count,
      KOKKOS_LAMBDA(Index row) { return end[row] < offset[row + 1] ? row : kNoIndex; });
  for_rows(
      "qapx::graph::filter_rows", rows, arcs, KOKKOS_LAMBDA(RowGroup & group) {
        const Index row = group.row();
        const auto fetch = [&](Index column, Offset arc) {
          return Kept{map(row, column, arc), weights != nullptr ? group.arcs().weight(arc) : 1};
        };
        const Index length = group.number([&](const auto& next) {
          group.each(fetch, [&](const Kept& arc) {
            if (arc.column == kNoIndex) return;
            const Offset at = offset[row] + next();
            columns[at] = arc.column;
            if (weights != nullptr) weights[at] = arc.weight;
          });
        });
        if (group.leads()) end[row] += length;
      });
  return kept;
}

}  // namespace qapx::graph::detail
