// Files that hold their text in a packed form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace qapx::io::detail {

/// A reader holds so much of a gzipped file before it asks `unpacked_length` what is to come.
inline constexpr std::uint64_t kUnpackedOnTrust = 32 << 20;

/// Throws InputError, with the format's name, if `start` is that of an archive or a workbook.
void refuse_packed(std::string_view start, std::string_view name);

/// The bytes that a regular file, gzipped or not, has from `offset` on, before any of `stops`. It
/// keeps none of them, and counts no further once they are more than `most`.
std::uint64_t unpacked_length(const std::filesystem::path& path, std::uint64_t offset,
                              std::uint64_t most, std::string_view stops = {});

}  // namespace qapx::io::detail
