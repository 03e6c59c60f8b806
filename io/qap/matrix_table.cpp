#include "qapx/io/qap/matrix_table.hpp"

#include <algorithm>
#include <array>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

/// The first row below any title, and below a lone number that counts the rows, as in QAPLIB.
std::size_t matrix_start(const Table& table) {
  const std::size_t start = table.start();
  const Row top = table.row(start);
  const std::size_t below = table.size() - start - 1;
  return below > 0 && top.width() == 1 && top[0] == std::to_string(below) ? start + 1 : start;
}

void require_within_limit(const Table& table, const MatrixLayout& layout) {
  if (layout.rows == 0 || layout.columns == 0) {
    throw InputError("{}: the table has labels but no values", table.name());
  }
  if (layout.rows > qap::kMaxSize || layout.columns > qap::kMaxSize) {
    throw InputError("{}: {} rows of {} values are beyond the limit of {} x {}", table.name(),
                     layout.rows, layout.columns, qap::kMaxSize, qap::kMaxSize);
  }
}

/// For each row's label, the column that has it.
std::vector<int> match_columns(const Table& table, const LabelledMatrix& matrix,
                               std::size_t first_row) {
  std::vector<int> order;
  for (const std::string& label : matrix.row_labels) {
    const auto found = std::ranges::find(matrix.column_labels, label);
    if (found == matrix.column_labels.end()) {
      const auto spare = std::ranges::find_if(matrix.column_labels, [&](const std::string& other) {
        return std::ranges::count(matrix.row_labels, other) == 0;
      });
      throw table.error(table.row(first_row + order.size()),
                        fmt::format("mismatched labels: row {} has no column, and column {} has no "
                                    "row. If these are not labels, write numbers in their cells",
                                    excerpt(label), excerpt(*spare)));
    }
    order.push_back(static_cast<int>(found - matrix.column_labels.begin()));
  }
  return order;
}

template <class T>
void reorder_columns(Matrix<T>& matrix, const std::vector<int>& order) {
  for (int i = 0; i < matrix.rows(); ++i) {
    const std::vector<T> row(matrix.row(i).begin(), matrix.row(i).end());
    for (int j = 0; j < matrix.columns(); ++j) matrix(i, j) = row[order[j]];
  }
}

}  // namespace

bool is_word(const Table& table, std::string_view cell) {
  constexpr auto kStandIns =
      std::to_array<std::string_view>({"", "_", "nan", "_nan", "inf", "_inf", "+inf", "infinity",
                                       "_infinity", "na", "n/a", "#n/a"});
  return !table.is_number(cell) && std::ranges::count(kStandIns, fold_name(cell)) == 0;
}

bool is_word_column(const Table& table, std::size_t first, int column) {
  constexpr std::size_t kSampleRows = 16;
  const std::size_t end = std::min(table.size(), first + kSampleRows);
  std::size_t words = 0;
  for (std::size_t k = first; k < end; ++k) words += is_word(table, table.row(k)[column]) ? 1 : 0;
  return 2 * words > end - first;
}

void require_width(const Table& table, const Row& row, int least, int width) {
  if (row.width() >= least && row.width() <= width) return;
  throw table.error(row,
                    fmt::format("ragged row: {} cells where the table has {}{}", row.width(), width,
                                row.width() < width ? "; write 0 for an empty value" : ""));
}

MatrixLayout matrix_layout(const Table& table) {
  MatrixLayout layout;
  layout.first_row = matrix_start(table);
  const Row top = table.row(layout.first_row);
  const std::size_t next = layout.first_row + 1;
  const Row second = next < table.size() ? table.row(next) : Row();
  const auto words = std::count_if(top.cells.begin() + 1, top.cells.end(),
                                   [&](const std::string& cell) { return is_word(table, cell); });
  const bool words_below = is_word_column(table, next, 0);
  // Labels that are numbers show by the corner cell, which is then empty or a word.
  const bool has_corner = top[0].empty() || (is_word(table, top[0]) && words == 0 && !words_below &&
                                             second.width() > 1);
  const bool has_header =
      has_corner || (is_word(table, top[0]) && words > 0) || 2 * words > top.width();

  if (has_header) {
    layout.header = top;
    layout.first_row = next;
    layout.labels_repeat = std::count(top.cells.begin(), top.cells.end(), second[0]) > 0;
    layout.has_row_labels = has_corner || words_below || layout.labels_repeat;
    // R writes no corner cell, so that the header starts with a row's label.
    const bool lacks_corner = !has_corner && second.width() == top.width() + 1;
    layout.header_corner = layout.has_row_labels && !lacks_corner ? 1 : 0;
    layout.columns = top.width() - layout.header_corner;
  } else {
    layout.has_row_labels = is_word_column(table, layout.first_row, 0);
    layout.columns = top.width() - (layout.has_row_labels ? 1 : 0);
  }
  layout.rows = table.size() - layout.first_row;
  return layout;
}

bool detail::is_labelled_matrix(const Table& table, const MatrixLayout& layout) {
  return layout.labels_repeat && !is_word_column(table, layout.first_row, 1);
}

std::string_view detail::label_in(const Table& table, const Row& row, int column) {
  const std::string_view label = unguarded(row[column]);
  if (label.empty()) throw table.error(row, column, "a label is missing");
  // A row of sums looks like one more point, and with a column of sums a matrix stays square.
  if (row.index + 1 == table.size() &&
      row.column({"total", "totals", "grand_total", "sum"}) == column) {
    throw table.error(row, fmt::format("remove the row {} and any column of sums", excerpt(label)));
  }
  return label;
}

void append_label(const Table& table, const Row& row, int column,
                  std::vector<std::string>& labels) {
  const std::string_view label = detail::label_in(table, row, column);
  if (std::ranges::find(labels, label) != labels.end()) {
    throw table.error(row, column, fmt::format("duplicate label {}", excerpt(label)));
  }
  labels.emplace_back(label);
}

LabelledMatrix read_matrix(const Table& table) {
  const MatrixLayout layout = matrix_layout(table);
  require_within_limit(table, layout);
  const int margin = layout.has_row_labels ? 1 : 0;
  LabelledMatrix matrix{zeros(static_cast<int>(layout.rows), layout.columns), {}, {}};
  for (int j = 0; layout.header && j < layout.columns; ++j) {
    append_label(table, *layout.header, layout.header_corner + j, matrix.column_labels);
  }
  for (int i = 0; i < qap::rows(matrix.values); ++i) {
    const Row row = table.row(layout.first_row + i);
    require_width(table, row, margin + layout.columns, margin + layout.columns);
    if (layout.has_row_labels) append_label(table, row, 0, matrix.row_labels);
    for (int j = 0; j < layout.columns; ++j) {
      set_entry(matrix.values, i, j, table.number(row, margin + j));
    }
  }
  return matrix;
}

SquareMatrix read_square_matrix(const Table& table, std::string_view hint) {
  LabelledMatrix matrix = read_matrix(table);
  const MatrixLayout layout = matrix_layout(table);
  if (!layout.is_square()) {
    const bool may_be_labels = !layout.header && (layout.rows == std::size_t(layout.columns) + 1 ||
                                                  layout.rows + 1 == std::size_t(layout.columns));
    throw InputError("{}: {} rows of {} values are not a square matrix; {}{}", table.name(),
                     layout.rows, layout.columns, hint,
                     may_be_labels ? "; labels that are numbers must stand both above and beside "
                                     "the values, with an empty corner cell"
                                   : "");
  }
  if (matrix.row_labels.empty()) return {std::move(matrix.values), std::move(matrix.column_labels)};
  if (!matrix.column_labels.empty() && matrix.column_labels != matrix.row_labels) {
    const std::vector<int> order = match_columns(table, matrix, layout.first_row);
    std::visit([&](auto& values) { reorder_columns(values, order); }, matrix.values);
  }
  return {std::move(matrix.values), std::move(matrix.row_labels)};
}

}  // namespace qapx::io
