#include "qapx/io/text/text.hpp"

#include <algorithm>
#include <array>

#include <zlib.h>

#include "qapx/core/detail/huge_pages.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/detail/decoder.hpp"
#include "qapx/io/text/detail/packed.hpp"
#include "qapx/io/text/detail/workbook.hpp"

namespace qapx::io {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

/// Finishes decoded text for a reader: unifies the line ends, and refuses binary data.
std::string checked_lines(std::string text, std::string_view name) {
  unify_line_ends(text);
  refuse_binary(text, name);
  return text;
}

}  // namespace

void refuse_binary(std::string_view text, std::string_view name) {
  detail::refuse_packed(text, name);
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw InputError("{}:{}: a zero byte: this is not a text file", name,
                     std::ranges::count(text.substr(0, at), '\n') + 1);
  }
}

void confirm_unpacked(gzFile_s* file, std::string_view name) {
  int code = Z_OK;
  gzerror(file, &code);
  if (code == Z_ERRNO) fail_to_read(name);
  if (code != Z_OK) {
    throw InputError("{}: the gzip data is {}; get the file again", name,
                     code == Z_BUF_ERROR ? "cut off" : "damaged");
  }
}

std::size_t read_unpacked(gzFile_s* file, std::span<char> bytes, std::string_view name) {
  const int count = gzread(file, bytes.data(), bytes.size());
  confirm_unpacked(file, name);
  return count;
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  if (const auto sheet = detail::as_sheet(path))
    return decode_text(detail::read_sheet(*sheet), path.string());
  const std::string name = path.string();
  const detail::GzipFile file = detail::open_unpacked(path);
  const auto require_room = [&](std::size_t size) {
    if (size > max_bytes) {
      throw InputError("{}: larger than the limit of {} MiB", name, max_bytes >> 20);
    }
  };
  std::error_code has_no_size;
  const std::size_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) require_room(size);

  std::array<char, 1 << 16> chunk{};
  std::size_t total = read_unpacked(file.get(), chunk, name);
  auto decoder = detail::TextDecoder::for_file({chunk.data(), total}, name);
  std::string text;
  if (!has_no_size) qapx::detail::reserve_huge(text, size);
  decoder.append({chunk.data(), total}, text);
  refuse_binary(text, name);  // Look before reading the rest, which may be huge or endless.
  bool may_surprise = gzdirect(file.get()) == 0 && !is_pipe(path);
  for (std::size_t count = total; count > 0; total += count) {
    require_room(total);
    if (may_surprise && total > detail::kUnpackedOnTrust) {
      const std::size_t unpacked = detail::unpacked_length(path, 0, max_bytes);
      require_room(unpacked);
      text.reserve(unpacked);
      may_surprise = false;
    }
    count = read_unpacked(file.get(), chunk, name);
    decoder.append({chunk.data(), count}, text, count == 0);
  }
  return checked_lines(std::move(text), name);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of release 0.1.
std::string decode_text(std::string bytes, std::string_view name) {
  std::string text;
  detail::TextDecoder::for_file(bytes, name).append(bytes, text, true);
  return checked_lines(std::move(text), name);
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string fold_name(std::string_view name) {
  std::string folded(trim(name));
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c == ' ' || c == '-') c = '_';
  }
  return folded;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::size_t length = std::min(text.size(), kLongest);
  while (length > 0 && length < text.size() && is_continuation(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

}  // namespace qapx::io
