// Where the samples of a table begin, below any title, settings, header and units.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/io/text/line_feed.hpp"

namespace qapx::io::detail {

/// An empty cell, or a word such as NaN, NA, null or inf.
bool is_missing(std::string_view cell);

/// Neither that nor a numeral.
bool is_text(std::string_view cell);

/// Such as 2024-01-31, 31/01/2024 or 12:00.
bool is_stamp(std::string_view cell);

/// 0 if `name` is no time's, 1 for a mere hint such as "index", and more for "date" and "time".
int time_hint(std::string_view name);
inline bool is_time_name(std::string_view name) { return time_hint(name) > 0; }

struct TableStart {
  char separator = ',';
  bool is_list = false;  ///< One column, in which a comma belongs to its number.
  NumberedLine header;   ///< Its number is 0 if there is none.
  std::span<const NumberedLine> rows;
  std::string doubt;  ///< About the first row, if it can be read in two ways.
};

class TableHead {
 public:
  /// Returns whether more lines are needed.
  bool add(NumberedLine line);

  /// Nothing if no line holds samples.
  [[nodiscard]] std::optional<TableStart> start() const;

  [[nodiscard]] std::int64_t last_line() const { return lines_.empty() ? 0 : lines_.back().number; }

 private:
  [[nodiscard]] std::string_view above(std::size_t index) const;
  [[nodiscard]] char separator_at(std::size_t index) const;
  [[nodiscard]] std::optional<std::size_t> names_above_units(std::size_t units,
                                                             char separator) const;
  void add_labelled(std::size_t index, char separator);
  void add_plain(std::size_t index, char separator);

  std::optional<char> declared_;
  std::vector<NumberedLine> lines_;
  std::optional<std::size_t> first_;  ///< The first row of samples.
  bool below_settings_ = false;       ///< The row above it has a label and numbers.
};

}  // namespace qapx::io::detail
