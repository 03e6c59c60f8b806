// What the cells of a series hold: dates, gaps, and numbers with or without units.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "qapx/io/sst/cell_feed.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/detail/unit.hpp"

namespace qapx::io::detail {

inline std::string_view cell_of(const CellRow& row, int column) {
  return column < std::ssize(row.cells) ? std::string_view(row.cells[column]) : std::string_view();
}

/// `is_missing`, or a word that dashboards write for it, such as "unavailable".
bool is_absent(std::string_view cell);

/// Such as 2024-01-31, 31.01.2024 12:00 or Jan 31, 2024, but no address or version.
bool is_date(std::string_view cell);

/// Such as 12:00 or 9:15:30.5.
bool is_clock(std::string_view cell);

/// The unit of a number that has one. A date or a clock's time has none.
std::optional<Unit> unit_of_cell(std::string_view cell);

/// Whether it is a number with a known unit.
bool is_measure(std::string_view cell);

/// Such as the seat "12A", which is more likely a label than 12 amperes.
bool is_numbered_label(std::string_view cell);

/// The value in `column` of the feed's next row, in the stream's `unit`, which its first value
/// besides 0 sets. It is NaN if it is absent, and nothing while an ambiguous numeral waits for
/// later rows to show a decimal mark in one of `columns`. Throws InputError.
std::optional<double> read_sample(CellFeed& feed, int column, std::optional<Unit>& unit,
                                  std::span<const int> columns);

/// Throws InputError if `row` has more than the `width` cells of the line `width_line`.
void require_width(const CellFeed& feed, const CellRow& row, std::size_t width,
                   std::int64_t width_line);

}  // namespace qapx::io::detail
