#pragma once

#include <string_view>

namespace qapx {

/// The release, such as "0.2.0".
std::string_view version();

std::string_view compiler();
bool is_optimised();

}  // namespace qapx
