#include "qapx/io/text/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <optional>

#include <zlib.h>

#include "qapx/core/detail/huge_pages.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/detail/workbook.hpp"

namespace qapx::io {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> kLead{0x00, 0xC0, 0xE0, 0xF0};
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLead[tail] | (code >> (6 * tail)));
  for (int k = tail - 1; k >= 0; --k) text += static_cast<char>(0x80 | ((code >> (6 * k)) & 0x3F));
}

bool is_utf8(std::string_view bytes) {
  const auto either = [](char a, char b) { return static_cast<char>(a | b); };
  if (static_cast<unsigned char>(std::accumulate(bytes.begin(), bytes.end(), '\0', either)) < 0x80)
    return true;
  int awaited = 0;
  for (const char byte : bytes) {
    const int ones = std::countl_one(static_cast<unsigned char>(byte));
    if ((ones == 1) != (awaited > 0) || ones > 4) return false;
    awaited = ones > 1 ? ones - 1 : awaited - ones;
  }
  return awaited == 0;
}

std::string from_windows_1252(std::string_view bytes) {
  // The code page equals Unicode but for the 32 characters from 0x80.
  constexpr std::u16string_view kFrom0x80 =
      u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kFrom0x80.size() == 32);
  std::string text;
  for (const char byte : bytes) {
    const char32_t code = static_cast<unsigned char>(byte);
    append_utf8(text, code >= 0x80 && code < 0xA0 ? kFrom0x80[code - 0x80] : code);
  }
  return text;
}

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

}  // namespace

std::optional<std::endian> utf16_order(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return std::endian::little;
  if (bytes.starts_with("\xFE\xFF")) return std::endian::big;
  const auto zero_at = [&](int k) {
    return bytes[k] == 0 && bytes[k + 2] == 0 && bytes[1 - k] != 0 && bytes[3 - k] != 0;
  };
  if (bytes.size() >= 4 && zero_at(1)) return std::endian::little;
  if (bytes.size() >= 4 && zero_at(0)) return std::endian::big;
  return std::nullopt;
}

std::string from_utf16(std::string_view bytes, std::endian order, std::string_view name,
                       std::size_t offset) {
  if (bytes.size() % 2 != 0) throw InputError("{}: the UTF-16 text is cut off", name);
  const std::size_t high = order == std::endian::little ? 1 : 0;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xF800) == 0xD800) {
      at += 2;
      if (code >= 0xDC00 || at == bytes.size() || (unit(at) & 0xFC00) != 0xDC00) {
        throw InputError("{}: invalid UTF-16 at byte {}; save the file as UTF-8", name,
                         offset + at - 2);
      }
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string as_utf8(std::string bytes) {
  if (!is_utf8(bytes)) return from_windows_1252(bytes);
  return bytes;
}

void refuse_binary(std::string_view text, std::string_view name) {
  if (text.starts_with("PK\3\4") || text.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("{}: this is a workbook or an archive, not text; save the sheet as CSV", name);
  }
  if (text.starts_with("\x1F\x8B")) {
    throw InputError("{}: this is compressed, not text; unpack it with gunzip", name);
  }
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
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(open_input(path), "rb"), gzclose);
  if (!file) fail_to_read(path);
  const auto require_room = [&](std::size_t size) {
    if (size > max_bytes) {
      throw InputError("{}: larger than the limit of {} MiB", name, max_bytes >> 20);
    }
  };
  std::error_code has_no_size;
  const std::size_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) require_room(size);

  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t count = read_unpacked(file.get(), chunk, name)) {
    require_room(bytes.size() + count);
    const std::string_view piece(chunk.data(), count);
    if (bytes.empty()) {  // Look before reading the rest, which may be huge or endless.
      if (!utf16_order(piece)) refuse_binary(piece, name);
      if (!has_no_size) qapx::detail::reserve_huge(bytes, size);
    }
    bytes += piece;
  }
  return decode_text(std::move(bytes), name);
}

std::string decode_text(std::string bytes, std::string_view name) {
  if (const auto order = utf16_order(bytes)) bytes = from_utf16(bytes, *order, name);
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  unify_line_ends(bytes);
  refuse_binary(bytes, name);
  return as_utf8(std::move(bytes));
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
