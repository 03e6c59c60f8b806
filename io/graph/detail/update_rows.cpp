#include "qapx/io/graph/detail/update_rows.hpp"

#include <algorithm>
#include <utility>

#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/graph/detail/text_share.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io::detail {
namespace {

bool holds_nothing(std::string_view line) {
  line = trim(line);
  return line.empty() || line[0] == '#' || line[0] == '%';
}

/// Such as "2 0.5", in a row whose separators are mixed.
bool holds_several_numerals(std::string_view cell) {
  std::vector<std::string> words;
  return cell.find(' ') != std::string_view::npos && take_row(cell, kBlanks, words) &&
         std::ranges::all_of(words, is_numeral);
}

/// The columns of the words. Those that `header` does not name take its other columns in turn.
std::vector<int> word_columns(const Row& header, std::pair<int, int> ends, bool timed) {
  const std::optional<int> value = header.column(timed ? kTime : kWeight);
  int spare = 0;
  const auto take_spare = [&] {
    const auto is_blank = [&] { return spare < header.width() && header[spare].empty(); };
    while (spare == ends.first || spare == ends.second || spare == value || is_blank()) ++spare;
    return spare++;
  };
  std::vector<int> columns{ends.first, ends.second};
  if (!timed)
    columns.insert(columns.begin(), header[0].empty() && ends.first == 1 ? 0 : take_spare());
  const int last = value ? *value : take_spare();
  if (timed || header.column(kNoWeight) != last) columns.push_back(last);
  return columns;
}

}  // namespace

UpdateRows::UpdateRows(const std::filesystem::path& path, bool timed)
    : lines_(path, kLongestRecord), timed_(timed) {}

UpdateRows::Reading UpdateRows::read_as(std::string_view text, char separator) const {
  Reading reading{separator};
  reading.closed = take_row(text, separator, reading.row.cells);
  std::vector<std::string>& words = reading.words;
  if (!columns_.empty() && reading.row.width() <= header_.width()) {
    for (const int column : columns_) words.emplace_back(reading.row[column]);
    while (!words.empty() && words.back().empty()) words.pop_back();
  } else {
    const std::vector<std::string>& cells = reading.row.cells;
    words.assign(std::ranges::find_if_not(cells, &std::string::empty), cells.end());
  }
  reading.fits =
      reading.closed && (timed_ ? words.size() == 3 && is_numeral(words[2])
                                : !words.empty() && (words[0] == "+" || words[0] == "-"));
  return reading;
}

/// A table's cell may hold blanks. Where the row is none of a table, blanks and commas may mix.
UpdateRows::Reading UpdateRows::read(std::string_view text) const {
  const bool is_plain = !separator_ && text.find_first_of("\t;,") == std::string_view::npos;
  const char separator = is_plain ? kBlanks : separator_ ? *separator_ : detect_separator(text);
  if (separator == kBlanks) return read_as(text, kBlanksOrCommas);
  Reading table = read_as(text, separator);
  const bool lone_tab = separator == '\t' && std::ranges::count(text, '\t') == 1;
  if (table.fits && !lone_tab && std::ranges::none_of(table.words, holds_several_numerals)) {
    return table;
  }
  Reading mixed = read_as(text, kBlanksOrCommas);
  return mixed.fits || !table.closed ? std::move(mixed) : std::move(table);
}

bool UpdateRows::take_header(const Reading& reading) {
  const Row& row = reading.row;
  if (const auto ends = end_columns(row); ends && row.width() > 2) {
    if (reading.separator != kBlanksOrCommas) separator_ = reading.separator;
    header_ = row;
    columns_ = word_columns(row, *ends, timed_);
    return true;
  }
  // Other names will do where the row cannot be an event with a fault.
  if (!timed_ || reading.words.empty()) return false;
  if (lines_.number() == 1) return !is_numeral(reading.words[0]) && !is_numeral(row.cells.back());
  return row.width() > 2 && std::ranges::none_of(row.cells, is_numeral);
}

/// Reads on to a header, and returns whether one came before any update. `first` may look like an
/// update and be a title, such as "Messages of 2024" above a table.
bool UpdateRows::pass_titles(const Reading& first) {
  if (first.fits && first.separator != kBlanksOrCommas) return false;
  for (const std::int64_t last = line_ + kMostTitleRows; lines_.number() < last;) {
    const std::optional<std::string> text = lines_.next(first.fits ? 0 : kPatienceSeconds);
    if (!text) break;
    if (holds_nothing(*text)) continue;
    ahead_.push_back({lines_.number(), *text});
    const Reading reading = read(*text);
    if (reading.fits) break;
    if (first.fits && (reading.separator == kBlanksOrCommas || !names_ends(reading.row))) continue;
    if (!take_header(reading)) continue;
    ahead_.clear();
    return true;
  }
  return false;
}

std::optional<UpdateRow> UpdateRows::next(double seconds) {
  if (ahead_.empty()) {
    std::optional<std::string> text = lines_.next(seconds);
    if (!text) return std::nullopt;
    ahead_.push_back({lines_.number(), std::move(*text)});
  }
  line_ = ahead_.front().number;
  UpdateRow row{std::move(ahead_.front().text)};
  ahead_.pop_front();
  if (holds_nothing(row.text)) return row;
  if (const auto declared = started_ ? std::nullopt : declared_separator(row.text)) {
    separator_ = declared;
    return row;
  }
  Reading reading = read(row.text);
  // Files that were joined repeat their header.
  if (reading.row.width() == 0 || reading.row.cells == header_.cells) return row;
  if (!started_ && columns_.empty()) {
    if ((!reading.fits && take_header(reading)) || pass_titles(reading)) return row;
  }
  if (!reading.closed) throw BadLine(nullptr, "a quote is not closed");
  started_ = true;
  row.words = std::move(reading.words);
  if (row.words.empty()) row.words.emplace_back();  // Only other columns are filled.
  for (std::string& word : row.words) word = std::string(unguarded(word));
  if (row.words.size() == (timed_ ? 3 : 4)) marks_.see(row.words.back());
  row.notation = marks_.notation(reading.separator);
  return row;
}

}  // namespace qapx::io::detail
