// Lines, ids and weights in a TextShare's text, where a '\n' always stops a scan.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/io/graph/detail/text_share.hpp"
#include "qapx/io/text/eight_bytes.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/row_splitter.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

using graph::Id;

/// Any number with at most this many digits fits in an Id.
inline constexpr std::ptrdiff_t kSafeDigits = 19;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

inline const char* skip_spaces(const char* at) {
  while (is_space(*at)) ++at;
  return at;
}

inline const char* next_line(const char* at) {
  while (*at != '\n') ++at;
  return at + 1;
}

/// The rest of the line, without spaces at its ends.
inline std::string_view line_at(const char* at) {
  at = skip_spaces(at);
  const char* end = next_line(at) - 1;
  while (end > at && is_space(end[-1])) --end;
  return {at, end};
}

/// Whether the line is blank or starts with '#' or '%'.
inline bool is_remark(const char* line) {
  const char first = *skip_spaces(line);
  return first == '\n' || first == '#' || first == '%';
}

/// Splits the row at `at` and returns the start of the next, or null if a quote stays open. Whether
/// it does must not depend on how much text a part has at hand.
inline const char* split_record(RowSplitter& splitter, const char* at, const char* end) {
  std::string_view text(at, end);
  if (!splitter.take(text)) return nullptr;
  const char* const next = text.data();
  const bool fits = std::cmp_less_equal(next - at, kLongestRecord) || next == next_line(at);
  return fits ? next : nullptr;
}

/// Moves `at` past its digits and returns their value, which is right for up to kSafeDigits. The
/// first eight are converted in one 64-bit word (SWAR), with no branch on how many there are.
inline Id take_digits(const char*& at) {
  Id value = load_eight(at) ^ ('0' * kEveryByte);
  const std::uint64_t above_nine = (value | (value + (0x80 - 10) * kEveryByte)) & 0x80 * kEveryByte;
  const int count = std::countr_zero(above_nine) / 8;
  if (count == 0) return 0;
  value <<= 64 - 8 * count;
  value = (value * 10 + (value >> 8)) & 0x00FF00FF00FF00FF;
  value = (value * 100 + (value >> 16)) & 0x0000FFFF0000FFFF;
  value = (value * 10000 + (value >> 32)) & 0xFFFFFFFF;
  const char* end = at + count;
  for (; is_digit(*end); ++end) value = 10 * value + (*end - '0');
  at = end;
  return value;
}

inline std::optional<Id> whole_number(std::string_view text) {
  Id value = 0;
  if (!text.empty() && std::ssize(text) <= kSafeDigits) {
    for (const char c : text) {
      if (!is_digit(c)) return std::nullopt;
      value = 10 * value + (c - '0');
    }
    return value;
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The id whose decimal spelling is `text`. There is none for "007".
inline std::optional<Id> plain_id(std::string_view text) {
  if (text.empty() || !is_digit(text[0]) || (text[0] == '0' && text.size() > 1)) return {};
  return whole_number(text);
}

/// The id that a table of reals holds as "12.0" or "1.2e+01".
inline std::optional<Id> real_id(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if (!(value >= 0 && value < 0x1p53) || value != std::floor(value)) return std::nullopt;
  if (text.find('.') == std::string_view::npos) return std::nullopt;
  return static_cast<Id>(value);
}

inline bool is_weight(double value) { return std::isfinite(value) && value >= 0; }

/// The fast path for plain digits with at most one decimal mark. It gives nothing unless `notation`
/// makes that mark a decimal one.
inline std::optional<double> short_decimal(std::string_view text, Notation notation) {
  // With so few digits, both operands of the division are exact, so it rounds correctly.
  constexpr std::size_t kExactDigits = 15;
  if (text.size() > kExactDigits) return std::nullopt;
  const char* at = text.data();
  const char* const end = at + text.size();
  std::int64_t digits = 0;
  std::int64_t scale = 1;
  for (; at < end && is_digit(*at); ++at) digits = 10 * digits + (*at - '0');
  if (at == text.data()) return std::nullopt;
  if (at == end) return static_cast<double>(digits);
  const Notation::Mark mark = *at == '.' ? notation.point : notation.comma;
  if ((*at != '.' && *at != ',') || mark != Notation::Mark::decimal) return std::nullopt;
  for (++at; at < end && is_digit(*at); ++at, scale *= 10) digits = 10 * digits + (*at - '0');
  if (at != end) return std::nullopt;
  return static_cast<double>(digits) / static_cast<double>(scale);
}

/// The weight that `text` spells. Throws BadLine at `line` if there is none.
inline double parse_weight(std::string_view text, Notation notation, const char* line) {
  if (const auto quick = short_decimal(text, notation)) return *quick;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (notation.point != Notation::Mark::decimal || error != std::errc{} ||
      end != text.data() + text.size() || !std::isfinite(value)) {
    if (text.empty()) throw BadLine(line, "the weight is missing");
    const auto number = parse_number(text, notation);
    if (!number) throw BadLine(line, "the weight {}", why_not_a_number(text));
    value = to_double(*number);
  }
  if (!is_weight(value)) {
    throw BadLine(line, "the weight {} is negative; weights must be 0 or more", excerpt(text));
  }
  return std::abs(value);  // Turns -0 into 0.
}

/// The words of one line, between blanks.
class Words {
 public:
  explicit Words(const char* line) : at_(skip_spaces(line)) {}

  [[nodiscard]] const char* at() const { return at_; }
  [[nodiscard]] bool more() const { return *at_ != '\n'; }

  /// Empty at the end of the line.
  std::string_view word() {
    const char* const start = at_;
    while (more() && !is_space(*at_)) ++at_;
    const std::string_view text(start, at_);
    at_ = skip_spaces(at_);
    return text;
  }

  /// `what` names the number in a message.
  Id whole(const char* what) {
    const char* end = at_;
    const Id value = take_digits(end);
    if (end == at_ || end - at_ > kSafeDigits || !(is_space(*end) || *end == '\n')) {
      return unusual_whole(what);
    }
    at_ = skip_spaces(end);
    return value;
  }

  double weight() { return parse_weight(word(), {}, at_); }

  /// The start of the next line. Throws if this one has more words.
  [[nodiscard]] const char* finish() const {
    if (more()) throw BadLine(at_, "{} is more than this line may hold", excerpt(line_at(at_)));
    return at_ + 1;
  }

 private:
  Id unusual_whole(const char* what) {
    if (!more()) throw BadLine(at_, "{} is missing", what);
    const std::string_view text = word();
    if (const auto value = whole_number(text)) return *value;
    throw BadLine(at_, "{} must be a whole number from 0 to 2^64 - 1, not {}", what, excerpt(text));
  }

  const char* at_;
};

}  // namespace qapx::io::detail
