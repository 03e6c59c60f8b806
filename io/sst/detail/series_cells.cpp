#include "qapx/io/sst/detail/series_cells.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "qapx/io/text/detail/quantity.hpp"
#include "qapx/io/text/detail/separator.hpp"

namespace qapx::io::detail {
namespace {

/// Removes the digits at the start, and counts them.
std::size_t skip_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

bool skip_mark(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

/// Such as "Jan 31, 2024" and "31-Jan-24": two numbers, and a month among the first words.
bool spells_month(std::string_view cell) {
  constexpr std::string_view kMonths =
      " jan january feb february mar march apr april may jun june jul july aug august sep sept "
      "september oct october nov november dec december ";
  bool month = false;
  int numbers = 0;
  for (int part = 0; part < 4 && !cell.empty(); ++part) {
    const std::string_view word = cell.substr(0, cell.find_first_of(" ,-/."));
    month = month || is_in_list(kMonths, word);
    numbers += !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0 ? 1 : 0;
    cell.remove_prefix(std::min(cell.find_first_not_of(" ,-/.", word.size()), cell.size()));
  }
  return month && numbers >= 2;
}

/// The numeral of a cell that is in the stream's own unit, as nearly all are.
std::string_view before_unit(std::string_view cell, const std::optional<Unit>& unit) {
  if (!unit || !cell.ends_with(unit->name)) return {};
  return unit->name.empty() ? cell : trim(cell.substr(0, cell.size() - unit->name.size()));
}

}  // namespace

bool is_absent(std::string_view cell) {
  return is_missing(cell) || is_in_list(" unavailable unknown undefined no_data ", cell);
}

bool is_date(std::string_view cell) {
  std::string_view rest = cell;
  const std::size_t first = skip_digits(rest);
  const char mark = rest.empty() ? ' ' : rest.front();
  if (first == 0 || (mark != '-' && mark != '/' && mark != '.')) return spells_month(cell);
  rest.remove_prefix(1);
  const std::size_t second = skip_digits(rest);
  if (second == 0 || second > 2) return spells_month(cell);
  if (rest.empty()) return first == 4 && second == 2 && mark == '-';
  const std::size_t third = skip_mark(rest, mark) ? skip_digits(rest) : 0;
  const bool short_year = third == 2 && (mark == '/' || (first == 2 && second == 2));
  const bool ends = rest.empty() || rest.find_first_of(" T,_") == 0;
  return ends && (first == 4 ? third == 1 || third == 2 : first <= 2 && (third == 4 || short_year));
}

bool is_clock(std::string_view cell) {
  if (std::ranges::count(cell, ':') > 3) return false;  // A network address.
  const std::size_t hours = skip_digits(cell);
  return (hours == 1 || hours == 2) && skip_mark(cell, ':') && skip_digits(cell) == 2;
}

std::optional<Unit> unit_of_cell(std::string_view cell) {
  const std::optional<Quantity> quantity = is_clock(cell) ? std::nullopt : parse_quantity(cell);
  return quantity && !quantity->unit.name.empty() ? std::optional(quantity->unit) : std::nullopt;
}

bool is_numbered_label(std::string_view cell) {
  return skip_digits(cell) > 0 && cell.size() == 1 && cell.front() >= 'A' && cell.front() <= 'F';
}

bool is_measure(std::string_view cell) {
  const std::optional<Unit> unit = unit_of_cell(cell);
  return unit && unit->known && !is_numbered_label(cell);
}

std::optional<double> read_sample(CellFeed& feed, int column, std::optional<Unit>& unit,
                                  std::span<const int> columns) {
  constexpr std::size_t kMostAhead = 100;
  const CellRow& row = *feed.peek();
  const std::string_view cell = cell_of(row, column);
  if (const std::string_view numeral = before_unit(cell, unit); !numeral.empty()) {
    feed.learn_notation(numeral);
    if (const auto number = parse_number(numeral, feed.notation())) return to_double(*number);
  }
  const auto refusal = [&](const std::string& why) {
    return feed.error(row.line, fmt::format("column {}: {}", column + 1, why));
  };
  const std::optional<Quantity> quantity = parse_quantity(cell);
  if (!quantity && is_absent(cell)) return std::numeric_limits<double>::quiet_NaN();
  if (!quantity) throw refusal(why_not_a_quantity(cell));
  feed.learn_notation(quantity->numeral);
  for (std::size_t ahead = 0; ahead <= kMostAhead; ++ahead) {
    if (const std::optional<double> value = quantity->value(feed.notation())) {
      if (!unit && (*value != 0 || !quantity->unit.name.empty())) unit = quantity->unit;
      if (!unit) return value;
      if (const auto converted = convert(*value, quantity->unit, *unit)) return converted;
      throw refusal(why_not_comparable(cell, quantity->unit, *unit));
    }
    const CellRow* const later = feed.peek(ahead);
    if (later == nullptr && feed.drained()) break;
    if (later == nullptr) return std::nullopt;
    for (const int k : columns) {
      if (const auto other = parse_quantity(cell_of(*later, k)))
        feed.learn_notation(other->numeral);
    }
  }
  throw refusal(why_not_a_quantity(cell));
}

void require_width(const CellFeed& feed, const CellRow& row, std::size_t width,
                   std::int64_t width_line) {
  if (row.cells.size() <= width) return;
  throw feed.error(
      row.line, fmt::format("{} cells, but line {} has {}; {}", row.cells.size(), width_line, width,
                            advice_on_extra_cells(row.cells, feed.separator())));
}

}  // namespace qapx::io::detail
