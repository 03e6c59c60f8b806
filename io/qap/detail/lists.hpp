// Readers of the tables that list edges or points. Their memory is proportional to the rows.
#pragma once

#include <optional>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"
#include "qapx/io/qap/names.hpp"

namespace qapx::io::detail {

struct ListedEdges {
  struct Edge {
    int from;
    int to;
    Number flow;
  };

  /// The labels that `read_edges` would give. There are none if the facilities are positions from
  /// 1.
  [[nodiscard]] std::vector<std::string> labels() const;
  [[nodiscard]] qap::SparseMatrix matrix() const;

  std::size_t first_row = 0;
  std::vector<Edge> edges;  ///< One for each row from `first_row` on.
  int facilities = 0;
  std::optional<int> base;         ///< 0 or 1, if the facilities are positions.
  std::vector<std::string> names;  ///< The facilities' names, if they are not positions.
};

/// What the third column of a list holds.
struct Amounts {
  /// If so, a column such as "distance" is preferred to one such as "flow".
  bool are_lengths = false;
  /// The flag with which the user chooses the column.
  std::string_view flag = are_lengths ? "--distance-weight" : "--flow-weight";
  Warn note{};  ///< Is told of columns that are chosen by position, if none is left out.
};

/// `read_edges`, for at most `most` facilities.
ListedEdges list_edges(const Table& table, int locations, int most, const Warn& warn,
                       const Amounts& amounts = {});

inline constexpr std::string_view kEdgeListHint =
    "give an edge list as --edges, or under a header from, to, flow";

/// Whether its rows have the labels of its columns, and numbers beside them.
bool is_labelled_matrix(const Table& table, const MatrixLayout& layout);

/// Whether a table that may also be a matrix lists points.
bool is_point_list(const Table& table);

/// Whether a table that may also be a matrix is an edge list. If only its shape says so, `warn` is
/// told, with the `hint`.
bool is_edge_list(const Table& table, std::string_view hint, const Warn& warn);

/// The label in a cell. Throws if it is empty, or that of a final total.
std::string_view label_in(const Table& table, const Row& row, int column);

/// The facility or location that a cell names. Throws if there is none.
inline int find_name(const Table& table, const Row& row, int column, const Names& names) {
  if (const auto index = names.find(table.label(row, column))) return *index;
  throw table.error(row, column, names.why_unknown(row[column]));
}

struct PointColumns {
  std::optional<Row> header;
  std::size_t first_row = 0;
  int width = 0;
  std::optional<int> label;
  std::vector<int> axes;
};

PointColumns point_columns(const Table& table);

/// At most `most` points, a row for each.
LabelledMatrix list_points(const Table& table, int most);

}  // namespace qapx::io::detail
