#include "qapx/io/sst/table_head.hpp"

#include <algorithm>

#include "qapx/io/sst/detail/series_cells.hpp"
#include "qapx/io/sst/detail/series_header.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/separator.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view kDigits = "0123456789";

Cells split(std::string_view text, char separator) {
  Cells cells;
  take_row(text, separator, cells);
  return cells;
}

bool has_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != text.npos;
}

/// Such as "Jan,NA" or "Jan,".
bool is_bare_label(const Cells& cells) {
  return !cells.empty() && is_text(cells.front()) &&
         std::all_of(cells.begin() + 1, cells.end(), is_missing);
}

/// Whether a cell besides the first holds a word.
bool names_columns(const Cells& cells) {
  return cells.size() > 1 && std::any_of(cells.begin() + 1, cells.end(), is_text);
}

bool is_time_unit(std::string_view cell) {
  const std::string unit = fold_name(cell);
  for (const char* known :
       {"", "_", "s", "sec", "seconds", "ms", "us", "µs", "ns", "min", "h", "d", "ts", "utc"}) {
    if (unit == known) return true;
  }
  return has_any(unit.substr(0, 1), "([") || unit.find("yy") != unit.npos || unit.starts_with("hh");
}

/// A row of samples starts with a number or a time. If it starts with a label or an empty cell, it
/// has a number and stands below a header. Titles, and headers such as "time,1,2", do neither.
bool holds_samples(const Cells& cells, const Cells& above) {
  const auto is_dash = [](const std::string& cell) { return cell.empty() || cell == "-"; };
  if (cells.size() > 1 && std::ranges::all_of(cells, is_dash)) return false;  // Units, or a rule.
  if (std::ranges::all_of(cells, is_missing)) return !cells.empty();
  const bool headed = above.size() >= std::max<std::size_t>(2, cells.size());
  const bool has_number = std::ranges::any_of(cells, is_numeral);
  if (is_stamp(cells.front())) {
    return headed || has_number || (cells.size() > 1 && !names_columns(cells));
  }
  return has_number && (headed || (!cells.front().empty() && std::ranges::none_of(cells, is_text)));
}

bool starts_with_label(const Cells& cells) {
  return !cells.empty() && is_text(cells.front()) && !is_stamp(cells.front());
}

/// Whether `header` is all words, and names a time that `cells` have. The values may then be
/// anything, such as "unavailable". A setting such as "Date,2024-01-31" is too short for that.
bool is_timed_row(const Cells& cells, const Cells& header) {
  if (header.size() < 3 || cells.size() > header.size() ||
      std::ranges::any_of(header, is_numeral) || std::ranges::any_of(header, is_date)) {
    return false;
  }
  for (std::size_t k = 1; k < cells.size(); ++k) {
    const bool follows_key =
        starts_with_label(cells) && parse_digits(cells[k]) && cells[k].size() > 8;
    if (names_instants(header[k]) && (is_date(cells[k]) || follows_key)) return true;
  }
  return false;
}

/// Such as "s,1/s,V" below "time,rate,level".
bool is_units_row(const Cells& cells, const Cells& header) {
  const std::size_t time = std::ranges::find_if(header, is_time_name) - header.begin();
  return time < cells.size() && time < header.size() && is_time_unit(cells[time]);
}

bool has_unit(std::string_view cell) { return unit_of_cell(cell).has_value(); }

/// Such as "Mon,10" above "Tue,12".
bool may_be_samples(const Cells& header, const Cells& row) {
  return header.size() > 1 && starts_with_label(header) && starts_with_label(row) &&
         !is_time_name(header.front()) && !names_columns(header);
}

/// Whether "10,5" may be one number.
bool may_be_fraction(std::string_view line) {
  return std::ranges::count(line, ',') == 1 && !has_any(line, ".") && is_numeral(trim(line));
}

/// Such as "Temp, C", which a spreadsheet that separates by semicolons saves without quotes.
bool may_be_one_name(std::string_view line) {
  return std::ranges::count(line, ',') == 1 && line.find(", ") != line.npos && !has_any(line, "\"");
}

}  // namespace

std::string_view TableHead::above(std::size_t index) const {
  return index == 0 ? std::string_view() : lines_[index - 1].text;
}

char TableHead::separator_at(std::size_t index) const {
  return declared_ ? *declared_ : row_separator(lines_[index].text, above(index));
}

bool TableHead::add(NumberedLine line) {
  if (const std::optional<char> separator = declared_separator(line.text)) {
    declared_ = separator;
    return true;
  }
  const std::size_t index = lines_.size();
  lines_.push_back(std::move(line));
  const char separator = separator_at(index);
  const Cells cells = split(lines_.back().text, separator);
  if (cells.empty() || is_comment(lines_.back().text, separator)) {
    lines_.pop_back();
    return true;
  }
  if (is_timed_row(cells, split(above(index), separator))) {
    first_ = index;
    return false;
  }
  // Rows with labels may yet turn out to be settings, such as "Rate,100", above the real header.
  if (starts_with_label(cells)) {
    add_labelled(index, separator);
  } else if (holds_samples(cells, split(above(index), separator))) {
    if (!first_ || !is_missing(cells.front())) add_plain(index, separator);
    return false;
  }
  return lines_.size() <= kMostTitleRows;
}

void TableHead::add_labelled(std::size_t index, char separator) {
  const Cells cells = split(lines_[index].text, separator);
  std::size_t first = index;
  while (first > 1 && is_bare_label(split(above(first), separator))) --first;
  if (!holds_samples(cells, split(above(first), separator))) first = index;
  const Cells header = split(above(first), separator);
  if (!holds_samples(cells, header)) return;
  // A row of words as wide as the header before it is taken for bad samples, and is refused.
  if (!first_ ||
      (names_columns(header) && header.size() > split(above(*first_), separator).size())) {
    first_ = first;
  }
}

void TableHead::add_plain(std::size_t index, char separator) {
  const Cells upper = split(above(index), separator);
  const bool names_list = upper.size() == 1 && split(lines_[index].text, separator).size() == 1;
  if (first_ && !upper.empty() && !names_list && !names_columns(upper) &&
      !is_time_name(upper.front())) {
    const bool timed = std::ranges::any_of(split(above(*first_), separator), is_time_name);
    if (timed && !names_above_units(index - 1, separator)) return;  // Labels and times are mixed.
    below_settings_ = !timed;
  }
  first_ = index;
}

/// The row of names, if the one or two rows below it have a unit of time under the time's name.
std::optional<std::size_t> TableHead::names_above_units(std::size_t units, char separator) const {
  constexpr std::size_t kMostUnitRows = 2;
  for (std::size_t row = units - std::min(units, kMostUnitRows); row < units; ++row) {
    const Cells names = split(lines_[row].text, separator);
    const std::size_t time = std::ranges::find_if(names, is_time_name) - names.begin();
    const auto holds_units = [&](const NumberedLine& line) {
      const Cells cells = split(line.text, separator);
      return cells.size() <= names.size() && (time >= cells.size() || is_time_unit(cells[time]));
    };
    if (names.size() > 1 && time < names.size() && std::ranges::none_of(names, is_stamp) &&
        std::all_of(&lines_[row + 1], &lines_[units] + 1, holds_units)) {
      return row;
    }
  }
  return std::nullopt;
}

/// The first of the rows that have units or gaps where the rows below them have plain numbers. If
/// no row has those, the first of the last rows that all have units.
std::optional<std::size_t> TableHead::first_with_units() const {
  if (lines_.empty()) return std::nullopt;
  std::optional<std::size_t> first = first_;
  const char separator = separator_at(first_.value_or(lines_.size() - 1));
  for (std::size_t row = first_.value_or(lines_.size()); row-- > 0;) {
    const Cells cells = split(lines_[row].text, separator);
    const Cells upper = split(above(row), separator);
    const bool headed = row > 0 && upper.size() >= cells.size();
    const bool has_gap =
        std::ranges::any_of(cells, [](auto& cell) { return is_text(cell) && is_absent(cell); });
    const bool is_row = first_ ? headed && (has_gap || std::ranges::any_of(cells, is_measure))
                               : has_gap || std::ranges::any_of(cells, has_unit);
    const bool in_list =
        first && is_measure(trim(lines_[*first].text)) && is_measure(trim(lines_[row].text));
    if (!(is_row || in_list) || (first_ && is_units_row(cells, upper)) ||
        std::ranges::any_of(cells, is_time_name))
      break;
    first = row;
  }
  return first;
}

std::optional<TableStart> TableHead::start() const {
  const std::optional<std::size_t> found = first_with_units();
  if (!found) return std::nullopt;
  std::size_t first = *found;
  TableStart start;
  start.separator = separator_at(first);
  const std::string& line = lines_[first].text;
  const Cells cells = split(line, start.separator);
  const Cells upper = split(above(first), start.separator);

  const bool guessed_comma = start.separator == ',' && !declared_;
  if (guessed_comma && upper.size() <= 1) {
    // "2,5" is one number below a lone name, and "2,05" anywhere.
    const bool padded = cells.size() == 2 && cells[1].size() > 1 && cells[1].starts_with('0');
    start.is_list = !has_any(line, ",") || (may_be_fraction(line) && (padded || !upper.empty()));
    if (may_be_fraction(line)) {
      start.doubt =
          start.is_list
              ? "read as one number with a decimal comma; if these are two columns, name both"
              : "read as two columns; if the comma is decimal, put a name above the list";
    }
  } else if (guessed_comma && may_be_one_name(above(first)) && may_be_fraction(line)) {
    start.doubt = "read as two columns; if the comma is decimal, add the first line sep=;";
  }
  // The blank in "20.5 °C" is no separator.
  if (!declared_ && is_measure(trim(line)) && !has_any(above(first), ",;\t") &&
      !has_any(line, "\t")) {
    start.separator = ',';
    start.is_list = true;
    start.doubt.clear();
  }
  bool headed = first > 0 && !below_settings_;
  if (below_settings_) start.doubt = "the rows above, which have labels, are taken for settings";
  if (may_be_samples(upper, cells)) {
    const bool dated = has_any(upper.front(), kDigits) && has_any(cells.front(), kDigits);
    if (dated || std::ranges::any_of(
                     upper, [](auto& cell) { return decimal_mark_shown(cell).has_value(); })) {
      --first;
      headed = false;
    } else {
      start.doubt = "the line above is taken for the header; if it holds samples, add a header";
    }
  }
  if (headed)
    start.header = lines_[names_above_units(first - 1, start.separator).value_or(first - 1)];
  start.rows = std::span(lines_).subspan(first);
  return start;
}

}  // namespace qapx::io::detail
