// From-to charts: square matrices as people write them, with blank cells and a marked diagonal.
#pragma once

#include <cstdint>

#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io::detail {

/// What stands in a cell in the place of a number. A mark, such as "x", suits only the diagonal.
enum class Filler : std::uint8_t { none, blank, mark };

Filler filler_of(std::string_view cell);

/// Whether the labels count up from 0 or from 1.
bool is_index(std::span<const std::string> labels);

/// `matrix_layout`, for a matrix that need not be square and has no blank cells.
MatrixLayout layout_of_filled_rows(const Table& table);

struct FromToChart : SquareMatrix {
  /// Which of its zeros stand for a blank or a mark. Empty if none does.
  Matrix<Filler> fillers;
  std::vector<std::size_t> lines;  ///< The line of each row in the file.
  /// Whether its first row and column might be taken for labels as well as for values.
  bool is_doubtful = false;
};

/// As `read_square_matrix`, but it may have blank cells off the diagonal.
FromToChart read_chart(const Table& table, std::string_view hint);

/// Fills a blank triangle with the mirror image of the other, and any other blank cell with 0. It
/// says so to `note`.
void fill_flows(const Table& table, FromToChart& chart, const Warn& note);

/// Fills each blank cell with the distance in the opposite direction. Throws if that is blank too.
void fill_distances(const Table& table, FromToChart& chart, const Warn& note);

}  // namespace qapx::io::detail
