// A matrix in a table, with labels above its columns, beside its rows, both or neither.
#pragma once

#include <string>
#include <vector>

#include "qapx/core/qap/model/instance.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io {

/// Where a table's labels and values stand, if it is a matrix. Judged from its first rows.
struct MatrixLayout {
  std::optional<Row> header;
  int header_corner = 0;  ///< Cells before the first column's label.
  bool has_row_labels = false;
  bool labels_repeat = false;  ///< The first row's label is also a column's.
  std::size_t first_row = 0;
  std::size_t rows = 0;
  int columns = 0;
  int margin = 0;                 ///< Cells of each line before its label or its first value.
  std::vector<int> blank_rows{};  ///< Those of `rows` that have nothing but separators, rising.
  bool is_triangle = false;       ///< Its rows stop at the diagonal.

  [[nodiscard]] bool is_square() const { return rows == static_cast<std::size_t>(columns); }
};

struct LabelledMatrix {
  qap::Values values;
  std::vector<std::string> row_labels;     ///< Empty if there are none.
  std::vector<std::string> column_labels;  ///< Likewise.
};

/// A square matrix whose rows and columns stand for the same things, in the same order.
struct SquareMatrix {
  qap::Values values;
  std::vector<std::string> labels;  ///< Empty if there are none.
};

/// Whether a cell is text, and not a number or a stand-in for one such as NaN.
bool is_word(const Table& table, std::string_view cell);

/// Whether most of the cells at the top of `column`, from the row `first` on, are words.
bool is_word_column(const Table& table, std::size_t first, int column);

/// Throws unless the row has from `least` to `width` cells.
void require_width(const Table& table, const Row& row, int least, int width);

MatrixLayout matrix_layout(const Table& table);

LabelledMatrix read_matrix(const Table& table);

/// Columns are matched to rows by label, and the diagonal may be blank or marked. `hint` ends the
/// message for a table that is not square.
SquareMatrix read_square_matrix(const Table& table, std::string_view hint);

/// Appends the label in a cell. Throws if it is empty, already there, or that of a final total.
void append_label(const Table& table, const Row& row, int column, std::vector<std::string>& labels);

}  // namespace qapx::io
