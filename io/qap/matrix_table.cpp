#include "qapx/io/qap/matrix_table.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/io/text/row_splitter.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

using detail::Filler;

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
      if (detail::look_alike(label, *spare)) {
        throw table.error(
            table.row(first_row + order.size()),
            fmt::format("row {} has no column; {}", excerpt(label), detail::kLookAlikeAdvice));
      }
      throw table.error(
          table.row(first_row + order.size()),
          fmt::format("mismatched labels: row {} has no column, and column {} has no "
                      "row. Give each label a row and a column, or list the pairs under a header "
                      "from, to. If these are not labels, write numbers in their cells",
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

/// Whether `column` is what R's make.names makes of `label`.
bool is_r_name(std::string label, const std::string& column) {
  std::ranges::replace_if(
      label, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '_'; }, '.');
  return column == label || column == 'X' + label;
}

/// Whether the labels are only the numbers that R or pandas gives to rows or columns without names.
bool are_stand_ins(std::vector<std::string> labels) {
  for (std::string& label : labels) {
    if (label.starts_with('V') || label.starts_with('X')) label.erase(0, 1);
  }
  return detail::is_index(labels);
}

/// If the labels of the rows and the columns differ only because R or pandas renamed or numbered
/// one side, keeps the side that the user wrote.
void drop_stand_ins(LabelledMatrix& matrix) {
  std::vector<std::string>& rows = matrix.row_labels;
  std::vector<std::string>& columns = matrix.column_labels;
  if (rows.empty() || columns.empty() || std::ranges::is_permutation(rows, columns)) return;
  const bool shares_some = std::ranges::find_first_of(rows, columns) != rows.end();
  if (std::ranges::equal(rows, columns, is_r_name) || (!shares_some && are_stand_ins(columns))) {
    columns.clear();
    if (rows.front() == "1" && detail::is_index(rows)) rows.clear();
  } else if (!shares_some && detail::is_index(rows)) {
    rows.clear();
  }
}

/// Names a label that only one side has, as the end of a message.
std::string lone_label(const LabelledMatrix& matrix) {
  const bool more_rows = matrix.row_labels.size() > matrix.column_labels.size();
  const std::vector<std::string>& fewer = more_rows ? matrix.column_labels : matrix.row_labels;
  for (const std::string& label : more_rows ? matrix.row_labels : matrix.column_labels) {
    if (!fewer.empty() && std::ranges::count(fewer, label) == 0)
      return fmt::format(", since {} has no {}", excerpt(label), more_rows ? "column" : "row");
  }
  return "";
}

/// Whether the last row and the last column are the sums of the others, whatever they are called.
template <class T>
bool ends_in_totals(const Matrix<T>& matrix) {
  const int last = matrix.rows() - 1;
  for (int i = last; i >= 0; --i) {
    double across = 0;
    double down = 0;
    for (int j = 0; j < last; ++j) {
      across += static_cast<double>(matrix(i, j));
      down += static_cast<double>(matrix(j, i));
    }
    const double off = std::abs(across - static_cast<double>(matrix(i, last))) +
                       std::abs(down - static_cast<double>(matrix(last, i)));
    if (off > 1e-9 * std::abs(across + down)) return false;
  }
  return last > 1 && matrix(last, last) != 0;
}

/// Reads a matrix's cells. Blank and marked cells become zeros and are recorded in `fillers`. If
/// that is null, they are refused.
class CellReader {
 public:
  CellReader(const Table& table, const MatrixLayout& layout, Matrix<Filler>* fillers)
      : table_(table), layout_(layout), fillers_(fillers), splitter_(table.splitter()) {}

  /// Also gives the line of each row.
  LabelledMatrix read(std::vector<std::size_t>& lines) && {
    require_within_limit(table_, layout_);
    matrix_.values = zeros(static_cast<int>(layout_.rows), layout_.columns);
    for (int j = 0; layout_.header && j < layout_.columns; ++j)
      append_label(table_, *layout_.header, layout_.header_corner + j, matrix_.column_labels);
    std::size_t index = layout_.first_row;
    for (int i = 0; i < static_cast<int>(layout_.rows); ++i) {
      const bool is_blank = std::ranges::binary_search(layout_.blank_rows, i);
      lines.push_back(is_blank ? (i > 0 ? lines.back() + 1 : 1) : table_.line(index));
      is_blank ? fill(i, 0) : read_row(i, index++);
    }
    return std::move(matrix_);
  }

 private:
  void read_row(int i, std::size_t index) {
    const int labels = layout_.has_row_labels ? 1 : 0;
    const int first = layout_.margin + labels;
    std::span<const std::string_view> cells = table_.split(index, splitter_);
    while (std::ssize(cells) > first + layout_.columns && trim(cells.back()).empty())
      cells = cells.first(cells.size() - 1);
    const int count = static_cast<int>(cells.size()) - first;
    if (count != layout_.columns && !(layout_.is_triangle && fillers_ != nullptr))
      require_width(table_, table_.row(index), labels + layout_.columns, labels + layout_.columns);
    if (layout_.has_row_labels) {
      const Row label{index, table_.line(index), {std::string(trim(cells[layout_.margin]))}};
      append_label(table_, label, 0, matrix_.row_labels);
    }
    auto* whole = std::get_if<Matrix<std::int64_t>>(&matrix_.values);
    for (int j = 0; j < count; ++j) {
      const std::string_view cell = cells[first + j];
      if (const auto digits = parse_digits(cell); digits && whole != nullptr) {
        (*whole)(i, j) = *digits;
      } else if (const auto number = table_.value(cell)) {
        set_entry(matrix_.values, i, j, *number);
        whole = std::get_if<Matrix<std::int64_t>>(&matrix_.values);
      } else if (!note_filler(i, j, detail::filler_of(cell))) {
        throw table_.error(table_.row(index), first + j - table_.margin(),
                           why_not_a_number(trim(cell)));
      }
    }
    fill(i, count);
  }

  void fill(int i, int from) {
    for (int j = from; j < layout_.columns; ++j) note_filler(i, j, Filler::blank);
  }

  bool note_filler(int i, int j, Filler filler) {
    if (fillers_ == nullptr || filler == Filler::none) return false;
    const bool same_label = layout_.header && layout_.has_row_labels &&
                            matrix_.row_labels[i] == matrix_.column_labels[j];
    if (filler == Filler::mark && i != j && !same_label) return false;
    if (fillers_->empty()) *fillers_ = {static_cast<int>(layout_.rows), layout_.columns};
    (*fillers_)(i, j) = filler;
    return true;
  }

  const Table& table_;
  const MatrixLayout& layout_;
  Matrix<Filler>* fillers_;
  RowSplitter splitter_;
  LabelledMatrix matrix_;
};

}  // namespace

bool is_word(const Table& table, std::string_view cell) {
  constexpr auto kStandIns =
      std::to_array<std::string_view>({"", "_", "nan", "_nan", "inf", "_inf", "+inf", "infinity",
                                       "_infinity", "na", "n/a", "#n/a", "__", "–", "—", "−"});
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

bool detail::is_labelled_matrix(const Table& table, const MatrixLayout& layout) {
  return layout.labels_repeat && !is_word_column(table, layout.first_row, 1);
}

std::string_view detail::label_in(const Table& table, const Row& row, int column) {
  const std::string_view label = unguarded(table.label(row, column));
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
  std::vector<std::size_t> lines;
  return CellReader(table, detail::layout_of_filled_rows(table), nullptr).read(lines);
}

detail::FromToChart detail::read_chart(const Table& table, std::string_view hint) {
  const MatrixLayout layout = matrix_layout(table);
  FromToChart chart;
  LabelledMatrix matrix = CellReader(table, layout, &chart.fillers).read(chart.lines);
  if (!layout.is_square()) {
    const std::string lone = lone_label(matrix);
    const bool may_be_labels = !layout.header && (layout.rows == std::size_t(layout.columns) + 1 ||
                                                  layout.rows + 1 == std::size_t(layout.columns));
    throw InputError("{}: {} rows of {} values are not a square matrix{}; {}{}", table.name(),
                     layout.rows, layout.columns, lone, hint,
                     may_be_labels ? "; labels that are numbers must stand both above and beside "
                                     "the values, with an empty corner cell"
                                   : "");
  }
  drop_stand_ins(matrix);
  if (!matrix.row_labels.empty() && !matrix.column_labels.empty() &&
      matrix.column_labels != matrix.row_labels) {
    const std::vector<int> order = match_columns(table, matrix, layout.first_row);
    std::visit([&](auto& values) { reorder_columns(values, order); }, matrix.values);
    reorder_columns(chart.fillers, order);
  }
  chart.values = std::move(matrix.values);
  chart.labels = std::move(matrix.row_labels.empty() ? matrix.column_labels : matrix.row_labels);
  if (!chart.labels.empty() &&
      std::visit([](const auto& values) { return ends_in_totals(values); }, chart.values))
    throw InputError("{}:{}: remove the row and the column {}, which are sums", table.name(),
                     chart.lines.back(), excerpt(chart.labels.back()));
  const bool blank_corner = !chart.fillers.empty() && chart.fillers(0, 0) != Filler::none;
  chart.is_doubtful = blank_corner && (layout.header ? table.is_number(layout.header->cells.back())
                                                     : !layout.has_row_labels);
  return chart;
}

SquareMatrix read_square_matrix(const Table& table, std::string_view hint) {
  detail::FromToChart chart = detail::read_chart(table, hint);
  for (int i = 0; i < chart.fillers.rows(); ++i) {
    for (int j = 0; j < chart.fillers.columns(); ++j) {
      if (i == j || chart.fillers(i, j) == Filler::none) continue;
      throw InputError("{}:{}: a number is missing; write 0 for an empty value", table.name(),
                       chart.lines[i]);
    }
  }
  return {std::move(chart.values), std::move(chart.labels)};
}

}  // namespace qapx::io
