// One part's share of the lines of a text file, in blocks of UTF-8. A plain file is entered at the
// share. Gzip and UTF-16 are decoded from the top, and divided by the place in the file as it is
// stored.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "qapx/io/text/detail/decoder.hpp"
#include "qapx/io/text/detail/packed.hpp"

namespace qapx::io::detail {

/// The most bytes in a record of several lines.
inline constexpr std::size_t kLongestRecord = 64 << 10;

/// The text of a TextShare is padded, so that this many bytes can be loaded from any place in it.
inline constexpr std::size_t kOverread = 8;

/// A fault at a place in a TextShare's text. Its line number is counted only when it is reported.
struct BadLine : std::runtime_error {
  template <class... Args>
  BadLine(const char* place, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), at(place) {}

  const char* at;
};

/// Consumes the records that start in [at, stop), and returns the start of the next. Each ends
/// with '\n' before `end`, perhaps after a '\r'.
using Consume = std::function<const char*(const char* at, const char* stop, const char* end)>;

struct Records {
  Consume take{};
  /// Skips the records before the share. If it is not set, each line is a record.
  Consume pass{};
  /// Whether `pass` must start at the top, given the lines within kLongestRecord of the share.
  std::function<bool(std::string_view)> needs_history{};
};

/// Where the share of `part` starts among `count` items.
inline std::uint64_t share_start(std::uint64_t count, int part, int parts) {
  return count / parts * part + count % parts * part / parts;
}

class TextShare {
 public:
  TextShare(const std::filesystem::path& path, int part, int parts);

  /// The first whole lines, which reach beyond any comments. They are the same in all parts.
  [[nodiscard]] std::string_view head() const;

  /// Reads this part's records from `body` on. `body` points into `head()`, which this call
  /// invalidates. After each block, `progress` gets the fraction of the share that is done, or 0 if
  /// that is unknown.
  void read(const char* body, const Records& records, const std::function<void(double)>& progress);

  /// The size of the share if the file allows seeking to any line, and else 0.
  [[nodiscard]] std::uint64_t plain_bytes() const { return can_seek() ? share_bytes_ : 0; }

  [[nodiscard]] std::uint64_t line_of(const char* at) const;

 private:
  [[nodiscard]] bool can_seek() const { return !gzip_ && decoder_->is_bytewise(); }
  [[nodiscard]] std::size_t filled() const { return buffer_.size() - kOverread; }
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t count) const;
  [[nodiscard]] std::string inflate_piece();
  void decode(std::string_view piece, std::uint64_t from);
  void limit_line(std::size_t filled_before);
  void fill();
  void discard(std::size_t count);
  void seek_share(const Records& records);

  std::string name_;
  bool piped_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  GzipFile gzip_;                       ///< Set for gzip, and for pipes, which may hold gzip.
  std::optional<TextDecoder> decoder_;  ///< Made for the first piece.
  bool carriage_returns_ = false;       ///< The lines end in '\r' alone.

  std::uint64_t stored_ = 0;    ///< The bytes of the file that have been read.
  std::uint64_t unpacked_ = 0;  ///< Their size after unpacking.
  bool ended_ = false;
  bool added_line_end_ = false;  ///< The file lacks a final line end, so one was added.
  std::array<std::uint64_t, 2> stored_share_{};
  std::uint64_t share_bytes_ = 0;         ///< The share's size in the file.
  std::array<std::uint64_t, 2> share_{};  ///< The share's borders in the decoded text, once known.

  std::string buffer_ = std::string(kOverread, '\0');
  std::size_t whole_ = 0;    ///< The buffer's whole lines end here.
  std::uint64_t base_ = 0;   ///< The decoded bytes that were dropped from the buffer.
  std::uint64_t lines_ = 0;  ///< The lines before the buffer, if `can_seek` is false.
};

}  // namespace qapx::io::detail
