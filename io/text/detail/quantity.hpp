// A number with its unit, such as "2,300,000 ns", "1.5 GiB/s", "12%", "1m23.4s" or "0:01.30".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/text/detail/unit.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::io::detail {

struct Quantity {
  std::string numeral;  ///< As it was written, unless it is a sum of times or a clock time.
  Unit unit;
  /// The value of a sum of times or a clock time, whatever the notation.
  std::optional<double> seconds = {};

  /// In its own unit. Nothing if the numeral is malformed, or ambiguous in this notation.
  [[nodiscard]] std::optional<double> value(Notation notation) const;
};

/// The marks that may stand between the digits of one numeral, besides points, apostrophes,
/// underscores and no-break spaces.
struct DigitMarks {
  bool commas = true;
  bool spaces = true;
};

/// Removes the quantity that `text` starts with, if it starts with one. The word after the numeral
/// is its unit, unless that has a digit or is the label of another value.
std::optional<Quantity> take_quantity(std::string_view& text, DigitMarks marks = {});

/// The quantity that is the whole of `cell`, in some notation.
std::optional<Quantity> parse_quantity(std::string_view cell);

/// Why `cell` has no value, as the end of a message.
std::string why_not_a_quantity(std::string_view cell);

}  // namespace qapx::io::detail
