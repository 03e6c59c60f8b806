#include "qapx/io/sst/table_head.hpp"

#include <algorithm>

#include "qapx/io/text/cells.hpp"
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

bool all_words(const Cells& cells) {
  return std::ranges::none_of(cells, is_numeral) && std::ranges::none_of(cells, is_stamp);
}

/// A row of samples starts with a number or a time. If it starts with a label or an empty cell, it
/// has a number and stands below a header. Titles, and headers such as "time,1,2", do neither.
bool holds_samples(const Cells& cells, const Cells& above) {
  if (std::ranges::all_of(cells, is_missing)) return !cells.empty();
  const bool headed = above.size() >= std::max<std::size_t>(2, cells.size());
  const bool has_number = std::ranges::any_of(cells, is_numeral);
  if (is_stamp(cells.front())) {
    const bool no_words = std::none_of(cells.begin() + 1, cells.end(), is_text);
    return headed || has_number || (cells.size() > 1 && no_words);
  }
  return has_number && (headed || (!cells.front().empty() && std::ranges::none_of(cells, is_text)));
}

bool starts_with_label(const Cells& cells) {
  return !cells.empty() && is_text(cells.front()) && !is_stamp(cells.front());
}

/// Such as "Mon,10" above "Tue,12".
bool may_be_samples(const Cells& header, const Cells& row) {
  return header.size() > 1 && starts_with_label(header) && starts_with_label(row) &&
         !is_time_name(header.front()) && std::none_of(header.begin() + 1, header.end(), is_text);
}

/// Whether "10,5" may be one number.
bool may_be_fraction(std::string_view line) {
  return std::ranges::count(line, ',') == 1 && !has_any(line, ".") && is_numeral(trim(line));
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::size_t kLongestWord = 9;
  if (cell.size() > kLongestWord) return false;
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::string word = fold_name(cell);
  for (const char* known : {"", "nan", "na", "n/a", "#n/a", "null", "none", "inf", "infinity"}) {
    if (word == known) return true;
  }
  return false;
}

bool is_numeral(std::string_view cell) {
  return parse_number(cell, {Notation::Mark::decimal, Notation::Mark::decimal}).has_value();
}

bool is_text(std::string_view cell) { return !is_numeral(cell) && !is_missing(cell); }

bool is_stamp(std::string_view cell) {
  const std::size_t end = cell.find_first_not_of(kDigits);
  return end > 0 && end < cell.size() && has_any(cell.substr(end, 1), "-/.:") && !is_numeral(cell);
}

bool is_time_name(std::string_view name) {
  if (name.starts_with('#') || name.starts_with('%')) name.remove_prefix(1);
  const std::string folded = fold_name(name.substr(0, name.find_first_of("([")));
  for (const char* known :
       {"t",          "ts",     "time",     "times",     "timestamp", "timestamps",
        "time_stamp", "date",   "datetime", "date_time", "epoch",     "unix_time",
        "unixtime",   "index",  "row",      "step",      "year",      "month",
        "day",        "time_s", "time_ms",  "time_us",   "time_ns",   "unnamed:_0"}) {
    if (folded == known) return true;
  }
  return false;
}

std::string_view TableHead::above(std::size_t index) const {
  return index == 0 ? std::string_view() : lines_[index - 1].text;
}

char TableHead::separator_at(std::size_t index) const {
  if (declared_) return *declared_;
  const char own = detect_separator(lines_[index].text);
  const char upper = detect_separator(above(index));
  if (own != ',') return own;
  // A row whose last cells are empty may lack the header's separator.
  if (upper != kBlanks) return upper;
  // Below "t v", the row "0 10,5" has a decimal comma.
  const Cells cells = split(lines_[index].text, kBlanks);
  const auto is_value = [](const std::string& cell) {
    return !is_text(cell) && !cell.ends_with(',');
  };
  const bool fits = cells.size() == split(above(index), kBlanks).size() && cells.size() > 1 &&
                    (is_value(cells.front()) || is_stamp(cells.front())) &&
                    std::all_of(cells.begin() + 1, cells.end(), is_value);
  return fits ? kBlanks : own;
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
  // Rows with labels may yet turn out to be settings, such as "Rate,100", above the real header.
  if (const Cells upper = split(above(index), separator); holds_samples(cells, upper)) {
    if (!first_ || (!starts_with_label(cells) && all_words(upper))) first_ = index;
    if (!starts_with_label(cells)) return false;
  }
  return lines_.size() <= kMostTitleRows;
}

/// A row of units lacks the time's name, which a row of names just above it has.
std::size_t TableHead::skip_units(std::size_t header, char separator) const {
  constexpr std::size_t kMostUnitRows = 2;
  const Cells lowest = split(lines_[header].text, separator);
  if (std::ranges::any_of(lowest, is_time_name)) return header;
  for (std::size_t up = 1; up <= std::min(header, kMostUnitRows); ++up) {
    const Cells names = split(lines_[header - up].text, separator);
    if (names.size() >= std::max<std::size_t>(2, lowest.size()) && all_words(names) &&
        std::ranges::any_of(names, is_time_name)) {
      return header - up;
    }
  }
  return header;
}

std::optional<TableStart> TableHead::start() const {
  if (!first_) return std::nullopt;
  std::size_t first = *first_;
  TableStart start;
  start.separator = separator_at(first);
  const std::string& line = lines_[first].text;
  const Cells cells = split(line, start.separator);
  const Cells upper = split(above(first), start.separator);

  if (start.separator == ',' && !declared_ && upper.size() <= 1) {
    // "2,5" is one number below a lone name, and "2,05" anywhere.
    const bool padded = cells.size() == 2 && cells[1].size() > 1 && cells[1].starts_with('0');
    start.is_list = !has_any(line, ",") || (may_be_fraction(line) && (padded || !upper.empty()));
    if (!start.is_list && may_be_fraction(line)) {
      start.doubt = "read as two columns; if the comma is decimal, put a name above the list";
    }
  }
  bool headed = first > 0;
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
  if (headed) start.header = lines_[skip_units(first - 1, start.separator)];
  start.rows = std::span(lines_).subspan(first);
  return start;
}

}  // namespace qapx::io::detail
