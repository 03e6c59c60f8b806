// Finds where the labels and the values of a matrix stand in a table. Usually the first rows tell.
// Where blank cells hide the matrix's borders, the layout is chosen that makes it square with an
// empty or zero diagonal.
#include <algorithm>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io {
namespace {

using detail::Filler;
using detail::filler_of;

bool is_name(const Table& table, std::string_view cell) {
  return is_word(table, cell) && filler_of(cell) == Filler::none;
}

int count_names(const Table& table, const Row& row) {
  return static_cast<int>(
      std::ranges::count_if(row.cells, [&](const auto& cell) { return is_name(table, cell); }));
}

bool has_numbers(const Table& table, const Row& row) {
  return std::ranges::any_of(row.cells, [&](const auto& cell) { return table.is_number(cell); });
}

bool may_be_diagonal(const Table& table, std::string_view cell) {
  const std::optional<Number> value = table.value(cell);
  return value ? to_double(*value) == 0 : filler_of(cell) != Filler::none;
}

/// Whether the diagonal's first cells are zeros or fillers.
bool has_clear_diagonal(const Table& table, const MatrixLayout& layout) {
  constexpr int kSample = 16;
  const int before = layout.margin - table.margin() + (layout.has_row_labels ? 1 : 0);
  std::size_t index = layout.first_row;
  for (int i = 0; i < std::min(layout.columns, kSample); ++i) {
    if (std::ranges::binary_search(layout.blank_rows, i)) continue;
    const Row row = table.row(index++);
    if (before + i >= 0 && !may_be_diagonal(table, row[before + i])) return false;
  }
  return true;
}

/// The layout of a `size` x `size` matrix that starts at the row `first`. If the table has too few
/// rows, lines of nothing but separators count as blank rows.
std::optional<MatrixLayout> square_from(const Table& table, std::size_t first, int size,
                                        int margin) {
  const std::span<const std::size_t> all = table.blank_lines();
  const std::span lines(std::ranges::upper_bound(all, first == 0 ? 0 : table.line(first - 1)),
                        all.end());
  const std::ptrdiff_t lacking = size - static_cast<std::ptrdiff_t>(table.size() - first);
  if (size < 2 || size > qap::kMaxSize || lacking < 0 || lacking > std::ssize(lines))
    return std::nullopt;
  MatrixLayout layout{.header = {},
                      .first_row = first,
                      .rows = std::size_t(size),
                      .columns = size,
                      .margin = margin};
  std::size_t filled = first;
  for (const std::size_t line : lines.first(lacking)) {
    while (filled < table.size() && table.line(filled) < line) ++filled;
    layout.blank_rows.push_back(static_cast<int>(filled - first + layout.blank_rows.size()));
  }
  return layout;
}

/// Whether the numbers in the first row and column are labels. They could also be the values of a
/// symmetric chart without labels, whose diagonal is blank.
bool has_numbers_as_labels(const Table& table, const Row& top) {
  constexpr double kLeastLabel = 10;
  if (filler_of(top[0]) == Filler::none || top.cells.size() != table.size() - top.index)
    return false;
  const Row second = table.row(std::min(top.index + 1, table.size() - 1));
  if (table.is_number(second[1])) return true;
  const std::vector<std::string> above(top.cells.begin() + 1, top.cells.end());
  const auto value = [&](const std::string& cell) {
    return to_double(table.value(cell).value_or(0.0));
  };
  for (std::size_t k = 0; k < above.size(); ++k) {
    if (std::ranges::count(above, table.row(second.index + k)[0]) != 1) return false;
  }
  return detail::is_index(above) ||
         (above.size() > 2 && std::ranges::is_sorted(above, {}, value) &&
          value(above[0]) >= kLeastLabel &&
          std::all_of(second.cells.begin() + 1, second.cells.end(),
                      [&](const auto& cell) { return value(cell) < value(above[0]); }));
}

/// The layout of a chart without labels. A blank column and a blank row at its border are taken for
/// a margin, and not for a facility.
std::optional<MatrixLayout> unlabelled_from(const Table& table, const Row& top) {
  if (has_numbers_as_labels(table, top)) return std::nullopt;
  const int written = table.written_width(top.index);
  const Row last = table.row(table.size() - 1);
  const bool has_corners =
      table.is_number(top[0]) && last.width() == top.width() && !last[0].empty();
  if (has_corners && table.size() - top.index == top.cells.size()) return std::nullopt;
  std::optional<MatrixLayout> layout =
      square_from(table, top.index, written - table.margin(), table.margin());
  if (layout && has_clear_diagonal(table, *layout) &&
      (layout->blank_rows.empty() || table.margin() == 0))
    return layout;
  return square_from(table, top.index, written, 0);
}

/// A chart that has labels on one side at most, and may so have wholly blank rows and edges.
std::optional<MatrixLayout> bare_chart(const Table& table) {
  for (std::size_t k = 0; k + 1 < std::min(table.size(), kMostTitleRows); ++k) {
    const Row top = table.row(k);
    const Row second = table.row(k + 1);
    const int names = count_names(table, top);
    const int written = table.written_width(k + 1) - table.margin();
    // Without its index, pandas writes the numbers of the columns.
    const bool is_header =
        names == top.width() || (detail::is_index(top.cells) && second[0].empty());
    std::optional<MatrixLayout> layout;
    if (is_header && written == top.width() && count_names(table, second) == 0) {
      layout = square_from(table, k + 1, written, table.margin());
      if (layout) layout->header = top;
    } else if (names == 1 && is_name(table, top[0]) && is_name(table, second[0]) &&
               count_names(table, second) == 1 && table.size() - k + 1 == std::size_t(written)) {
      layout = square_from(table, k, written - 1, table.margin());
      if (layout) layout->has_row_labels = true;
    }
    if (names == 0 && (!layout || !has_clear_diagonal(table, *layout)))
      layout = unlabelled_from(table, top);
    if (layout && has_clear_diagonal(table, *layout)) return layout;
    // Only a title may be passed over, and it heads no column of values.
    if (names == 0 || (top.width() > 2 && top.width() >= written - 1) ||
        (is_name(table, top[0]) && has_numbers(table, top)))
      break;
  }
  return std::nullopt;
}

/// Whether `row` is a chart's header: it has the next row's label, and as many labels as rows
/// follow. The rows' labels may stand in the second column.
bool heads_chart(const Table& table, const Row& row) {
  const auto below = static_cast<int>(table.size() - row.index - 1);
  const int before = row.width() - below;
  if (below == 0 || before < 0 || before > 2) return false;
  const std::string label(table.row(row.index + 1)[before / 2]);
  return (row[0].empty() || !has_numbers(table, row)) && !label.empty() &&
         std::ranges::count(row.cells, label) > 0;
}

/// The first row below any title, and below a lone number that counts the rows, as in QAPLIB.
std::size_t matrix_start(const Table& table) {
  const std::size_t start = table.start();
  // `start` judges by the width of the last rows, which blank cells may have shortened. So a
  // chart's header is looked for first.
  bool after_numbers = false;
  for (std::size_t k = 0; k < std::min(table.size(), kMostTitleRows); ++k) {
    const Row row = table.row(k);
    const bool numbers = has_numbers(table, row);
    if ((k < start || row.width() > 2) && !(numbers && after_numbers) && heads_chart(table, row))
      return k;
    after_numbers = after_numbers || numbers;
  }
  const Row top = table.row(start);
  const std::size_t below = table.size() - start - 1;
  return below > 0 && top.width() == 1 && top[0] == std::to_string(below) ? start + 1 : start;
}

/// Leaves out remarks below a labelled chart, and a column before its labels, such as R's row
/// numbers.
void trim_chart(const Table& table, MatrixLayout& layout) {
  const std::vector<std::string>& labels = layout.header.value().cells;
  const auto is_label = [&](std::string_view cell) {
    return !cell.empty() && std::ranges::count(labels, cell) > 0;
  };
  while (layout.rows > std::size_t(layout.columns)) {
    const Row last = table.row(layout.first_row + layout.rows - 1);
    if (last.width() > 1 || is_label(last[0])) break;
    --layout.rows;
  }
  if (layout.rows + 1 != std::size_t(layout.columns) || layout.header_corner != 1) return;
  for (std::size_t k = 0; k < layout.rows; ++k) {
    if (!is_label(table.row(layout.first_row + k)[1])) return;
  }
  ++layout.margin;
  ++layout.header_corner;
  --layout.columns;
}

/// Finds a lower triangle, whose rows stop at the diagonal or just before it.
void find_triangle(const Table& table, MatrixLayout& layout) {
  const auto rows = static_cast<int>(layout.rows);
  const int before = layout.margin + (layout.has_row_labels ? 1 : 0);
  const int extra = table.written_width(layout.first_row) - before;
  if (rows < 2 || rows > qap::kMaxSize || extra > 1 || (layout.header && !layout.is_square()))
    return;
  for (int i = 0; i < rows; ++i) {
    const Row row = table.row(layout.first_row + i);
    if (table.written_width(row.index) - before != i + extra) return;
    if (extra == 1 && !may_be_diagonal(table, row[before - table.margin() + i])) return;
  }
  layout.is_triangle = true;
  layout.columns = rows;
}

/// If the first row just numbers the columns, takes it for the header that pandas writes.
void find_column_numbers(const Table& table, MatrixLayout& layout) {
  const Row top = table.row(layout.first_row);
  if (layout.rows != top.cells.size() + 1 || top.width() < 2 || !detail::is_index(top.cells))
    return;
  MatrixLayout below = layout;
  below.header = top;
  ++below.first_row;
  --below.rows;
  if (top.width() > 3 || has_clear_diagonal(table, below))
    layout = below;  // Else they may be edges.
}

}  // namespace

MatrixLayout detail::layout_of_filled_rows(const Table& table) {
  MatrixLayout layout;
  layout.first_row = matrix_start(table);
  layout.margin = table.margin();
  const Row top = table.row(layout.first_row);
  const std::size_t next = layout.first_row + 1;
  const Row second = next < table.size() ? table.row(next) : Row();
  const auto words = std::count_if(top.cells.begin() + 1, top.cells.end(),
                                   [&](const std::string& cell) { return is_word(table, cell); });
  const bool words_below = is_word_column(table, next, 0);
  // Numeric labels are recognised by the corner cell, which is then empty or a word.
  const bool has_corner = top[0].empty() || (is_word(table, top[0]) && words == 0 && !words_below &&
                                             second.width() > 1);
  const bool has_header =
      has_corner || (is_word(table, top[0]) && words > 0) || 2 * words > top.width();

  if (has_header) {
    layout.header = top;
    layout.first_row = next;
    layout.labels_repeat = !second[0].empty() && std::ranges::count(top.cells, second[0]) > 0;
    // R writes no corner cell, so that the header starts with a row's label.
    const bool lacks_corner = !has_corner && second.width() == top.width() + 1;
    layout.has_row_labels =
        has_corner || words_below || layout.labels_repeat || (lacks_corner && second[0] == "1");
    layout.header_corner = layout.has_row_labels && !lacks_corner ? 1 : 0;
    layout.columns = top.width() - layout.header_corner;
  } else {
    layout.has_row_labels = is_word_column(table, layout.first_row, 0);
    layout.columns = top.width() - (layout.has_row_labels ? 1 : 0);
  }
  layout.rows = table.size() - layout.first_row;
  if (has_header && layout.rows == std::size_t(layout.columns) + 1 &&
      table.label(top, top.width()) == " ")
    ++layout.columns;
  return layout;
}

MatrixLayout matrix_layout(const Table& table) {
  if (std::optional<MatrixLayout> bare = bare_chart(table)) return std::move(*bare);
  MatrixLayout layout = detail::layout_of_filled_rows(table);
  if (layout.rows == 0) return layout;
  if (layout.header && layout.has_row_labels && layout.columns <= qap::kMaxSize)
    trim_chart(table, layout);
  if (!layout.header && !layout.has_row_labels) find_column_numbers(table, layout);
  find_triangle(table, layout);
  return layout;
}

}  // namespace qapx::io
