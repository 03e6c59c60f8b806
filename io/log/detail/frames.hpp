// The envelope of journals and checkpoints: a preamble that names the format, then frames, each
// with its length and checksum.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace qapx::io::detail {

struct FrameFormat {
  std::string_view magic;
  std::uint32_t version;
};

inline constexpr std::size_t kFrameOverhead = 12;  ///< The length and the checksum.

std::string preamble(const FrameFormat& format);

/// Whether the stream starts as a file of this format. Throws InputError for a newer version.
bool read_preamble(std::istream& stream, const FrameFormat& format,
                   const std::filesystem::path& path);

/// Makes a frame of whatever `fill` appends to `bytes`, without copying it.
void append_frame(std::string& bytes, const std::function<void()>& fill);

/// The payload of the frame that starts `bytes`, if that is whole and has the right checksum.
std::optional<std::string_view> sound_payload(std::string_view bytes);

/// The size that the frame at the start of `bytes` claims to have, if that many bytes are there.
std::optional<std::size_t> whole_frame_size(std::string_view bytes);

/// The true size of the frame that starts `bytes`, if it is sound but for one bit of its length.
std::optional<std::size_t> corrected_frame_size(std::string_view bytes);

/// The payload of a frame that is known to fill `frame`, if all but its length is sound.
std::optional<std::string_view> payload_despite_length(std::string_view frame);

/// The repaired payload of such a frame, if one bit of the payload or the checksum has flipped. The
/// CRC tells which bit it is.
std::optional<std::string> corrected_payload(std::string_view frame);

/// Writes a frame whose payload comes in pieces. The stream must be able to seek.
class FrameWriter {
 public:
  explicit FrameWriter(std::ostream& stream);

  void write(std::string_view piece);

  /// Adds the checksum, and fills in the length.
  void finish();

 private:
  std::ostream& stream_;
  std::uint64_t length_ = 0;
  std::uint32_t payload_checksum_ = 0;
};

/// Reads the next frame's payload in pieces.
class FrameReader {
 public:
  explicit FrameReader(std::istream& stream);

  /// Appends at most `most` bytes. Returns false if none are left, or if the stream ends early.
  bool read(std::string& bytes, std::uint64_t most);

  /// Skips what is left, and says whether the frame was complete and had the right checksum.
  [[nodiscard]] bool finish();

  /// The checksum of the bytes read so far.
  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }

 private:
  std::istream& stream_;
  std::uint64_t left_ = 0;
  std::uint32_t checksum_ = 0;
};

/// Throws InputError if `path` has a format version that this release does not know.
void require_known_version(const std::filesystem::path& path, std::int64_t found,
                           std::int64_t newest);

}  // namespace qapx::io::detail
