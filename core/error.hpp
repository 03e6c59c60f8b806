#pragma once

#include <stdexcept>
#include <utility>

#include "qapx/core/detail/fmt.hpp"

namespace qapx {

/// A fault in what the user gave: an option, a file or a limit. The message names the file, the
/// line, the value and the remedy, as far as they exist. Any other exception is a fault of qapx or
/// of the machine.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace qapx
