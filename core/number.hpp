#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "qapx/core/detail/fmt.hpp"

namespace qapx {

/// A value in the user's terms: an exact 64-bit integer where the input was whole, else a real.
using Number = std::variant<std::int64_t, double>;

inline double to_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

/// The shortest text that reads back as the same value.
inline std::string to_string(const Number& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

}  // namespace qapx
