// The names that people give to the columns of a graph's tables.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "qapx/io/text/table.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

inline const ColumnNames kFrom{"from",     "source",     "src",   "origin",
                               "start_id", "start_node", "sender"};
inline const ColumnNames kTo{"to",     "target",   "dst",      "dest",     "destination",
                             "end_id", "end_node", "receiver", "recipient"};
// These could be ids too, so they alone do not make a row a header.
inline const ColumnNames kFirst{"u", "node1", "node_1", "node_a", "id1", "id_1", "vertex1"};
inline const ColumnNames kSecond{"v", "node2", "node_2", "node_b", "id2", "id_2", "vertex2"};
inline const ColumnNames kWeight{"weight", "weights",  "edge_weight", "cost",
                                 "length", "distance", "dist"};
inline const ColumnNames kNoWeight{"timestamp", "unixts",   "date",      "year",  "id",
                                   "key",       "datetime", "unix_time", "index", "unnamed:_0"};
inline const ColumnNames kVertex{"id", "vertex", "vertices", "node", "nodes", "nodeid"};
inline const ColumnNames kTime{"time", "timestamp", "unixts", "unix_time", "date", "t", "ts"};

using EndNames = std::pair<std::string, std::string>;

/// `fold_name`, without the marks that some headers put first.
std::string plain_name(std::string_view name);

/// The first column with one of `names`, alone or as in "FromNodeId".
inline std::optional<int> named_column(const Row& row, ColumnNames names) {
  for (const std::string_view suffix : {"", "_id", "id", "_node", "node", "_node_id", "nodeid"}) {
    for (int k = 0; k < row.width(); ++k) {
      std::string name = plain_name(row[k]);
      if (!name.ends_with(suffix)) continue;
      name.resize(name.size() - suffix.size());
      if (std::ranges::count(names, name) > 0) return k;
    }
  }
  return std::nullopt;
}

/// All such columns.
std::vector<int> named_columns(const Row& row, ColumnNames names);

/// Whether the row can only be a header.
inline bool names_ends(const Row& row) {
  return named_column(row, kFrom) && named_column(row, kTo);
}

/// The columns that `header` names as source and target.
inline std::optional<std::pair<int, int>> end_columns(const Row& header) {
  for (const auto& [sources, targets] : {std::pair(kFrom, kTo), std::pair(kFirst, kSecond)}) {
    const std::optional<int> from = named_column(header, sources);
    const std::optional<int> to = named_column(header, targets);
    if (from && to) return std::pair(*from, *to);
  }
  return std::nullopt;
}

/// Such as "weight" or "Length (km)".
bool is_weight_name(std::string_view name);

/// Whether a column of this name has numbers that are no weights, such as ids and dates.
bool is_bookkeeping(std::string_view name);

/// The column that the user means by a name, or by a number from 1 to `width`.
std::optional<int> given_column(const Row& header, int width, std::string_view choice);

// These throw BadLine at `place` if they cannot tell which column is meant.

int require_column(const Row& header, int width, std::string_view choice, std::string_view flag,
                   const char* place);
std::pair<int, int> given_ends(const Row& header, int width, const EndNames& ends,
                               const char* place);

/// The columns that `header` names as source and target, if it does.
std::optional<std::pair<int, int>> only_ends(const Row& header, const char* place);

/// Throws if the names in `header`, though unknown, speak against the `guess` of the ends.
void confirm_ends(const Row& header, std::pair<int, int> guess, const char* place);

/// The column with a weight's name, or else the only one of the `numeric` columns that may hold
/// weights. If the first such name is just "weight", it wins over the later ones.
std::optional<int> only_weight(std::span<const std::string> names, std::vector<int> numeric,
                               std::string_view flag, const char* place);

}  // namespace qapx::io::detail
