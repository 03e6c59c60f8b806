// The cost in a program's output, read whole and with its unit.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/text/detail/quantity.hpp"
#include "qapx/io/tune/output.hpp"

namespace qapx::io::detail {

struct CostReading {
  std::string_view line;
  std::string_view text;  ///< The number and its unit.
  Quantity quantity = {};
  std::optional<double> value =
      {};                  ///< In that unit. Without one, it is not finite or has a fault.
  std::string fault = {};  ///< Why the text cannot be read whole.
};

/// The first number after `label` in the last line that has one; with no label, the last number.
/// Unless `comma` says otherwise, "1,234" is read as 1234: see CostCheck.
std::optional<CostReading> read_cost(std::string_view output, std::string_view label, Comma comma);

}  // namespace qapx::io::detail
