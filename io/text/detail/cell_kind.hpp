// What a cell holds, or a column's name suggests, where that is not a number.
#pragma once

#include <string_view>

namespace qapx::io::detail {

/// Whether `word`, in any letter case, stands between two spaces of `list`.
bool is_in_list(std::string_view list, std::string_view word);

/// An empty cell, or a word such as NaN, NA, null or inf.
bool is_missing(std::string_view cell);

/// Whether a cell is neither missing nor a numeral.
bool is_text(std::string_view cell);

/// Such as 2024-01-31, 31/01/2024 or 12:00.
bool is_stamp(std::string_view cell);

/// How strongly a column's name suggests a time: 0 not at all, 1 for a mere hint such as "index",
/// and more for "date" and "time".
int time_hint(std::string_view name);
inline bool is_time_name(std::string_view name) { return time_hint(name) > 0; }

}  // namespace qapx::io::detail
