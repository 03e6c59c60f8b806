// What io/text/text.hpp declared in release 0.1 for readers that decode a file in pieces.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace qapx::io {

std::optional<std::endian> utf16_order(std::string_view bytes);

/// `offset` is the place of `bytes` in the file.
std::string from_utf16(std::string_view bytes, std::endian order, std::string_view name,
                       std::size_t offset = 0);

/// What is not UTF-8 is taken for Windows-1252.
std::string as_utf8(std::string bytes);

}  // namespace qapx::io
