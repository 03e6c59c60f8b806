// Where the labels and the values of a matrix stand in a table.
#include <algorithm>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io {
namespace {

using detail::Filler;
using detail::filler_of;

bool has_words(const Table& table, const Row& row, int first = 0) {
  return std::any_of(row.cells.begin() + first, row.cells.end(), [&](const std::string& cell) {
    return is_word(table, cell) && filler_of(cell) == Filler::none;
  });
}

bool has_numbers(const Table& table, const Row& row) {
  return std::ranges::any_of(row.cells, [&](const auto& cell) { return table.is_number(cell); });
}

bool may_be_diagonal(const Table& table, std::string_view cell) {
  const std::optional<Number> value = table.value(cell);
  return value ? to_double(*value) == 0 : filler_of(cell) != Filler::none;
}

bool has_clear_diagonal(const Table& table, std::size_t first) {
  for (std::size_t k = first; k < table.size(); ++k) {
    if (!may_be_diagonal(table, table.row(k)[static_cast<int>(k - first)])) return false;
  }
  return true;
}

/// Whether the row has the first label of the next, and as many labels as rows follow.
bool heads_chart(const Table& table, const Row& row) {
  const auto below = static_cast<int>(table.size() - row.index - 1);
  if (below == 0 || (below != row.width() && below != row.width() - 1)) return false;
  const std::string label = table.row(row.index + 1).cells.front();
  return (row[0].empty() || !has_numbers(table, row)) && !label.empty() &&
         std::ranges::count(row.cells, label) > 0;
}

/// The first row below any title, and below a lone number that counts the rows, as in QAPLIB.
std::size_t matrix_start(const Table& table) {
  const std::size_t start = table.start();
  // That goes by the width of the last rows, which blank cells may have shortened.
  for (std::size_t k = 0; k < std::min(table.size(), kMostTitleRows); ++k) {
    const Row row = table.row(k);
    if ((k < start || (row.width() > 3 && !has_numbers(table, row))) && heads_chart(table, row))
      return k;
    if (k < start && has_numbers(table, row) && !has_words(table, row) && row.width() > 1 &&
        table.written_width(k) == table.written_width(start))
      return k;
  }
  const Row top = table.row(start);
  const std::size_t below = table.size() - start - 1;
  return below > 0 && top.width() == 1 && top[0] == std::to_string(below) ? start + 1 : start;
}

/// Whether numbers above and beside a chart with a blank diagonal are its labels. They are also
/// what a symmetric chart without labels has there.
bool has_numbers_as_labels(const Table& table, const Row& top, const Row& second) {
  const std::vector<std::string> above(top.cells.begin() + 1, top.cells.end());
  if (above.size() != table.size() - second.index) return false;
  double least = HUGE_VAL;
  for (std::size_t k = 0; k < above.size(); ++k) {
    const std::optional<Number> label = table.value(above[k]);
    if (!label || std::ranges::count(above, table.row(second.index + k)[0]) != 1) return false;
    least = std::min(least, to_double(*label));
  }
  return detail::is_index(above) ||
         std::all_of(second.cells.begin() + 1, second.cells.end(), [&](const auto& cell) {
           return to_double(table.value(cell).value_or(0.0)) < least;
         });
}

/// Makes a matrix without row labels square, if its blank cells and rows account for the rest.
void count_blanks(const Table& table, MatrixLayout& layout) {
  const Row first = table.row(layout.first_row);
  const Row last = table.row(table.size() - 1);
  const int width = layout.header ? layout.columns : table.written_width(layout.first_row);
  const auto rows = static_cast<int>(layout.rows);
  if (layout.is_square() && (layout.header || (last.width() == rows && !last[0].empty()))) return;
  if (!layout.header && rows == width - layout.margin && may_be_diagonal(table, first[0])) {
    layout.columns = rows;
    return;
  }
  const std::size_t above = layout.first_row == 0 ? 0 : table.line(layout.first_row - 1);
  const auto blank = table.blank_lines();
  const std::span own(std::ranges::upper_bound(blank, above), blank.end());
  if (rows + std::ssize(own) != width || width > qap::kMaxSize) return;
  std::size_t filled = layout.first_row;
  for (const std::size_t line : own) {
    while (filled < table.size() && table.line(filled) < line) ++filled;
    layout.blank_rows.push_back(
        static_cast<int>(filled - layout.first_row + layout.blank_rows.size()));
  }
  layout.rows = layout.columns = width;
  if (!layout.header) layout.margin = 0;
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
    if (extra == 1 && !may_be_diagonal(table, row[before - layout.margin + i])) return;
  }
  layout.is_triangle = true;
  layout.columns = rows;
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
  const bool blank_diagonal = words == 0 && !words_below && filler_of(top[0]) != Filler::none &&
                              second.width() > 0 && filler_of(second[1]) != Filler::none &&
                              !has_numbers_as_labels(table, top, second);
  // Labels that are numbers show by the corner cell, which is then empty or a word.
  const bool has_corner =
      !blank_diagonal && (top[0].empty() || (is_word(table, top[0]) && words == 0 && !words_below &&
                                             second.width() > 1));
  // Without its index, pandas writes the numbers of the columns.
  const bool has_numbers = table.size() - next == top.cells.size() && detail::is_index(top.cells) &&
                           top.width() > 1 && (top.width() > 3 || has_clear_diagonal(table, next));
  const bool has_header =
      has_corner || has_numbers || (is_word(table, top[0]) && words > 0) || 2 * words > top.width();

  if (has_header) {
    layout.header = top;
    layout.first_row = next;
    layout.labels_repeat = !has_numbers && !second[0].empty() &&
                           std::count(top.cells.begin(), top.cells.end(), second[0]) > 0;
    layout.has_row_labels = has_corner || words_below || layout.labels_repeat;
    // R writes no corner cell, so that the header starts with a row's label.
    const bool lacks_corner = !has_corner && second.width() == top.width() + 1;
    if (lacks_corner && second[0] == "1") layout.has_row_labels = true;
    layout.header_corner = layout.has_row_labels && !lacks_corner ? 1 : 0;
    layout.columns = top.width() - layout.header_corner;
  } else {
    layout.has_row_labels = is_word_column(table, layout.first_row, 0);
    const int written = table.written_width(layout.first_row) - layout.margin;
    const bool fills =
        layout.has_row_labels && std::size_t(written) == table.size() - layout.first_row + 1;
    layout.columns =
        (fills && top.width() < table.row(table.size() - 1).width() ? written : top.width()) -
        (layout.has_row_labels ? 1 : 0);
  }
  layout.rows = table.size() - layout.first_row;
  if (has_header && layout.rows == std::size_t(layout.columns) + 1 &&
      table.label(top, top.width()) == " ")
    ++layout.columns;
  return layout;
}

MatrixLayout matrix_layout(const Table& table) {
  MatrixLayout layout = detail::layout_of_filled_rows(table);
  if (layout.rows == 0) return layout;
  if (!layout.has_row_labels) count_blanks(table, layout);
  if (layout.blank_rows.empty()) find_triangle(table, layout);
  return layout;
}

}  // namespace qapx::io
