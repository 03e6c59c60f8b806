// The rows of a stream of updates, typed between blanks or saved as a table.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  /// `timed` rows have a time in place of a sign.
  UpdateRows(const std::filesystem::path& path, bool timed);

  /// Nothing if no line came within about `seconds`. Throws BadLine at an open quote.
  std::optional<UpdateRow> next(double seconds);

  [[nodiscard]] bool ended() const { return ahead_.empty() && lines_.ended(); }
  /// Of the last row.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  struct Reading {
    char separator;
    Row row{};  ///< As in the file.
    std::vector<std::string> words{};
    bool closed = true;  ///< Its quotes are.
    bool fits = false;   ///< It has the shape of an update.
  };

  [[nodiscard]] Reading read_as(std::string_view text, char separator) const;
  [[nodiscard]] Reading read(std::string_view text) const;
  bool take_header(const Reading& reading);
  bool pass_titles(const Reading& first);

  LineFeed lines_;
  std::deque<NumberedLine> ahead_;  ///< Read in the search for a header.
  bool timed_;
  std::int64_t line_ = 0;
  bool started_ = false;
  std::optional<char> separator_;  ///< From "sep=" or the header.
  Row header_;
  std::vector<int> columns_;  ///< Of the words, if the header names them.
  DecimalMarks marks_;
};

}  // namespace qapx::io::detail
