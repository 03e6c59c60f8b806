#include "qapx/core/graph/kernels/open_rows.hpp"

#include <algorithm>

#include "qapx/core/graph/detail/team_sums.hpp"

namespace qapx::graph {
namespace {

constexpr Offset kNowhere = ~Offset{0};

QAPX_INLINE Offset room_for(Offset length) { return length + length / 8; }

/// The rows, for writing.
struct Pool {
  Offset* offsets;
  Offset* ends;
  Offset* limits;
  Index* columns;
  double* weights;

  Pool(const Csr& csr, const Buffer<Offset>& row_limits)
      : offsets(csr.offsets.data()),
        ends(csr.ends.value().data()),
        limits(row_limits.data()),
        columns(csr.columns.data()),
        weights(csr.wide_weights.data()) {}

  QAPX_INLINE void put(Offset at, Index column, double weight) const {
    columns[at] = column;
    if (weights != nullptr) weights[at] = weight;
  }
};

template <class Team>
QAPX_INLINE Offset search(Team& team, const Rows& rows, Cell cell) {
  const Offset end = rows.ends[cell.row];
  Offset found = kNowhere;
  for (Offset first = rows.offsets[cell.row] + team.rank(); first < end && found == kNowhere;
       first += detail::kLoadsAtOnce * team.size()) {
    QAPX_UNROLL
    for (int k = 0; k < detail::kLoadsAtOnce; ++k) {
      const Offset at = least(first + k * team.size(), end - 1);
      if (rows.columns[at] == cell.column) found = at;
    }
  }
  return team.min(found);
}

struct OldRows {
  Rows rows;
  std::size_t count;
  Regrowth growth;

  [[nodiscard]] QAPX_INLINE std::size_t index_of(std::size_t row) const {
    if (row >= growth.room) return row - growth.room + growth.old_room;
    return row < growth.old_room ? row : count;
  }

  [[nodiscard]] QAPX_INLINE Offset length(std::size_t row) const {
    return index_of(row) < count ? rows.length(index_of(row)) : 0;
  }
};

struct CopyRow {
  OldRows old;
  Pool pool;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int row, std::byte*) const {
    const Offset length = old.length(row);
    for (Offset i = team.rank(); i < length; i += team.size()) {
      const Offset arc = old.rows.offsets[old.index_of(row)] + i;
      const Index column = old.rows.columns[arc];
      const Index shift = column < old.growth.old_room ? 0 : old.growth.room - old.growth.old_room;
      pool.put(pool.offsets[row] + i, column + shift, old.rows.weight(arc));
    }
  }
};

struct Find {
  Rows rows;
  const Cell* cells;
  double* weights;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte*) const {
    const Offset at = search(team, rows, cells[index]);
    if (team.leads()) weights[index] = at == kNowhere ? kAbsent : rows.weight(at);
  }
};

struct SumRow {
  Rows rows;
  const Index* wanted;
  double* sums;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const Index row = wanted[index];
    double sum = team.leads() ? rows.length(row) : 0;
    if (rows.has_weights()) {
      sum = detail::share_of_sum(team, rows.wide_weights + rows.offsets[row], rows.length(row));
    }
    detail::store_sums<1>(team, scratch, &sum, sums + index, 0);
  }
};

/// The edits of one row.
struct Group {
  Index row;
  Index fresh;
  std::size_t first;
  std::size_t end;
  Offset new_room = 0;   ///< The row's new capacity if it must move, and else 0.
  Offset new_start = 0;  ///< Where it moves to.
};

struct EditRow {
  Rows rows;
  Pool pool;
  const Group* groups;
  const RowEdit* edits;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte*) const {
    const Group group = groups[index];
    const Index row = group.row;
    if (group.new_room > 0) {
      const Offset length = rows.length(row);
      for (Offset i = team.rank(), from = rows.offsets[row]; i < length; i += team.size()) {
        pool.put(group.new_start + i, rows.columns[from + i], rows.weight(from + i));
      }
      team.once([&] {
        pool.offsets[row] = group.new_start;
        pool.ends[row] = group.new_start + length;
        pool.limits[row] = group.new_start + group.new_room;
      });
    }
    for (std::size_t e = group.first; e < group.end; ++e) {
      const RowEdit edit = edits[e];
      const Offset at = edit.fresh ? 0 : search(team, rows, edit.cell);
      team.once([&] {
        if (edit.weight != kAbsent) {
          pool.put(edit.fresh ? pool.ends[row]++ : at, edit.cell.column, edit.weight);
        } else {
          const Offset last = --pool.ends[row];
          pool.put(at, rows.columns[last], rows.weight(last));
        }
      });
    }
  }
};

template <class Kernel>
void launch(const Device& device, const char* label, std::size_t teams, const Kernel& kernel) {
  launch_teams<kTeamSize, 1>(device, label, static_cast<int>(teams), detail::team_shape<double>(),
                             kernel);
}

/// Finds a place from `used` on for each group's row that has too little room, and returns the end
/// of those places.
Offset find_room(const Device& device, const Pool& pool, const Buffer<Group>& groups, Offset used) {
  const Buffer<Offset> total(device, "qapx::graph::used", std::vector{used});
  Offset* const taken = total.data();
  Group* const group = groups.data();
  for_each(
      device, "qapx::graph::find_room", groups.size(), KOKKOS_LAMBDA(std::size_t g) {
        const Index row = group[g].row;
        const Offset end = pool.ends[row] + group[g].fresh;
        group[g].new_room = end > pool.limits[row] ? 2 * (end - pool.offsets[row]) : 0;
        if (group[g].new_room > 0) group[g].new_start = atomic::add(taken, group[g].new_room);
      });
  return total.read()[0];
}

}  // namespace

OpenRows::OpenRows(const Device& device, const Csr& closed, Regrowth growth, bool weighted)
    : device_(device),
      csr_(closed),
      limits_(device),
      rows_(closed.offsets.size() - 1),
      weighted_(weighted) {
  regrow(growth);
}

void OpenRows::regrow(Regrowth growth, Offset spare) {
  const OldRows old{csr_.rows(), rows_, growth};
  const auto room = KOKKOS_LAMBDA(std::size_t row) { return room_for(old.length(row)); };
  used_ = sum_of<Offset>(device_, "qapx::graph::count", growth.rows, room);
  const Offset size = used_ + spare + used_ / 8 + 1024;
  const Csr fresh{{device_, "qapx::graph::offsets", growth.rows},
                  {device_, "qapx::graph::columns", size},
                  Buffer<float>(device_),
                  {device_, "qapx::graph::weights", weighted_ ? size : 0},
                  Buffer<Offset>(device_, "qapx::graph::ends", growth.rows)};
  limits_ = Buffer<Offset>(device_, "qapx::graph::limits", growth.rows);
  const Pool pool(fresh, limits_);
  exclusive_scan(
      device_, "qapx::graph::place_rows", growth.rows, room,
      KOKKOS_LAMBDA(std::size_t row, Offset start) {
        pool.offsets[row] = start;
        pool.ends[row] = start + old.length(row);
        pool.limits[row] = start + room_for(old.length(row));
      });
  launch(device_, "qapx::graph::copy_rows", growth.rows, CopyRow{old, pool});
  device_.fence();  // The copy must finish before the old rows are freed.
  csr_ = fresh;
  rows_ = growth.rows;
}

std::vector<double> OpenRows::find(const std::vector<Cell>& cells) const {
  const Buffer<Cell> wanted(device_, "qapx::graph::cells", cells);
  const Buffer<double> weights(device_, "qapx::graph::found", cells.size());
  launch(device_, "qapx::graph::find_arcs", cells.size(),
         Find{csr_.rows(), wanted.data(), weights.data()});
  return weights.read();
}

std::vector<double> OpenRows::sum_weights(const std::vector<Index>& rows) const {
  const Buffer<Index> wanted(device_, "qapx::graph::rows", rows);
  const Buffer<double> sums(device_, "qapx::graph::sums", rows.size());
  launch(device_, "qapx::graph::sum_rows", rows.size(),
         SumRow{csr_.rows(), wanted.data(), sums.data()});
  return sums.read();
}

void OpenRows::edit(std::vector<RowEdit> edits) {
  if (edits.empty()) return;
  // Within a row, the edits that search it come before those that append to it.
  std::ranges::sort(edits, {}, [](const RowEdit& e) { return std::pair(e.cell.row, e.fresh); });
  std::vector<Group> groups;
  for (std::size_t e = 0; e < edits.size(); ++e) {
    const Index row = edits[e].cell.row;
    if (groups.empty() || groups.back().row != row) groups.push_back({row, 0, e, e});
    groups.back().end = e + 1;
    groups.back().fresh += edits[e].fresh ? 1 : 0;
  }
  const Buffer<Group> on_device(device_, "qapx::graph::groups", groups);
  const auto room_end = [&] { return find_room(device_, {csr_, limits_}, on_device, used_); };
  Offset end = room_end();
  for (; end > csr_.columns.size(); end = room_end()) regrow({0, 0, rows_}, 2 * (end - used_));
  used_ = end;
  const Buffer<RowEdit> listed(device_, "qapx::graph::edits", edits);
  launch(device_, "qapx::graph::edit_rows", groups.size(),
         EditRow{csr_.rows(), {csr_, limits_}, on_device.data(), listed.data()});
}

std::vector<Offset> OpenRows::closed_offsets(Index first, Index count) const {
  const std::vector<Offset> starts = csr_.offsets.read(first, count);
  const std::vector<Offset> ends = csr_.ends.value().read(first, count);
  std::vector<Offset> offsets{0};
  for (Index row = 0; row < count; ++row)
    offsets.push_back(offsets.back() + ends[row] - starts[row]);
  return offsets;
}

void scatter(const Device& device, const std::vector<Entry>& entries, const Buffer<double>& array) {
  const Buffer<Entry> listed(device, "qapx::graph::entries", entries);
  const Entry* const entry = listed.data();
  double* const value = array.data();
  for_each(
      device, "qapx::graph::scatter", entries.size(),
      KOKKOS_LAMBDA(std::size_t i) { value[entry[i].index] = entry[i].value; });
  device.fence();
}

}  // namespace qapx::graph
