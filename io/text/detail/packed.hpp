// Files that hold their text in a packed form.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

struct gzFile_s;

namespace qapx::io::detail {

struct GzipCloser {
  void operator()(gzFile_s* file) const;
};

/// Owns zlib's handle of a file. zlib unpacks gzip, and passes any other content through.
using GzipFile = std::unique_ptr<gzFile_s, GzipCloser>;

/// Opens `path`, or standard input for "-", for `read_unpacked`. Throws InputError.
GzipFile open_unpacked(const std::filesystem::path& path);

/// A reader unpacks this many bytes of a gzipped file before it checks the size of the rest with
/// `unpacked_length`.
inline constexpr std::uint64_t kUnpackedOnTrust = 32 << 20;

/// Throws InputError, with the format's name, if `start` is that of an archive or a workbook.
void refuse_packed(std::string_view start, std::string_view name);

/// Counts the unpacked bytes of a regular file, gzipped or not, from `offset` up to the first of
/// `stops`. It keeps none of them, and stops counting once there are more than `most`.
std::uint64_t unpacked_length(const std::filesystem::path& path, std::uint64_t offset,
                              std::uint64_t most, std::string_view stops = {});

}  // namespace qapx::io::detail
