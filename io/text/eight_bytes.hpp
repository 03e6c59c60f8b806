// Scanning text eight bytes at a time, in one 64-bit integer.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace qapx::io {

/// Multiplying a byte by this constant repeats it in all eight bytes of a word.
inline constexpr std::uint64_t kEveryByte = 0x0101010101010101;

/// Loads eight bytes as a little-endian word, so that the first is in the lowest bits.
inline std::uint64_t load_eight(const char* at) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return std::endian::native == std::endian::little ? bytes : __builtin_bswap64(bytes);
}

/// The first character that is one of `wanted`, or `end`.
template <class... Chars>
const char* find_any(const char* at, const char* end, Chars... wanted) {
  for (; end - at >= 8; at += 8) {
    // In the result, the lowest set bit lies in the first byte that equals `c`.
    const auto equal = [bytes = load_eight(at)](unsigned char c) {
      const std::uint64_t difference = bytes ^ (c * kEveryByte);
      return (difference - kEveryByte) & ~difference & 0x80 * kEveryByte;
    };
    if (const std::uint64_t found = (equal(wanted) | ...)) return at + std::countr_zero(found) / 8;
  }
  while (at < end && ((*at != wanted) && ...)) ++at;
  return at;
}

}  // namespace qapx::io
