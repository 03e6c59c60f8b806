// Where the samples of a table begin, below any title, settings, header and units.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qapx::io::detail {

/// An empty cell, or a word such as NaN, NA, null or inf.
bool is_missing(std::string_view cell);

/// Also if it is ambiguous.
bool is_numeral(std::string_view cell);

/// Neither of those.
bool is_text(std::string_view cell);

/// Such as 2024-01-31, 31/01/2024 or 12:00.
bool is_stamp(std::string_view cell);

bool is_time_name(std::string_view name);

struct NumberedLine {
  std::int64_t number = 0;
  std::string text;
};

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
  [[nodiscard]] std::size_t skip_units(std::size_t header, char separator) const;

  std::optional<char> declared_;
  std::vector<NumberedLine> lines_;
  std::optional<std::size_t> first_;  ///< The first row of samples.
};

}  // namespace qapx::io::detail
