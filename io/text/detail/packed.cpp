#include "qapx/io/text/detail/packed.hpp"

#include <algorithm>
#include <string>

#include <zlib.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

void GzipCloser::operator()(gzFile_s* file) const { gzclose(file); }

GzipFile open_unpacked(const std::filesystem::path& path) {
  GzipFile file(gzdopen(open_input(path), "rb"));
  if (!file) fail_to_read(path);
  return file;
}

void refuse_packed(std::string_view start, std::string_view name) {
  if (start.starts_with("PK\3\4") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("{}: this is a workbook or an archive, not text; save the sheet as CSV", name);
  }
  if (start.starts_with("\x1F\x8B")) {
    throw InputError("{}: this is compressed, not text; unpack it with gunzip", name);
  }
  constexpr std::size_t kTarMark = 257;
  const bool is_tar = start.find("ustar", kTarMark) == kTarMark && start[kTarMark - 1] == '\0';
  if (start.starts_with("\xFD\x37zXZ") || start.starts_with("\x28\xB5\x2F\xFD") ||
      (start.starts_with("BZh") && start.find("1AY&SY") == 4) || is_tar) {
    throw InputError("{}: this is a tar, xz, zstd or bzip2 file; unpack it first", name);
  }
}

std::uint64_t unpacked_length(const std::filesystem::path& path, std::uint64_t offset,
                              std::uint64_t most, std::string_view stops) {
  const GzipFile file = open_unpacked(path);
  if (gzseek(file.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0) fail_to_read(path);
  std::string buffer(256 << 10, '\0');
  std::uint64_t length = 0;
  for (std::size_t count = buffer.size(); count == buffer.size() && length <= most;) {
    count = read_unpacked(file.get(), buffer, path.string());
    for (const char stop : stops) count = std::min(count, buffer.find(stop));
    length += count;
  }
  return length;
}

}  // namespace qapx::io::detail
