// The rows near the top of a table, from which its layout is judged.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "qapx/io/graph/detail/layout.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {

struct Sampled : Row {
  const char* start = nullptr;
  const char* next = nullptr;
  std::string_view dictionary{};  ///< NetworkX's, after the cells.

  /// The first column from `column` on that is not empty, or else `column`.
  [[nodiscard]] int filled(int column) const {
    for (int k = column; k < width(); ++k) {
      if (!cells[k].empty()) return k;
    }
    return column;
  }
  [[nodiscard]] int margin() const { return filled(0); }
  [[nodiscard]] bool has_numbered_ends() const {
    return is_digits((*this)[margin()]) && is_digits((*this)[margin() + 1]);
  }
};
using SampledRows = std::span<const Sampled>;

/// Whether at least half of `rows` pass `test`.
template <class Test>
bool mostly(SampledRows rows, const Test& test) {
  return !rows.empty() && 2 * std::ranges::count_if(rows, test) >= std::ssize(rows);
}

inline bool has_numbers_in(SampledRows rows, int column) {
  return mostly(rows, [&](const Row& row) { return is_numeral(row[column]); });
}

/// The number of cells in the widest of `rows`.
inline int widest(SampledRows rows) {
  return rows.empty() ? 0 : std::ranges::max_element(rows, {}, &Row::width)->width();
}

/// Finds the separator and passes the comments at the top. Returns the last of them as a row,
/// since it may name the columns.
Sampled open_table(std::string_view head, Layout& layout);

/// Up to a thousand rows of `head`, from the layout's body on.
std::vector<Sampled> sample_rows(std::string_view head, const Layout& layout);

}  // namespace qapx::io::detail
