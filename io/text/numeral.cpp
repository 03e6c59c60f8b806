#include "qapx/io/text/numeral.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

using Mark = Notation::Mark;

constexpr auto kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  for (const std::string_view sign : {"-", "+", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return sign != "+";
  }
  return false;
}

/// The digits of "1,234,567", if `text` has that shape with `separator` between the groups.
std::optional<std::string> ungroup(std::string_view text, std::string_view separator) {
  const std::size_t head = text.find(separator);
  if (head == 0 || head > 3 || text.front() == '0') return std::nullopt;
  std::string digits(text.substr(0, head));
  text.remove_prefix(head);
  while (text.starts_with(separator) && text.size() >= separator.size() + 3) {
    digits += text.substr(separator.size(), 3);
    text.remove_prefix(separator.size() + 3);
  }
  if (!text.empty() || !all_digits(digits)) return std::nullopt;
  return digits;
}

/// Whether the unsigned `text` reads both as a fraction and as grouped digits.
bool is_ambiguous(std::string_view text) {
  return text.size() <= 7 && (ungroup(text, ".") || ungroup(text, ","));
}

/// The position of the decimal mark in an unsigned numeral that is not ambiguous.
std::size_t find_decimal_mark(std::string_view text) {
  const auto last =
      std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '.' || c == ','; });
  if (last == text.rend()) return kNowhere;
  const std::size_t at = text.rend() - last - 1;
  return text.find(*last) == at ? at : kNowhere;
}

template <class T>
std::optional<Number> convert(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

/// `text` as C writes numbers, if it has the shape of one.
std::optional<std::string> in_c_notation(std::string_view text, Notation notation) {
  std::string plain = take_sign(text) ? "-" : "";
  std::size_t mark = find_decimal_mark(text);
  if (is_ambiguous(text)) {
    const Mark meaning = text[mark] == '.' ? notation.point : notation.comma;
    if (meaning == Mark::unknown) return std::nullopt;
    if (meaning == Mark::thousands) mark = kNowhere;
  }
  const std::size_t whole_end = mark != kNowhere ? mark : text.find_first_of("eE");
  const std::string_view whole = text.substr(0, whole_end);
  std::optional<std::string> digits;
  if (all_digits(whole)) digits = whole;
  for (const std::string_view separator : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    if (!digits) digits = ungroup(whole, separator);
  }
  if (!digits) return std::nullopt;
  plain += *digits;
  if (mark != kNowhere) plain += '.';
  plain += text.substr(mark != kNowhere ? mark + 1 : whole.size());
  return plain;
}

bool is_whole(std::string_view plain) { return all_digits(plain.substr(plain.starts_with('-'))); }

}  // namespace

std::optional<Number> parse_number(std::string_view text, Notation notation) {
  if (is_whole(text)) return convert<std::int64_t>(text);
  if (notation.point == Mark::decimal) {
    if (const auto real = convert<double>(text)) return real;
  }
  const auto plain = in_c_notation(text, notation);
  if (!plain) return std::nullopt;
  return is_whole(*plain) ? convert<std::int64_t>(*plain) : convert<double>(*plain);
}

bool is_numeral(std::string_view text) {
  return parse_number(text, {Mark::decimal, Mark::decimal}).has_value();
}

std::string why_not_a_number(std::string_view text) {
  if (text.empty()) return "a number is missing";
  std::string_view magnitude = text;
  take_sign(magnitude);
  const std::string word = fold_name(magnitude);
  std::string_view reason = "is not a number";
  if (word == "nan") {
    reason = "is NaN, not a number; give a finite value";
  } else if (word == "inf" || word == "infinity") {
    reason = "is infinite; give a finite value";
  } else if (is_ambiguous(magnitude)) {
    reason =
        "is ambiguous: its separator may mark decimals or thousands; remove it from "
        "thousands, or add a 0 to decimals";
  } else if (!magnitude.empty() && all_digits(magnitude)) {
    reason = "overflows a 64-bit integer; use a larger unit";
  } else if (double value = 0; std::from_chars(text.data(), text.data() + text.size(), value).ec ==
                               std::errc::result_out_of_range) {
    reason = "is beyond the range of double precision";
  }
  return fmt::format("{} {}", excerpt(text), reason);
}

std::optional<char> decimal_mark_shown(std::string_view text) {
  take_sign(text);
  if (all_digits(text) || is_ambiguous(text) || !parse_number(text)) return std::nullopt;
  if (const std::size_t mark = find_decimal_mark(text); mark != kNowhere) return text[mark];
  if (text.find(',') != kNowhere) return '.';
  if (text.find('.') != kNowhere) return ',';
  return std::nullopt;
}

Notation infer_notation(char separator, bool point_shown, bool comma_shown) {
  if (point_shown && comma_shown) return {Mark::unknown, Mark::unknown};
  if (point_shown) return {Mark::decimal, separator == ',' ? Mark::thousands : Mark::unknown};
  if (separator == ';') return {comma_shown ? Mark::thousands : Mark::unknown, Mark::decimal};
  if (comma_shown) return {Mark::unknown, Mark::decimal};
  return {};
}

void DecimalMarks::see(std::string_view cell) {
  if (point_ && cell.find(',') == kNowhere) return;
  const std::optional<char> mark = decimal_mark_shown(cell);
  point_ = point_ || mark == '.';
  comma_ = comma_ || mark == ',';
}

}  // namespace qapx::io
