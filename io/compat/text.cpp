#include "qapx/io/compat/text.hpp"

#include <algorithm>

#include "qapx/io/text/detail/decoder.hpp"

namespace qapx::io {
namespace {

/// Decodes `bytes` to UTF-8. A byte-order mark is kept, even at the start of the file.
std::string converted(std::string_view bytes, const std::string& encoding, std::string_view name,
                      std::size_t offset) {
  std::string text;
  detail::TextDecoder(encoding, name, std::max<std::size_t>(offset, 1)).append(bytes, text, true);
  return text;
}

}  // namespace

std::optional<std::endian> utf16_order(std::string_view bytes) {
  const std::string encoding = detail::detect_encoding(bytes);
  if (encoding == "UTF-8") return std::nullopt;
  return encoding == "UTF-16LE" ? std::endian::little : std::endian::big;
}

std::string from_utf16(std::string_view bytes, std::endian order, std::string_view name,
                       std::size_t offset) {
  return converted(bytes, order == std::endian::little ? "UTF-16LE" : "UTF-16BE", name, offset);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of release 0.1.
std::string as_utf8(std::string bytes) { return converted(bytes, "UTF-8", "", 0); }

}  // namespace qapx::io
