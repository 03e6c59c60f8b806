#include "qapx/io/qap/coordinate_table.hpp"

#include <algorithm>
#include <unordered_set>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/attributes.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

const ColumnNames kLabel{"location", "label", "name", "site"};
const ColumnNames kNumber{"id", "index", "node"};
const ColumnNames kDegrees{"lat", "latitude", "lon", "lng", "longitude"};

using detail::PointColumns;

PointColumns columns_by_name(const Table& table, const Row& header) {
  PointColumns columns{header, header.index + 1, header.width(), header.column(kLabel), {}};
  for (const std::string_view axis : {"x", "y", "z"}) {
    if (const auto column = header.column({axis})) columns.axes.push_back(*column);
  }
  if (!columns.label) columns.label = header.column(kNumber);
  for (int k = 0; !columns.label && k < header.width(); ++k) {
    const bool is_taken =
        std::ranges::count(columns.axes, k) > 0 || header.column(detail::kCapacity) == k;
    if (!is_taken && (k == 0 || is_word_column(table, columns.first_row, k))) columns.label = k;
  }
  return columns;
}

PointColumns columns_by_position(const Table& table, const Row& top) {
  const bool is_header = is_word(table, top.cells.back());
  PointColumns columns{
      std::nullopt, top.index + (is_header ? 1 : 0), top.width(), std::nullopt, {}};
  if (is_word_column(table, columns.first_row, 0)) columns.label = 0;
  for (int k = columns.label ? 1 : 0; k < top.width(); ++k) columns.axes.push_back(k);
  // Three numbers may be x, y and z, or an id, x and y.
  if (is_header || columns.axes.empty() || columns.axes.size() > (columns.label ? 3U : 2U)) {
    throw table.error(top, "name the columns of these coordinates in a header: label, x, y and z");
  }
  return columns;
}

}  // namespace

PointColumns detail::point_columns(const Table& table) {
  const Row top = table.row(table.start());
  const bool is_header = is_word(table, top.cells.back());
  if (is_header && top.column({"x"})) return columns_by_name(table, top);
  if (is_header && top.column(kDegrees)) {
    throw table.error(top, "degrees give no true distances; project them to columns x and y");
  }
  return columns_by_position(table, top);
}

bool is_marked_as_coordinates(const Table& table) {
  const Row top = table.row(table.start());
  if (top.column(kDegrees)) return true;
  if (!top.column({"x"}) || !top.column({"y"})) return false;
  const MatrixLayout layout = matrix_layout(table);
  if (layout.is_square() && !layout.has_row_labels && !top.column(kLabel) && !top.column(kNumber) &&
      !top.column(detail::kCapacity)) {
    throw table.error(top,
                      "this may be a matrix or coordinates; give coordinates as --coordinates, or "
                      "label the rows of a matrix too");
  }
  return true;
}

bool detail::is_point_list(const Table& table) {
  return !matrix_layout(table).labels_repeat && is_marked_as_coordinates(table);
}

LabelledMatrix detail::list_points(const Table& table, int most) {
  const PointColumns columns = point_columns(table);
  const std::size_t count = table.size() - columns.first_row;
  if (count == 0 || count > static_cast<std::size_t>(most)) {
    throw InputError("{}: {} points; give from 1 to the limit of {}", table.name(), count, most);
  }
  qap::Values points = zeros(static_cast<int>(count), static_cast<int>(columns.axes.size()));
  std::vector<std::string> labels;
  labels.reserve(columns.label ? count : 0);  // So that the views below stay valid.
  std::unordered_set<std::string_view> seen;
  for (int i = 0; i < qap::rows(points); ++i) {
    const Row row = table.row(columns.first_row + i);
    require_width(table, row, 0, columns.width);
    if (columns.label &&
        !seen.insert(labels.emplace_back(label_in(table, row, *columns.label))).second) {
      throw table.error(row, *columns.label,
                        fmt::format("duplicate label {}", excerpt(labels.back())));
    }
    for (int k = 0; k < qap::columns(points); ++k) {
      set_entry(points, i, k, table.number(row, columns.axes[k]));
    }
  }
  return {std::move(points), std::move(labels), {}};
}

SquareMatrix read_coordinates(const Table& table, qap::Metric metric) {
  LabelledMatrix points = detail::list_points(table, qap::kMaxSize);
  return {qap::distances(points.values, metric), std::move(points.row_labels)};
}

}  // namespace qapx::io
