// Text files as people save them. Every reader of text starts here.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "qapx/io/compat/text.hpp"

struct gzFile_s;

namespace qapx::io {

inline constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The content of a file or a pipe, gzipped or not, through `decode_text`. "-" is standard input.
/// A sheet of a workbook comes as CSV. Throws InputError if it cannot be read or is longer than
/// `max_bytes`.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes = kMaxTextBytes);

/// Turns UTF-8, UTF-16 or Windows-1252 with any line ends into UTF-8 with '\n' and no byte-order
/// mark. Throws InputError for binary data; `name` is the file that the message names.
std::string decode_text(std::string bytes, std::string_view name);

// For readers that take a file in pieces.

/// Throws InputError if the last read of `file` met a fault.
void confirm_unpacked(gzFile_s* file, std::string_view name);
/// Fills `bytes`, unless the file ends first, and returns their number.
std::size_t read_unpacked(gzFile_s* file, std::span<char> bytes, std::string_view name);
/// Throws InputError if `text` is packed or has a zero byte.
void refuse_binary(std::string_view text, std::string_view name);

/// `text` without spaces, tabs and no-break spaces at its ends.
std::string_view trim(std::string_view text);

/// The form in which names of columns are compared: "Reached Target" gives "reached_target".
std::string fold_name(std::string_view name);

/// `text` in quotes for a message: cut if long, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace qapx::io
