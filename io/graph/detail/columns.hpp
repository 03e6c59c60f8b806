// The names that people give to the columns of a graph's tables.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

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
inline const ColumnNames kNoWeight{"timestamp", "unixts", "date", "year", "id", "key", "edge_id"};
inline const ColumnNames kVertex{"id", "vertex", "vertices", "node", "nodes", "nodeid"};
inline const ColumnNames kTime{"time", "timestamp", "unixts", "unix_time", "date", "t", "ts"};

/// The first column with one of `names`, alone or as in "FromNodeId".
inline std::optional<int> named_column(const Row& row, ColumnNames names) {
  for (const std::string_view suffix : {"", "_id", "id", "_node", "node", "_node_id", "nodeid"}) {
    for (int k = 0; k < row.width(); ++k) {
      std::string name = fold_name(row[k]);
      name.erase(0, name.find_first_not_of("#:_"));
      if (!name.ends_with(suffix)) continue;
      name.resize(name.size() - suffix.size());
      if (std::ranges::count(names, name) > 0) return k;
    }
  }
  return std::nullopt;
}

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

}  // namespace qapx::io::detail
