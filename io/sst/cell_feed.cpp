#include "qapx/io/sst/cell_feed.hpp"

#include <algorithm>

#include "qapx/core/sst/rows.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kLongestRow = 8 << 20;
constexpr int kMostQuotedLines = 8;
constexpr double kPatienceSeconds = 0.1;

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> cells;
  take_row(text, separator, cells);
  return cells;
}

/// Such as 2024-01-31, 31/01/2024 or 12:00.
bool is_stamp(const std::string& cell) {
  const std::size_t end = cell.find_first_not_of("0123456789");
  return end > 0 && end < cell.size() && std::string_view("-/.:").find(cell[end]) != cell.npos;
}

/// A row of samples starts with a number or a time. If it starts with a label or an empty cell, it
/// has a number and stands below a header. Titles, and headers such as "time,1,2", do neither.
bool holds_samples(const std::vector<std::string>& cells, const std::vector<std::string>& above) {
  const auto filled = std::ranges::find_if_not(cells, is_missing);
  if (filled == cells.end()) return !cells.empty();
  const bool headed = above.size() >= std::max<std::size_t>(2, cells.size());
  if (filled == cells.begin() && is_stamp(*filled))
    return headed || cells.size() > 1 || is_numeral(*filled);
  if (std::ranges::none_of(cells, is_numeral)) return false;
  const auto is_word = [](const std::string& cell) {
    return !is_numeral(cell) && !is_missing(cell);
  };
  return headed || (!cells.front().empty() && std::ranges::none_of(cells, is_word));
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

CellFeed::CellFeed(const std::filesystem::path& path)
    : name_(path.string()), lines_(path, kLongestRow) {}

std::optional<CellFeed::Line> CellFeed::next_line() {
  while (std::optional<std::string> text = lines_.next(kPatienceSeconds)) {
    if (lines_.number() == 1) refuse_binary(*text, name_);
    if (text->find('\0') != std::string::npos) {
      throw error(lines_.number(), "a zero byte: this is not text; a pipe must carry UTF-8");
    }
    if (text->find_first_not_of(' ') == std::string::npos) continue;
    Line line{lines_.number(), std::move(*text)};
    if (unclosed_) line = {unclosed_->number, unclosed_->text + ' ' + line.text};
    unclosed_.reset();
    if (line.text.starts_with("# ")) continue;
    std::string_view rest = line.text;
    if (rest.find('"') == rest.npos || take_row(rest, detect_separator(rest), spare_)) return line;
    unclosed_ = std::move(line);
    if (lines_.number() - unclosed_->number >= kMostQuotedLines) break;
  }
  if (unclosed_ && (drained() || lines_.number() - unclosed_->number >= kMostQuotedLines)) {
    throw error(unclosed_->number, "a quote is never closed");
  }
  return std::nullopt;
}

std::optional<CellRow> CellFeed::find_start(const std::function<bool()>& interrupted) {
  std::optional<char> declared;
  Line above{0, ""};
  for (std::size_t titles = 0; titles <= kMostTitleRows;) {
    std::optional<Line> line = next_line();
    if (!line && drained()) break;
    if (!line && interrupted()) return std::nullopt;
    if (!line) continue;
    if (const std::optional<char> separator = declared_separator(line->text)) {
      declared = separator;
      continue;
    }
    // A row whose last cells are empty may lack the header's separator.
    separator_ = declared.value_or(detect_separator(line->text));
    const char upper = detect_separator(above.text);
    if (!declared && separator_ == ',' && (upper == ';' || upper == '\t')) separator_ = upper;
    const std::vector<std::string> cells = split(line->text, separator_);
    std::vector<std::string> header = split(above.text, separator_);
    if (cells.empty() || is_comment(line->text, separator_)) continue;
    if (!holds_samples(cells, header)) {
      above = std::move(*line);
      ++titles;
      continue;
    }
    // "2,5" below a lone name is a decimal comma.
    if (separator_ == ',' && header.size() == 1 && cells.size() == 2 && is_numeral(line->text) &&
        line->text.find('.') == std::string::npos) {
      separator_ = ';';
    }
    notation_ = infer_notation(separator_, false, false);
    add_row(*line);
    return CellRow{above.number, 0, std::move(header)};
  }
  if (above.number == 0) throw InputError("{}: it is empty", name_);
  throw error(above.number, "no row of numbers has come; give a table or a list of samples");
}

void CellFeed::add_row(const Line& line) {
  if (is_comment(line.text, separator_) && !is_missing(line.text)) return;
  rows_.push_back({line.number, sst::now(), std::move(spare_)});
  std::string_view text = line.text;
  if (!take_row(text, separator_, rows_.back().cells)) {
    throw error(line.number, "a quote is never closed");
  }
}

const CellRow* CellFeed::peek(std::size_t ahead) {
  while (rows_.size() <= ahead) {
    const std::optional<Line> line = next_line();
    if (!line) return nullptr;
    add_row(*line);
  }
  return &rows_[ahead];
}

void CellFeed::pop() {
  spare_ = std::move(rows_.front().cells);
  rows_.pop_front();
}

void CellFeed::learn_notation(std::string_view cell) {
  if (point_shown_ || comma_shown_) return;
  const std::optional<char> mark = decimal_mark_shown(cell);
  point_shown_ = mark == '.';
  comma_shown_ = mark == ',';
  notation_ = infer_notation(separator_, point_shown_, comma_shown_);
}

}  // namespace qapx::io::detail
