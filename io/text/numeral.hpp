// Numbers as people and spreadsheets write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "qapx/core/number.hpp"

namespace qapx::io {

/// What the separator means in "1.234" and in "1,234", the two forms that do not show it.
struct Notation {
  enum class Mark { decimal, thousands, unknown };
  Mark point = Mark::decimal;
  Mark comma = Mark::unknown;
};

/// The finite number that `text` spells, if any: an integer for digits alone, else a real. Takes a
/// sign, an exponent, a decimal point or comma, and digits grouped in threes.
std::optional<Number> parse_number(std::string_view text, Notation notation = {});

/// The commonest case of `parse_number`, for loops over millions of cells: up to 18 digits alone.
inline std::optional<std::int64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.size() > 18) return std::nullopt;
  std::int64_t value = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return std::nullopt;
    value = 10 * value + (c - '0');
  }
  return value;
}

/// Whether `text` is a number in some notation.
bool is_numeral(std::string_view text);

/// Why `parse_number` refuses `text`, as the end of a message.
std::string why_not_a_number(std::string_view text);

/// The decimal mark that `text` proves its writer to use: '.' for "0.25" or "1,234,567", ',' for
/// "2,5", and nothing for "12", "1,234" or a word.
std::optional<char> decimal_mark_shown(std::string_view text);

/// Settles "1.234" and "1,234" by the decimal marks that a table's other cells have shown.
/// Semicolons alone suggest decimal commas, since spreadsheets write them for that reason.
Notation infer_notation(char separator, bool point_shown, bool comma_shown);

/// The decimal marks that the cells of a table have shown so far.
class DecimalMarks {
 public:
  void see(std::string_view cell);
  [[nodiscard]] bool has_point() const { return point_; }
  [[nodiscard]] bool any() const { return point_ || comma_; }
  [[nodiscard]] Notation notation(char separator) const {
    return infer_notation(separator, point_, comma_);
  }

 private:
  bool point_ = false;
  bool comma_ = false;
};

}  // namespace qapx::io
