#include "qapx/io/graph/detail/update_rows.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/graph/detail/text_share.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {
namespace {

const ColumnNames kSign{"op", "operation", "sign", "change", "action"};
const ColumnNames kRemark{"comment", "note", "notes", "remark", "label", "name"};

bool holds_nothing(std::string_view line) {
  line = trim(line);
  return line.empty() || line[0] == '#' || line[0] == '%';
}

bool is_sign(std::string_view word) { return word == "+" || word == "-"; }

/// Whether `words`, which start an update, are neither too few nor too many for it.
bool is_whole_update(const std::vector<std::string>& words) {
  const std::size_t count = words.size();
  return count == 3 || (words[0] == "+" && (count == 2 || (count == 4 && is_numeral(words[3]))));
}

/// The columns of `header` that have a name, but for those `taken`.
std::deque<int> other_columns(const Row& header, const std::vector<int>& taken) {
  std::deque<int> others;
  for (int k = 0; k < header.width(); ++k) {
    if (!header[k].empty() && std::ranges::count(taken, k) == 0) others.push_back(k);
  }
  return others;
}

int time_column(const Row& header, int from, int to, const std::string& chosen) {
  if (!chosen.empty())
    return require_column(header, header.width(), chosen, "--time-column", nullptr);
  const std::deque<int> others = other_columns(header, {from, to});
  std::vector<int> times;
  std::ranges::copy_if(others, std::back_inserter(times),
                       [&](int k) { return std::ranges::count(kTime, fold_name(header[k])) > 0; });
  if (times.empty()) times.assign(others.begin(), others.end());
  if (times.size() == 1) return times.front();
  throw BadLine(
      nullptr, "which column holds the times? Name it 'time', or choose one{}{} with --time-column",
      times.empty() ? "" : " of ", ColumnUses(header.cells).list(times));
}

struct ChangeColumns {
  int sign;
  std::optional<int> weight;
  std::vector<int> spare{};
};

ChangeColumns change_columns(const Row& header, int from, int to, const UpdateSource& source) {
  const std::string& chosen = source.weight_column;
  std::optional<int> weight = chosen.empty() ? std::nullopt : header.column({fold_name(chosen)});
  if (!weight && source.weighted) weight = only_weight(header.cells, {}, "--weight", nullptr);
  std::deque<int> others = other_columns(header, {from, to, weight.value_or(from)});
  std::erase_if(others,
                [&](int k) { return is_bookkeeping(header[k]) || is_weight_name(header[k]); });
  for (const ColumnNames names : {kTime, kRemark}) {
    std::erase_if(others, [&](int k) { return std::ranges::count(names, fold_name(header[k])); });
  }
  const bool has_margin = header[0].empty() && std::min(from, to) == 1;
  const int sign = header.column(kSign).value_or(has_margin || others.empty() ? 0 : others.front());
  std::erase(others, sign);
  if (weight || !source.weighted) return {sign, weight};
  if (others.size() == 1) return {sign, others.front()};
  return {sign, {}, {others.begin(), others.end()}};
}

/// The columns that `header` has for the ends that the user names.
std::optional<std::pair<int, int>> wanted_ends(const Row& header, const UpdateSource& source) {
  if (!source.ends) return std::nullopt;
  const std::optional<int> from = header.column({fold_name(source.ends->first)});
  const std::optional<int> to = header.column({fold_name(source.ends->second)});
  if (!from || !to || is_numeral(header[*from])) return std::nullopt;
  return std::pair(*from, *to);
}

}  // namespace

UpdateRows::UpdateRows(const UpdateSource& source)
    : lines_(source.path, kLongestRecord), timed_(source.window.has_value()), source_(source) {}

UpdateRows::Reading UpdateRows::read_as(std::string_view text, char separator) const {
  Reading reading{separator};
  reading.closed = take_row(text, separator, reading.row.cells);
  std::vector<std::string>& words = reading.words;
  if (columns_.empty()) {
    const std::vector<std::string>& cells = reading.row.cells;
    words.assign(std::ranges::find_if_not(cells, &std::string::empty), cells.end());
    if (timed_ && said_.style == Statement::Style::konect && words.size() == 4)
      words.erase(words.begin() + 2);  // The weight, before the time.
  } else {
    for (const int column : columns_) words.emplace_back(reading.row[column]);
    if (!timed_ && words[0] == "-") words.resize(3);  // A deletion's weight means nothing.
    while (!words.empty() && words.back().empty()) words.pop_back();
  }
  const std::size_t count = words.size();
  reading.starts_update =
      timed_ ? count == 3 && is_numeral(words[2]) : count > 0 && is_sign(words[0]);
  return reading;
}

/// Without a known separator, blanks and commas mix, unless the row makes sense only as a table's.
UpdateRows::Reading UpdateRows::read(std::string_view text) const {
  if (separator_ && text.find(*separator_) != std::string_view::npos) {
    return read_as(text, *separator_ == kBlanks ? kBlanksOrCommas : *separator_);
  }
  Reading mixed = read_as(text, kBlanksOrCommas);
  if (text.find_first_of("\t;,") == std::string_view::npos) return mixed;
  const char separator = detect_separator(text);
  if (separator == kBlanks) return mixed;
  Reading table = read_as(text, separator);
  const bool has_gap = separator == ',' && std::ranges::count(table.words, "") > 0;
  if (table.starts_update && (separator == ';' || has_gap)) return table;
  const bool is_mixed = mixed.starts_update &&
                        (!table.starts_update || (mixed.closed && is_whole_update(mixed.words)));
  return is_mixed || !table.closed ? std::move(mixed) : std::move(table);
}

/// Whether the row names the ends, and is no update and no sentence: "Mail from A to B".
bool UpdateRows::is_header(const Reading& reading) const {
  auto ends = wanted_ends(reading.row, source_);
  if (!ends) ends = end_columns(reading.row);
  if (!ends || reading.starts_update || reading.row.width() < 3) return false;
  return reading.separator != kBlanksOrCommas || reading.row.width() == 3 ||
         std::abs(ends->first - ends->second) == 1;
}

void UpdateRows::hear(std::string_view comment) {
  const bool was_silent = said_.style == Statement::Style::none;
  said_.hear(comment, source_.path.string(), line_);
  if (!was_silent || said_.style == Statement::Style::none) return;
  if (said_.undirected && !undirected_ && is_pipe(source_.path) && source_.warn) {
    source_.warn(fmt::format(
        "{} comes too late in a pipe; for an undirected graph, add --undirected", said_.quote));
  }
  if (timed_ && said_.style == Statement::Style::konect && source_.note) {
    source_.note(fmt::format("{}: the times are the last column; any weights are left out",
                             source_.path.string()));
  }
}

void UpdateRows::take_header(const Row& header) {
  header_ = header;
  direction_ = header.column({"type"});
  auto ends = wanted_ends(header, source_);
  if (!ends) ends = only_ends(header, nullptr);
  const auto [from, to] = ends.value();
  ColumnUses uses(header.cells);
  uses.take("source", from);
  uses.take("target", to);
  bool is_guess = false;
  if (timed_) {
    columns_ = {from, to, time_column(header, from, to, source_.time_column)};
    uses.take("time", columns_.back());
    is_guess = source_.time_column.empty() && !header.column(kTime);
  } else {
    auto [sign, weight, spare] = change_columns(header, from, to, source_);
    columns_ = {sign, from, to};
    if (weight) columns_.push_back(*weight);
    spare_ = std::move(spare);
    uses.take("sign", sign);
    uses.take("weight", weight);
    const std::string asked = fold_name(source_.weight_column);
    is_guess = weight && (asked.empty() ? !is_weight_name(header[*weight])
                                        : asked != fold_name(header[*weight]));
  }
  if ((is_guess || !uses.left_out().empty()) && source_.note)
    source_.note(fmt::format("{}: {}", source_.path.string(), uses.describe()));
}

/// Whether the lines read so far may be titles above `header`.
bool UpdateRows::has_only_titles(const Reading& header) const {
  if (ahead_.empty()) return true;
  // "Messages of 2024" looks like an event, but is one cell of a table.
  const std::string& top = ahead_.front().text;
  if (read(top).starts_update) return read_as(top, header.separator).words.size() == 1;
  return timed_ || names_ends(header.row) || wanted_ends(header.row, source_);
}

/// Reads on to the header or the first update. Returns false if more lines must come first.
bool UpdateRows::pass_top(double seconds) {
  while (ahead_.size() < kMostTitleRows) {
    const bool has_update = !ahead_.empty() && read(ahead_.front().text).starts_update;
    std::optional<std::string> text = lines_.next(has_update ? 0 : seconds);
    if (!text) return has_update || lines_.ended();
    line_ = lines_.number();
    if (holds_nothing(*text)) {
      if (ahead_.empty()) hear(trim(*text));
      continue;
    }
    if (const auto declared = ahead_.empty() ? declared_separator(*text) : std::nullopt) {
      separator_ = declared;
      continue;
    }
    const Reading reading = read(*text);
    if (reading.words.empty()) continue;
    if (is_header(reading) && has_only_titles(reading)) {
      if (reading.separator != kBlanksOrCommas) separator_ = reading.separator;
      take_header(reading.row);
      ahead_.clear();
      break;
    }
    // Timed events may have a header with unknown names, if that row cannot be a malformed event.
    const bool is_words =
        line_ == 1 ? !is_numeral(reading.words.front()) && !is_numeral(reading.words.back())
                   : reading.words.size() > 2 && std::ranges::none_of(reading.words, is_numeral);
    if (timed_ && is_words && !has_update) {
      ahead_.clear();
      continue;
    }
    ahead_.push_back({line_, std::move(*text)});
    if (reading.starts_update && (!timed_ || ahead_.size() > 1)) break;
  }
  return true;
}

void UpdateRows::check(const Reading& reading) const {
  if (!reading.closed) throw BadLine(nullptr, "a quote is not closed");
  if (std::ranges::any_of(reading.words, [](auto& word) { return word.find('\0') != word.npos; }))
    throw BadLine(nullptr, "a zero byte: this is not a text file");
  if (columns_.empty()) {
    if (!reading.starts_update && is_header(reading) && names_ends(reading.row)) {
      throw BadLine(nullptr,
                    "a header stands below an update; if that is a title, put # before it");
    }
  } else if (reading.row.width() > header_.width()) {
    throw BadLine(nullptr, "the row has {} cells, and its header {}", reading.row.width(),
                  header_.width());
  } else if (!timed_ && !reading.starts_update) {
    throw BadLine(nullptr, "column {} holds no + or -; if another does, name it 'op'",
                  columns_.front() + 1);
  }
  if (std::ranges::any_of(spare_, [&](int k) { return is_numeral(reading.row[k]); })) {
    throw BadLine(nullptr, "the weights may be any of {}; choose one with --weight",
                  ColumnUses(header_.cells).list(spare_));
  }
}

std::optional<UpdateRow> UpdateRows::next(double seconds) {
  started_ = started_ || pass_top(seconds);
  if (!started_) return std::nullopt;
  if (ahead_.empty()) {
    std::optional<std::string> text = lines_.next(seconds);
    if (!text) return std::nullopt;
    ahead_.push_back({lines_.number(), std::move(*text)});
  }
  line_ = ahead_.front().number;
  UpdateRow row{std::move(ahead_.front().text)};
  ahead_.pop_front();
  // Concatenated files repeat their byte-order mark and their header.
  if (row.text.starts_with(kByteOrderMark)) row.text.erase(0, kByteOrderMark.size());
  if (holds_nothing(row.text)) return row;
  Reading reading = read(row.text);
  if (reading.row.width() == 0 || reading.row.cells == header_.cells) return row;
  check(reading);
  if (direction_ && !undirected_ && source_.warn &&
      fold_name(reading.row[*direction_]) == "undirected") {
    source_.warn(
        fmt::format("{}:{}: this edge is undirected, but the graph is not; add --undirected",
                    source_.path.string(), line_));
    direction_.reset();
  }
  row.words = std::move(reading.words);
  if (row.words.empty()) row.words.emplace_back();  // Only other columns are filled.
  for (std::string& word : row.words) word = std::string(unguarded(word));
  if (timed_ && said_.bipartite && row.words.size() == 3) row.words[1].insert(0, kRightSide);
  if (row.words.size() == (timed_ ? 3 : 4)) marks_.see(row.words.back());
  row.notation = marks_.notation(reading.separator);
  return row;
}

}  // namespace qapx::io::detail
