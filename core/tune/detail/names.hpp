#pragma once

#include <cctype>

namespace qapx::tune::detail {

/// Whether a character may stand in a parameter's name, or in a word of a program's output.
inline bool in_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace qapx::tune::detail
