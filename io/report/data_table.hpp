// A table of results, written once and shown on a terminal, in a page or as CSV.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace qapx::io {

/// A real that is not finite stands for "no value".
using Cell = std::variant<std::string, std::int64_t, double>;

struct DataTable {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// A real to four significant digits or to a whole number, or a dash.
std::string brief(double value);

/// The title and aligned columns. These three leave out a column that has no value in any row.
std::string to_text(const DataTable& table);
std::string to_html(const DataTable& table);
std::string to_latex(const DataTable& table);  ///< A float that needs no package.

/// All columns, reals at full precision, and text that a spreadsheet will not run as a formula.
std::string to_csv(const DataTable& table);

}  // namespace qapx::io
