// The rows of a table that is still being written. Unlike `Table`, it settles the separator at the
// first row of numbers, and the notation as the cells show it.
#pragma once

#include <deque>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/error.hpp"
#include "qapx/io/sst/series.hpp"
#include "qapx/io/sst/table_head.hpp"
#include "qapx/io/text/line_feed.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/row_splitter.hpp"

namespace qapx::io::detail {

struct CellRow {
  std::int64_t line = 0;
  double arrival = 0;
  std::vector<std::string> cells;
};

/// Whether it is one of the rows, such as "#group", above a header of InfluxDB's annotated CSV.
bool is_annotation(const CellRow& row);

class CellFeed {
 public:
  explicit CellFeed(const std::filesystem::path& path);

  /// Reads past any title to the first row of samples, which stays to be taken. Returns the header,
  /// which may have no cells, or nothing if the source is interrupted.
  std::optional<CellRow> find_start(const SeriesSource& source);

  /// The row `ahead` places from the next, or null if it has not come yet. Blank lines and comments
  /// are no rows. A bad line counts as the end, and throws only once it is the next.
  const CellRow* peek(std::size_t ahead = 0);
  void pop();
  [[nodiscard]] bool ended() const { return rows_.empty() && drained() && !fault_; }
  [[nodiscard]] bool drained() const { return lines_.ended() || fault_; }
  [[nodiscard]] std::size_t lines_read() const { return lines_.number(); }
  /// The rows that have been read and not yet taken.
  [[nodiscard]] std::size_t rows_at_hand() const { return rows_.size(); }
  [[nodiscard]] char separator() const { return separator_; }

  /// The annotation `name` of the present table, or null.
  [[nodiscard]] const CellRow* annotation(std::string_view name) const;
  /// The `first` of a table's annotations replaces those of the table before.
  void annotate(const CellRow& row, bool first);

  /// Lets the cells of later rows settle what "1,234" means.
  void learn_notation(std::string_view cell);
  [[nodiscard]] Notation notation() const { return notation_; }

  [[nodiscard]] InputError error(std::int64_t line, std::string_view message) const {
    return InputError("{}:{}: {}", name_, line, message);
  }

 private:
  using Line = NumberedLine;

  std::optional<Line> next_line();
  void add_row(const Line& line);

  std::string name_;
  LineFeed lines_;
  std::optional<Line> unclosed_;  ///< Lines that end within quotes.
  char separator_ = ',';
  bool is_list_ = false;
  RowSplitter splitter_{separator_};
  DecimalMarks marks_;
  Notation notation_;
  std::deque<CellRow> rows_;
  std::vector<std::string> spare_;  ///< The last row's cells, kept to reuse their memory.
  std::vector<CellRow> annotations_;
  std::exception_ptr fault_;
};

}  // namespace qapx::io::detail
