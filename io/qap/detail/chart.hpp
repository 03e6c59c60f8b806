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
  /// Where its zeros were fillers. Empty if none was.
  Matrix<Filler> fillers;
  std::vector<std::size_t> lines;  ///< Of its rows.
  /// Whether its first row and column might be taken for labels as well as for values.
  bool is_doubtful = false;
};

/// As `read_square_matrix`, but it may have blank cells off the diagonal.
FromToChart read_chart(const Table& table, std::string_view hint);

/// A blank half mirrors the other one, and other blank cells are 0. `note` hears of it.
void fill_flows(const Table& table, FromToChart& chart, const Warn& note);

/// A blank cell is as far as the way back. Throws if that is blank too.
void fill_distances(const Table& table, FromToChart& chart, const Warn& note);

}  // namespace qapx::io::detail
