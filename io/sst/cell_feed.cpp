#include "qapx/io/sst/cell_feed.hpp"

#include <algorithm>

#include "qapx/core/sst/rows.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kLongestRow = 8 << 20;
constexpr int kMostQuotedLines = 8;

}  // namespace

bool is_annotation(const CellRow& row) {
  const std::string_view name = row.cells.empty() ? std::string_view() : row.cells.front();
  return name == "#group" || name == "#datatype" || name == "#default";
}

CellFeed::CellFeed(const std::filesystem::path& path)
    : name_(path.string()), lines_(path, kLongestRow) {}

std::optional<CellFeed::Line> CellFeed::next_line() {
  while (std::optional<std::string> text = lines_.next(kPatienceSeconds)) {
    if (lines_.number() == 1) refuse_binary(*text, name_);
    if (text->size() > kLongestRow) {
      throw error(lines_.number(), fmt::format("a line may have {} bytes", kLongestRow));
    }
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

std::optional<CellRow> CellFeed::find_start(const SeriesSource& source) {
  TableHead head;
  for (bool more = true; more;) {
    std::optional<Line> line = next_line();
    if (!line && !drained() && source.interrupted()) return std::nullopt;
    if (line && line->text.starts_with('#')) {
      CellRow row;
      std::string_view text = line->text;
      take_row(text, detect_separator(text), row.cells);
      if (is_annotation(row)) annotate(row, false);
    }
    more = line ? head.add(std::move(*line)) : !drained();
  }
  const std::optional<TableStart> start = head.start();
  if (head.last_line() == 0) throw InputError("{}: it is empty", name_);
  if (!start) {
    throw error(head.last_line(), "no row of numbers has come; give a table or a list of samples");
  }
  if (!start->doubt.empty()) source.warn(error(start->rows.front().number, start->doubt).what());
  separator_ = start->separator;
  is_list_ = start->is_list;
  splitter_ =
      RowSplitter(is_list_ ? ';' : separator_);  // In a list, a comma is part of the number.
  notation_ = marks_.notation(separator_);
  for (const Line& line : start->rows) add_row(line);
  CellRow header{start->header.number, 0, {}};
  std::string_view text = start->header.text;
  take_row(text, separator_, header.cells);
  return header;
}

void CellFeed::add_row(const Line& line) {
  if (is_comment(line.text, separator_) && !is_missing(line.text)) return;
  rows_.push_back({line.number, sst::now(), std::move(spare_)});
  std::string_view text = line.text;
  // A comma that ends a list's line marks an empty cell.
  if (is_list_ && text.ends_with(',') && take_row(text, ',', rows_.back().cells)) return;
  if (!splitter_.take(text)) throw error(line.number, "a quote is never closed");
  rows_.back().cells.assign(splitter_.cells().begin(), splitter_.cells().end());
}

const CellRow* CellFeed::peek(std::size_t ahead) {
  while (rows_.size() <= ahead && !fault_) {
    const std::size_t before = rows_.size();
    try {
      const std::optional<Line> line = next_line();
      if (!line) return nullptr;
      add_row(*line);
    } catch (const InputError&) {
      rows_.resize(before);
      fault_ = std::current_exception();
    }
  }
  if (rows_.empty()) std::rethrow_exception(fault_);
  return ahead < rows_.size() ? &rows_[ahead] : nullptr;
}

const CellRow* CellFeed::annotation(std::string_view name) const {
  const auto found = std::ranges::find_if(
      annotations_, [&](const CellRow& row) { return row.cells.front() == name; });
  return found == annotations_.end() ? nullptr : &*found;
}

void CellFeed::annotate(const CellRow& row, bool first) {
  std::erase_if(annotations_,
                [&](const CellRow& old) { return first || old.cells[0] == row.cells[0]; });
  annotations_.push_back(row);
}

void CellFeed::pop() {
  spare_ = std::move(rows_.front().cells);
  rows_.pop_front();
}

void CellFeed::learn_notation(std::string_view cell) {
  if (marks_.any()) return;
  marks_.see(cell);
  notation_ = marks_.notation(separator_);
}

}  // namespace qapx::io::detail
