// Where the samples of a table begin, below any title, settings, header and units.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/line_feed.hpp"

namespace qapx::io::detail {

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
  [[nodiscard]] std::optional<std::size_t> first_with_units() const;
  void add_labelled(std::size_t index, char separator);
  void add_plain(std::size_t index, char separator);

  std::optional<char> declared_;
  std::vector<NumberedLine> lines_;
  std::optional<std::size_t> first_;  ///< The first row of samples.
  bool below_settings_ = false;       ///< The row above it has a label and numbers.
};

}  // namespace qapx::io::detail
