#include "qapx/io/text/detail/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

constexpr Notation kBothDecimal{Notation::Mark::decimal, Notation::Mark::decimal};

std::size_t digits_at(std::string_view text, std::size_t at) {
  if (at >= text.size()) return 0;
  return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
}

/// The length of the one of `marks` that stands at `at`, or 0.
std::size_t mark_at(std::string_view text, std::size_t at,
                    std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (text.substr(at).starts_with(mark)) return mark.size();
  }
  return 0;
}

std::size_t blank_at(std::string_view text, std::size_t at) {
  return mark_at(text, at, {" ", "\t", "\u00A0", "\u202F"});
}

/// Skips blanks, and also a terminal's colour codes.
void skip_blanks(std::string_view& text) {
  for (std::size_t length = 1; length > 0; text.remove_prefix(length)) {
    const std::size_t end =
        text.starts_with("\x1B[") ? text.find_first_not_of("0123456789;", 2) : text.npos;
    length = end != text.npos && text[end] == 'm' ? end + 1 : blank_at(text, 0);
  }
}

/// Removes a sign, digits with marks between them, and an exponent. It is empty if there are none.
std::string take_numeral(std::string_view& text, DigitMarks marks) {
  const std::size_t start = mark_at(text, 0, {"-", "+", "\u2212"});
  std::size_t end = start + digits_at(text, start);
  for (bool fraction = false;;) {
    const std::size_t point = mark_at(text, end, {"."});
    std::size_t mark = point;
    if (mark == 0 && end > start && marks.commas) mark = mark_at(text, end, {","});
    if (mark == 0 && end > start && !fraction) {
      mark = mark_at(text, end, {"'", "_", "\u00A0", "\u202F", marks.spaces ? " " : "_"});
      if (digits_at(text, end + mark) != 3) break;
    }
    if (mark == 0 || digits_at(text, end + mark) == 0) break;
    fraction = fraction || point > 0;
    end += mark + digits_at(text, end + mark);
  }
  if (end == start) return {};
  std::string numeral(text.substr(0, end));
  std::ranges::replace(numeral, '_', '\'');
  // Fortran writes "12." and "1.5D+03".
  if (numeral.find('.') == numeral.npos) end += mark_at(text, end, {"."});
  const std::size_t exponent =
      mark_at(text, end, {"e+", "e-", "E+", "E-", "D+", "D-", "d+", "d-", "e", "E"});
  if (const std::size_t digits = exponent > 0 ? digits_at(text, end + exponent) : 0) {
    numeral.append("e").append(text.substr(end + 1, exponent - 1 + digits));
    end += exponent + digits;
  }
  text.remove_prefix(end);
  return numeral;
}

/// Removes letters, and signs such as "%", "°" and "/".
std::string_view take_unit_word(std::string_view& text) {
  std::size_t end = 0;
  for (; end < text.size() && blank_at(text, end) == 0; ++end) {
    const auto c = static_cast<unsigned char>(text[end]);
    const bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    if (!letter && c < 0x80 && c != '%' && c != '/') break;
    if (mark_at(text, end, {"±", "\u2212"}) > 0) break;
  }
  if (end > 0 && text[end - 1] == '/') --end;
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

Unit take_unit(std::string_view& text) {
  std::string_view rest = text;
  skip_blanks(rest);
  const bool apart = rest.size() < text.size();
  const std::size_t bracket = mark_at(rest, 0, {"(", "["});
  rest.remove_prefix(bracket);
  Unit unit = unit_named(take_unit_word(rest));
  if (unit.name.empty() || (bracket > 0 && (!unit.known || mark_at(rest, 0, {")", "]"}) == 0)))
    return {};
  rest.remove_prefix(bracket);
  if (apart && (digits_at(rest, 0) > 0 || mark_at(rest, 0, {"=", ":", "_", " ="}) > 0)) return {};
  // In "12 min 10 max 15", "min" means minimum and not minutes.
  if (unit.name == "min" && rest.find(" max") < 16) return {};
  text = rest;
  if (!unit.kind.empty() || !rest.starts_with(' ')) return unit;
  // A multiplier may stand before a unit, as in "1.2K req/s".
  rest.remove_prefix(1);
  const std::string_view word = take_unit_word(rest);
  if (word.empty() || digits_at(rest, 0) > 0 || mark_at(rest, 0, {"=", ":", "_"}) > 0) return unit;
  text = rest;
  return unit_named(fmt::format("{} {}", unit.name, word));
}

std::optional<double> decimal_value(std::string_view numeral) {
  const std::optional<Number> number = parse_number(numeral, kBothDecimal);
  return number ? std::optional(to_double(*number)) : std::nullopt;
}

/// Removes "1:02:03", "1:02:03.5", "2-01:02:03" or "2:03.5", and returns its seconds. "2:03" is
/// none, as it may start with hours or with minutes.
std::optional<double> take_clock(std::string_view& text) {
  std::size_t end = digits_at(text, 0);
  if (end == 0 || end > 9) return std::nullopt;
  double seconds = decimal_value(text.substr(0, end)).value_or(0);
  if (std::string_view rest = text.substr(end); rest.starts_with('-') && rest.find(':') == 3) {
    rest.remove_prefix(1);  // Slurm writes days as in "2-01:02:03".
    const std::optional<double> clock = take_clock(rest);
    if (clock) text = rest;
    return clock ? std::optional(86400 * seconds + *clock) : std::nullopt;
  }
  int fields = 1;
  for (; fields < 3 && mark_at(text, end, {":"}) > 0; ++fields, end += 3) {
    if (digits_at(text, end + 1) != 2 || text[end + 1] > '5') return std::nullopt;
    seconds = 60 * seconds + decimal_value(text.substr(end + 1, 2)).value_or(0);
  }
  const std::size_t places = mark_at(text, end, {".", ","}) > 0 ? digits_at(text, end + 1) : 0;
  if (fields == 1 || (fields == 2 && places == 0)) return std::nullopt;
  if (places > 0) {
    seconds += decimal_value(fmt::format("0.{}", text.substr(end + 1, places))).value_or(0);
    end += 1 + places;
  }
  text.remove_prefix(end);
  return seconds;
}

/// Removes a sum of times in falling units, such as "1m23.4s", "1 h 5 min" or "2 days 00:00:05".
std::optional<double> take_sum_of_times(std::string_view& text) {
  const Unit second = unit_named("s");
  double sum = 0;
  double last = HUGE_VAL;  // The size of the previous unit, in seconds.
  int parts = 0;
  bool spelled_out = false;  // The previous unit is a whole word, as in "1 minute, 5 seconds".
  std::string_view after = text;
  for (bool whole = true; whole; ++parts) {
    std::string_view rest = after;
    if (spelled_out) rest.remove_prefix(mark_at(rest, 0, {", and ", ", ", " and "}));
    skip_blanks(rest);
    if (const auto clock = parts > 0 && last >= 86400 ? take_clock(rest) : std::nullopt) {
      text = rest;
      return sum + *clock;
    }
    if (digits_at(rest, 0) == 0) break;
    const std::string numeral = take_numeral(rest, {true, false});
    skip_blanks(rest);
    const std::string_view word = take_unit_word(rest);
    const auto size = convert(1, unit_named(word == "m" ? "min" : word), second);
    const std::optional<double> count = decimal_value(numeral);
    if (!size || !count || *size >= last || *count * *size > last) break;
    sum += *count * *size;
    last = *size;
    spelled_out = word == "day" || word.size() > 3;
    after = rest;
    whole = digits_at(numeral, 0) == numeral.size();
  }
  if (parts < 2 || !std::isfinite(sum)) return std::nullopt;
  text = after;
  return sum;
}

}  // namespace

std::optional<double> Quantity::value(Notation notation) const {
  if (seconds) return seconds;
  std::optional<Number> number = parse_number(numeral, notation);
  // A measurement may exceed a 64-bit integer.
  constexpr std::size_t kSafeDigits = 18;
  if (!number && numeral.size() > kSafeDigits) number = parse_number(numeral + "e0", notation);
  return number ? std::optional(to_double(*number)) : std::nullopt;
}

std::optional<Quantity> take_quantity(std::string_view& text, DigitMarks marks) {
  if (const auto seconds = take_clock(text)) return Quantity{{}, unit_named("s"), seconds};
  std::string_view rest = text;
  std::string numeral = take_numeral(rest, marks);
  if (numeral.empty()) return std::nullopt;
  Unit unit = take_unit(rest);
  if (!rest.empty() && (unit.is_time() || unit.name == "m")) {
    if (const auto seconds = take_sum_of_times(text)) return Quantity{{}, unit_named("s"), seconds};
  }
  text = rest;
  return Quantity{std::move(numeral), std::move(unit)};
}

std::optional<Quantity> parse_quantity(std::string_view cell) {
  if (is_numeral(cell)) return Quantity{std::string(cell), {}};
  if (const std::size_t sign = mark_at(cell, 0, {"$", "€", "£", "¥"})) {
    const std::string_view amount = trim(cell.substr(sign));
    if (is_numeral(amount)) return Quantity{std::string(amount), unit_named(cell.substr(0, sign))};
  }
  std::optional<Quantity> quantity = take_quantity(cell);
  const bool whole =
      quantity && cell.empty() && (quantity->seconds || is_numeral(quantity->numeral));
  return whole ? quantity : std::nullopt;
}

std::string why_not_a_quantity(std::string_view cell) {
  if (const auto quantity = parse_quantity(cell)) return why_not_a_number(quantity->numeral);
  const std::size_t colon = digits_at(cell, 0);
  if (colon > 0 && cell.size() == colon + 3 && cell[colon] == ':' &&
      digits_at(cell, colon + 1) == 2) {
    return excerpt(cell) + " is ambiguous: it may start with hours or with minutes; write H:MM:SS";
  }
  return why_not_a_number(cell);
}

}  // namespace qapx::io::detail
