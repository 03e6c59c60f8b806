// Which columns of a table are streams, and their values.
#include <algorithm>
#include <limits>

#include "qapx/io/sst/cell_feed.hpp"
#include "qapx/io/sst/series.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io::detail {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

std::string_view cell_of(const CellRow& row, int column) {
  return column < std::ssize(row.cells) ? std::string_view(row.cells[column]) : std::string_view();
}

class TextSeries final : public SeriesReader {
 public:
  explicit TextSeries(const SeriesSource& source) : feed_(source.path), warn_(source.warn) {
    std::optional<CellRow> header = feed_.find_start(source);
    if (!header) return;
    const CellRow& first = *feed_.peek();
    // A lone cell above several is a title.
    if (header->cells.size() == 1 && first.cells.size() > 1) header->cells.clear();
    const bool headed = !header->cells.empty();
    width_ = (headed ? header->cells : first.cells).size();
    width_line_ = headed ? header->line : first.line;
    require_stream_count(source, width_);

    std::vector<std::string> names(width_);
    for (int k = 0; k < std::ssize(names); ++k) {
      names[k] = unguarded(cell_of(*header, k));
      if (names[k].empty()) names[k] = width_ == 1 ? "value" : fmt::format("column{}", k + 1);
    }
    // Columns with neither a name nor a first value are a margin.
    std::vector<int> filled;
    for (int k = 0; k < std::ssize(names); ++k) {
      if (!headed || !cell_of(*header, k).empty() || !cell_of(first, k).empty())
        filled.push_back(k);
    }
    choose_time(source, names, filled, *header);
    choose_streams(source, names, filled);
  }

  Read next(sst::Record& record) override {
    const CellRow* row = feed_.peek();
    // With a time column, a row of empty cells is only spacing.
    for (; row != nullptr && time_ && row->cells.empty(); row = feed_.peek()) feed_.pop();
    if (row == nullptr) return feed_.ended() ? Read::end : Read::waiting;
    if (row->cells.size() > width_) {
      throw feed_.error(row->line,
                        fmt::format("{} cells, but line {} has {}; put quotes around a cell that "
                                    "holds the separator, such as a decimal comma",
                                    row->cells.size(), width_line_, width_));
    }
    record.values.resize(chosen_.size());
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      const std::optional<double> value =
          holds_notes(*row, k) ? kMissing : value_of(*row, chosen_[k]);
      if (!value) return Read::waiting;
      record.values[k] = *value;
    }
    if (time_) record.time = cell_of(*row, *time_);
    record.arrival = row->arrival;
    feed_.pop();
    return Read::row;
  }

 private:
  enum class Content { unseen, numbers, notes };

  void choose_time(const SeriesSource& source, const std::vector<std::string>& names,
                   const std::vector<int>& filled, const CellRow& header) {
    const int first = filled.front();
    const bool unnamed = cell_of(header, first).empty();
    if (source.time) {
      if (*source.time != "none") time_ = find_column(source, names, "time", *source.time);
    } else if (filled.size() > 1) {
      const std::string_view cell = cell_of(*feed_.peek(), first);
      time_ = is_stamp(cell) ? first : find_time(names, first);
      if (!time_ && (is_text(cell) || (unnamed && !header.cells.empty()))) time_ = first;
    }
    if (time_) layout_.time = cell_of(header, *time_).empty() ? "time" : names[*time_];
  }

  void choose_streams(const SeriesSource& source, const std::vector<std::string>& names,
                      const std::vector<int>& filled) {
    const CellRow& first = *feed_.peek();
    for (const std::string& wanted : source.streams) {
      chosen_.push_back(find_column(source, names, "stream", wanted));
    }
    std::vector<int> texts;
    for (const int k : source.streams.empty() ? filled : std::vector<int>()) {
      if (k != time_) (is_text(cell_of(first, k)) ? texts : chosen_).push_back(k);
    }
    if (chosen_.empty()) {
      const int k = texts.empty() ? filled.back() : texts.front();
      throw feed_.error(first.line, fmt::format("no column besides the time holds numbers; column "
                                                "{} has {}",
                                                k + 1, excerpt(cell_of(first, k))));
    }
    if (!texts.empty()) {
      source.warn(fmt::format("{} column{} of text left out, such as {} with {} on line {}",
                              texts.size(), texts.size() == 1 ? "" : "s", excerpt(names[texts[0]]),
                              excerpt(cell_of(first, texts[0])), first.line));
    }
    for (const int k : chosen_) layout_.streams.push_back(names[k]);
    const bool may_leave_out = source.streams.empty() && chosen_.size() > 1;
    contents_.assign(chosen_.size(), may_leave_out ? Content::unseen : Content::numbers);
  }

  /// A column that starts empty shows what it holds by its first filled cell.
  bool holds_notes(const CellRow& row, std::size_t stream) {
    Content& content = contents_[stream];
    const std::string_view cell = cell_of(row, chosen_[stream]);
    if (content == Content::unseen && !is_missing(cell)) {
      content = is_numeral(cell) ? Content::numbers : Content::notes;
      if (content == Content::notes) {
        warn_(fmt::format("the column {} is left out: it has {} on line {}",
                          excerpt(layout_.streams[stream]), excerpt(cell), row.line));
      }
    }
    return content == Content::notes;
  }

  /// Nothing while an ambiguous numeral waits for later rows to show their decimal mark.
  std::optional<double> value_of(const CellRow& row, int column) {
    constexpr std::size_t kMostAhead = 100;
    const std::string_view cell = cell_of(row, column);
    feed_.learn_notation(cell);
    for (std::size_t ahead = 0;; ++ahead) {
      if (const auto number = parse_number(cell, feed_.notation())) return to_double(*number);
      if (is_missing(cell)) return kMissing;
      if (!is_numeral(cell) || ahead == kMostAhead) break;
      const CellRow* const later = feed_.peek(ahead);
      if (later == nullptr && feed_.drained()) break;
      if (later == nullptr) return std::nullopt;
      for (const int k : chosen_) feed_.learn_notation(cell_of(*later, k));
    }
    throw feed_.error(row.line, fmt::format("column {}: {}", column + 1, why_not_a_number(cell)));
  }

  CellFeed feed_;
  std::function<void(const std::string&)> warn_;
  std::size_t width_ = 0;
  std::int64_t width_line_ = 0;
  std::optional<int> time_;
  std::vector<int> chosen_;
  std::vector<Content> contents_;  ///< Of each chosen column.
};

}  // namespace

std::unique_ptr<SeriesReader> open_text_series(const SeriesSource& source) {
  return std::make_unique<TextSeries>(source);
}

}  // namespace qapx::io::detail
