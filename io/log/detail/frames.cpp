#include "qapx/io/log/detail/frames.hpp"

#include <algorithm>
#include <bit>
#include <istream>
#include <ostream>

#include <zlib.h>

#include "qapx/core/error.hpp"
#include "qapx/core/version.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kVersionBytes = 4;
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kChecksumBytes = 4;
static_assert(kLengthBytes + kChecksumBytes == kFrameOverhead);
constexpr std::uint64_t kReadBytes = 1 << 20;

std::string to_little_endian(std::uint64_t value, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(value >> (8 * i));
  return bytes;
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  }
  return value;
}

/// The CRC-32 of `bytes`, after others whose CRC-32 is `before`.
std::uint32_t crc_of(std::string_view bytes, std::uint32_t before = 0) {
  if (bytes.empty()) return before;  // zlib would start anew on a null pointer.
  return ::crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// The checksum covers the length too, so that the zeros that a power cut can leave never make a
/// valid frame.
std::uint32_t checksum(std::uint64_t length, std::uint32_t payload_checksum) {
  return ::crc32_combine(crc_of(to_little_endian(length, kLengthBytes)), payload_checksum,
                         static_cast<z_off_t>(length));
}

std::string_view payload_of(std::string_view frame) {
  return frame.substr(kLengthBytes, frame.size() - kFrameOverhead);
}

/// The bits in which the checksum of a frame of this size differs from the one that it stores.
std::uint32_t syndrome(std::string_view frame) {
  const std::string_view payload = payload_of(frame);
  return checksum(payload.size(), crc_of(payload)) ^
         from_little_endian(frame.substr(frame.size() - kChecksumBytes));
}

/// Fails the stream if it holds fewer bytes. Reads in pieces, so that a damaged length cannot
/// allocate much more than the file holds.
std::string read_bytes(std::istream& stream, std::uint64_t size) {
  std::string bytes;
  while (stream && bytes.size() < size) {
    const std::size_t done = bytes.size();
    const std::uint64_t piece = std::min(size - done, kReadBytes);
    bytes.resize(done + piece);
    stream.read(&bytes[done], static_cast<std::streamsize>(piece));
  }
  return bytes;
}

}  // namespace

std::string preamble(const FrameFormat& format) {
  return std::string(format.magic) + to_little_endian(format.version, kVersionBytes);
}

bool read_preamble(std::istream& stream, const FrameFormat& format,
                   const std::filesystem::path& path) {
  const std::string magic = read_bytes(stream, format.magic.size());
  const auto found =
      static_cast<std::int64_t>(from_little_endian(read_bytes(stream, kVersionBytes)));
  if (!stream || magic != format.magic || found == 0) return false;
  require_known_version(path, found, format.version);
  return true;
}

void append_frame(std::string& bytes, const std::function<void()>& fill) {
  const std::size_t start = bytes.size();
  bytes.append(kLengthBytes, '\0');
  fill();
  const std::string_view payload = std::string_view(bytes).substr(start + kLengthBytes);
  const std::string length = to_little_endian(payload.size(), kLengthBytes);
  bytes += to_little_endian(checksum(payload.size(), crc_of(payload)), kChecksumBytes);
  bytes.replace(start, kLengthBytes, length);
}

std::optional<std::size_t> whole_frame_size(std::string_view bytes) {
  const std::uint64_t length = from_little_endian(bytes.substr(0, kLengthBytes));
  if (bytes.size() < kFrameOverhead || length > bytes.size() - kFrameOverhead) return std::nullopt;
  return length + kFrameOverhead;
}

std::optional<std::string_view> sound_payload(std::string_view bytes) {
  const std::optional<std::size_t> size = whole_frame_size(bytes);
  return size ? payload_despite_length(bytes.substr(0, *size)) : std::nullopt;
}

std::optional<std::string_view> payload_despite_length(std::string_view frame) {
  if (frame.size() < kFrameOverhead || syndrome(frame) != 0) return std::nullopt;
  return payload_of(frame);
}

std::optional<std::size_t> corrected_frame_size(std::string_view bytes) {
  const std::uint64_t claimed = from_little_endian(bytes.substr(0, kLengthBytes));
  for (std::uint64_t bit = 1; bit != 0 && bytes.size() >= kFrameOverhead; bit <<= 1) {
    const std::uint64_t length = claimed ^ bit;
    if (length <= bytes.size() - kFrameOverhead &&
        syndrome(bytes.substr(0, length + kFrameOverhead)) == 0)
      return length + kFrameOverhead;
  }
  return std::nullopt;
}

std::optional<std::string> corrected_payload(std::string_view frame) {
  if (frame.size() < kFrameOverhead) return std::nullopt;
  const std::uint32_t found = syndrome(frame);
  std::string payload(payload_of(frame));
  if (std::popcount(found) <= 1) return payload;
  // Flipping the payload's last bit changes the CRC by its polynomial. For each earlier bit, that
  // change is multiplied by x, modulo the polynomial.
  constexpr std::uint32_t kPolynomial = 0xEDB88320;
  std::uint32_t change = kPolynomial;
  for (std::size_t bit = 8 * payload.size(); bit-- > 0;) {
    if (change == found) {
      payload[bit / 8] = static_cast<char>(payload[bit / 8] ^ 1 << bit % 8);
      return payload;
    }
    change = change >> 1 ^ (change & 1) * kPolynomial;
  }
  return std::nullopt;
}

FrameWriter::FrameWriter(std::ostream& stream) : stream_(stream) {
  stream_ << std::string(kLengthBytes, '\0');
}

void FrameWriter::write(std::string_view piece) {
  stream_ << piece;
  length_ += piece.size();
  payload_checksum_ = crc_of(piece, payload_checksum_);
}

void FrameWriter::finish() {
  stream_ << to_little_endian(checksum(length_, payload_checksum_), kChecksumBytes);
  stream_.seekp(-static_cast<std::streamoff>(kLengthBytes + length_ + kChecksumBytes),
                std::ios::cur);
  stream_ << to_little_endian(length_, kLengthBytes);
  stream_.seekp(0, std::ios::end);
}

FrameReader::FrameReader(std::istream& stream) : stream_(stream) {
  const std::string length = read_bytes(stream_, kLengthBytes);
  left_ = from_little_endian(length);
  checksum_ = crc_of(length);
}

bool FrameReader::read(std::string& bytes, std::uint64_t most) {
  const std::string piece = read_bytes(stream_, std::min(left_, most));
  if (!stream_ || piece.empty()) return false;
  left_ -= piece.size();
  checksum_ = crc_of(piece, checksum_);
  bytes += piece;
  return true;
}

bool FrameReader::finish() {
  for (std::string skipped; read(skipped, kReadBytes);) skipped.clear();
  const std::uint64_t stored = from_little_endian(read_bytes(stream_, kChecksumBytes));
  return stream_ && stored == checksum_;
}

void require_known_version(const std::filesystem::path& path, std::int64_t found,
                           std::int64_t newest) {
  if (found > newest) {
    throw InputError("{}: format version {} is newer than the {} that qapx {} reads; upgrade qapx",
                     path.string(), found, newest, version());
  }
}

}  // namespace qapx::io::detail
