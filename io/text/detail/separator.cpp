#include "qapx/io/text/detail/separator.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::io::detail {
namespace {

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  take_row(line, kBlanks, words);
  return words;
}

bool starts_with_two_numbers(std::string_view line) {
  const std::vector<std::string> words = words_of(line);
  const auto is_whole = [](const std::string& word) {
    return !word.empty() && word.find_first_not_of("0123456789") == word.npos;
  };
  return words.size() >= 2 && is_whole(words[0]) && is_whole(words[1]) && !line.starts_with('"');
}

}  // namespace

char edge_list_separator(std::string_view head) {
  constexpr std::string_view kSpaces = " \t\r";
  constexpr int kSampleLines = 1000;
  std::string lines;
  int count = 0;
  for (std::string_view rest = head; !rest.empty() && count < kSampleLines;) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line.remove_prefix(std::min(line.find_first_not_of(kSpaces), line.size()));
    if (line.empty() || line.starts_with('#') || line.starts_with('%')) continue;
    // "1 2 0,5" has a decimal comma.
    if (count++ == 0 && starts_with_two_numbers(line)) return kBlanks;
    lines.append(line.substr(0, line.find_last_not_of(kSpaces) + 1)) += '\n';
  }
  const std::string_view first = std::string_view(lines).substr(0, lines.find('\n'));
  if (first.find('|') != first.npos && first.find_first_of(" \t,;") == first.npos) return '|';
  return detect_separator(count > 0 ? lines : head);
}

char row_separator(std::string_view row, std::string_view above) {
  const char own = detect_separator(row);
  const char upper = detect_separator(above);
  if (own == ';' && upper == ',') return detect_separator(fmt::format("{}\n{}", above, row));
  if (own != ',') return own;
  // A row whose last cells are empty may lack the header's separator.
  if (upper != kBlanks) return upper;
  // Below "t v", the row "0 10,5" has a decimal comma.
  const std::vector<std::string> cells = words_of(row);
  const auto is_value = [](const std::string& cell) {
    return !is_text(cell) && !cell.ends_with(',');
  };
  const bool fits = cells.size() == words_of(above).size() && cells.size() > 1 &&
                    (is_value(cells.front()) || is_stamp(cells.front())) &&
                    std::all_of(cells.begin() + 1, cells.end(), is_value);
  return fits ? kBlanks : own;
}

std::string_view advice_on_extra_cells(std::span<const std::string> cells, char separator) {
  const auto may_be_one = [](const std::string& left, const std::string& right) {
    return left.find('.') == left.npos && is_numeral(left) && parse_digits(right);
  };
  const bool has_points = std::ranges::any_of(
      cells, [](const std::string& cell) { return decimal_mark_shown(cell) == '.'; });
  if (separator == ',' && !has_points &&
      std::ranges::adjacent_find(cells, may_be_one) != cells.end())
    return "name every column, or put quotes around a cell that holds the separator, such as a "
           "decimal comma";
  return "name every column, or put quotes around a cell that holds the separator";
}

}  // namespace qapx::io::detail
