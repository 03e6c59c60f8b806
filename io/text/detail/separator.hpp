// The separator of tables that `detect_separator` cannot judge alone.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace qapx::io::detail {

/// The separator of an edge list, from its first lines. Its comments may start with '%' too, its
/// cells may stand between bars, and tabs and spaces may mix between numbers.
char edge_list_separator(std::string_view head);

/// The separator of a table that is still being written, from one row and any row above it.
char row_separator(std::string_view row, std::string_view above);

/// How to mend a row that is wider than its header. It blames a comma in a number only if there
/// may be one.
std::string_view advice_on_extra_cells(std::span<const std::string> cells, char separator);

}  // namespace qapx::io::detail
