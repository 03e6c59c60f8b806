// The rows of a stream of updates, typed between blanks or saved as a table.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "qapx/io/graph/detail/statement.hpp"
#include "qapx/io/graph/updates.hpp"
#include "qapx/io/text/line_feed.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {

struct UpdateRow {
  std::string text;
  /// "sign source target weight" or "source target time", if the row is sound. A title, a header,
  /// a comment and an empty row have none.
  std::vector<std::string> words{};
  Notation notation{};
};

class UpdateRows {
 public:
  explicit UpdateRows(const UpdateSource& source);

  void expect(bool undirected) { undirected_ = undirected; }

  /// Nothing if no line came within about `seconds`. Throws BadLine at a row that cannot be split.
  std::optional<UpdateRow> next(double seconds);

  [[nodiscard]] bool ended() const { return ahead_.empty() && lines_.ended(); }
  /// The line number of the last row.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  struct Reading {
    char separator;
    Row row{};  ///< As in the file.
    std::vector<std::string> words{};
    bool closed = true;          ///< All its quotes are closed.
    bool starts_update = false;  ///< It has a sign, or two ends and a time.
  };

  [[nodiscard]] Reading read_as(std::string_view text, char separator) const;
  [[nodiscard]] Reading read(std::string_view text) const;
  [[nodiscard]] bool is_header(const Reading& reading) const;
  [[nodiscard]] bool has_only_titles(const Reading& header) const;
  void hear(std::string_view comment);
  void take_header(const Row& header);
  bool pass_top(double seconds);
  void check(const Reading& reading) const;

  LineFeed lines_;
  std::deque<NumberedLine> ahead_;  ///< Read in the search for a header.
  bool timed_;                      ///< Rows have a time in place of a sign.
  UpdateSource source_;
  bool undirected_ = false;
  Statement said_;
  std::optional<int> direction_;  ///< Gephi's column of directions, until it has caused a warning.
  std::int64_t line_ = 0;
  bool started_ = false;
  std::optional<char> separator_;  ///< From "sep=" or the header.
  Row header_;
  std::vector<int> columns_;  ///< The column of each of UpdateRow::words, if the header names them.
  std::vector<int> spare_;    ///< Unused columns, one of which might hold the weights.
  DecimalMarks marks_;
};

}  // namespace qapx::io::detail
