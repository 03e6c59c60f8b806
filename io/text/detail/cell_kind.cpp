#include "qapx/io/text/detail/cell_kind.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

bool is_in_list(std::string_view list, std::string_view word) {
  return !word.empty() && list.find(fmt::format(" {} ", fold_name(word))) != list.npos;
}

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

bool is_text(std::string_view cell) { return !is_numeral(cell) && !is_missing(cell); }

bool is_stamp(std::string_view cell) {
  const std::size_t end = cell.find_first_not_of("0123456789");
  return end > 0 && end < cell.size() && cell.find_first_of("-/.:", end) == end &&
         !is_numeral(cell);
}

int time_hint(std::string_view name) {
  if (name.starts_with('#') || name.starts_with('%')) name.remove_prefix(1);
  const std::string folded = fold_name(name.substr(0, name.find_first_of("([")));
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, folded) != names.end();
  };
  if (among({"time", "times", "timestamp", "timestamps", "time_stamp", "stamp", "datetime",
             "date_time", "unix_time", "unixtime", "time_s", "time_ms", "time_us", "time_ns"})) {
    return 3;
  }
  if (folded == "date") return 2;
  return among({"t", "ts", "epoch", "index", "row", "step", "year", "month", "day", "unnamed:_0"})
             ? 1
             : 0;
}

}  // namespace qapx::io::detail
