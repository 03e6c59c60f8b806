#include "qapx/io/sst/detail/series_header.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "qapx/io/sst/detail/series_cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {

bool names_instants(std::string_view name) {
  return time_hint(name) > 1 || is_in_list(" _time last_changed last_updated ", name);
}

SeriesHeader::SeriesHeader(const CellFeed& feed, const SeriesSource& source, CellRow written,
                           const CellRow& first)
    : row(std::move(written)) {
  // A lone cell above several is a title.
  if (row.cells.size() == 1 && first.cells.size() > 1) row.cells.clear();
  const bool headed = !row.cells.empty();
  names.resize((headed ? row.cells : first.cells).size());
  width_line = headed ? row.line : first.line;
  for (int k = 0; k < std::ssize(names); ++k) {
    names[k] = unguarded(cell_of(row, k));
    if (names[k].empty()) names[k] = names.size() == 1 ? "value" : fmt::format("column{}", k + 1);
    if (!headed || is_named(k) || !cell_of(first, k).empty()) filled.push_back(k);
  }
  if (filled.empty()) throw feed.error(first.line, "no column holds numbers");
  if (source.time) {
    if (*source.time != "none") time = find_column(source, names, "time", *source.time);
  } else if (filled.size() > 1) {
    choose_time(feed, first);
  }
  if (time && is_date(cell_of(first, *time)) && is_clock(cell_of(first, *time + 1)) &&
      cell_of(first, *time).find(':') == std::string_view::npos) {
    clock = *time + 1;
  }
}

void SeriesHeader::choose_time(const CellFeed& feed, const CellRow& first) {
  const int leading = filled.front();
  const std::string_view cell = cell_of(first, leading);
  time = column("_time");
  if (time) return;
  // An id, an address or a measure with a unit starts as a date does.
  const bool is_sure =
      is_date(cell) || is_clock(cell) || std::ranges::none_of(names, names_instants);
  if (is_stamp(cell) && is_sure && std::ranges::count(cell, '.') < 3 && !unit_of_cell(cell)) {
    time = leading;
    return;
  }
  time = find_time(names, leading);
  if (time && (names_instants(names[*time]) || is_date(cell_of(first, *time)))) return;
  if (!time &&
      ((is_text(cell) && !is_measure(cell)) || (!is_named(leading) && !row.cells.empty()))) {
    time = leading;
    time_is_label = is_text(cell) && !is_date(cell) && !is_stamp(cell);
    if (is_date(cell)) return;
  }

  std::vector<int> dates;
  const auto gather = [&](bool (*is_kind)(std::string_view)) {
    std::ranges::copy_if(filled, std::back_inserter(dates),
                         [&](int k) { return is_kind(cell_of(first, k)); });
  };
  gather(is_date);
  if (dates.empty() && (!time || time_is_label)) gather(is_clock);
  const auto named = std::ranges::find_if(time_is_label ? filled : dates,
                                          [&](int k) { return names_instants(names[k]); });
  if (named != (time_is_label ? filled : dates).end()) dates = {*named};
  if (dates.size() > 1 && (!time || time_is_label)) {
    throw feed.error(first.line, fmt::format("any of {} may be the time; choose with --time COLUMN",
                                             ColumnUses(row.cells).list(dates)));
  }
  if (dates.size() != 1) return;
  if (time && !is_text(cell_of(first, *time))) displaced = time;
  time = dates.front();
  time_is_label = false;
}

std::optional<int> SeriesHeader::column(std::string_view name) const {
  const auto found = std::ranges::find(row.cells, name, fold_name);
  if (found == row.cells.end()) return std::nullopt;
  return static_cast<int>(found - row.cells.begin());
}

bool SeriesHeader::is_named(int column) const { return !cell_of(row, column).empty(); }

std::string SeriesHeader::time_name() const {
  return time && is_named(*time) ? names[*time] : "time";
}

bool SeriesHeader::is_header(const CellRow& other) const {
  if (row.cells.empty()) return false;
  if (other.cells == row.cells) return true;
  return time && is_named(*time) && std::ranges::count(other.cells, row.cells[*time]) > 0 &&
         std::ranges::none_of(other.cells, is_numeral) &&
         std::ranges::none_of(other.cells, is_date);
}

std::string SeriesHeader::instant(const CellRow& other) const {
  std::string text(time ? cell_of(other, *time) : "");
  if (clock) text.append(1, ' ').append(cell_of(other, *clock));
  return text;
}

std::string SeriesHeader::describe(std::span<const int> keys, std::span<const int> streams,
                                   std::span<const int> left_out) const {
  const ColumnUses uses(row.cells);
  std::vector<std::string> parts;
  const auto add = [&](const char* role, std::span<const int> columns) {
    if (columns.empty()) return;
    parts.push_back(
        fmt::format("{}{} {}", role, columns.size() > 1 ? "s" : "", uses.list(columns)));
  };
  if (time) add("time", {&*time, 1});
  add("key", keys);
  add(keys.empty() ? "stream" : "value", streams);
  return fmt::format("{}{}{}", fmt::join(parts, ", "),
                     left_out.empty() ? "" : "; left out: ", uses.list(left_out));
}

}  // namespace qapx::io::detail
