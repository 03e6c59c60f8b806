// Checkpoint files whose last array, the long one, is too large to hold and so moves in pieces.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <span>
#include <string>

#include "qapx/io/file.hpp"
#include "qapx/io/log/checkpoint.hpp"
#include "qapx/io/log/detail/frames.hpp"

namespace qapx::io::detail {

inline constexpr FrameFormat kCheckpointFormat{"QAPXCKPT", 1};

/// Writes the same bytes as `write_checkpoint`. Nothing shows at the path before `close`. A failed
/// write throws std::system_error.
class CheckpointWriter {
 public:
  /// The long array has `length` elements, and its `name` must sort after those in `head`.
  CheckpointWriter(const std::filesystem::path& path, const Checkpoint& head,
                   const std::string& name, std::uint64_t length);

  void append(std::span<const std::int64_t> values);
  void close();

 private:
  void write(std::string_view bytes);

  std::filesystem::path path_;
  Draft draft_;
  std::ofstream file_;
  std::optional<FrameWriter> frame_;
  std::uint64_t left_;
};

/// Its members throw InputError for a file that is missing, foreign, damaged or too new.
class CheckpointReader {
 public:
  /// Verifies the whole file's checksum, and then reads all but a last array of this `name`.
  CheckpointReader(const std::filesystem::path& path, std::optional<std::string> name);

  [[nodiscard]] Checkpoint& head() { return head_; }

  /// The length of the long array; 0 if there is none.
  [[nodiscard]] std::uint64_t length() const { return length_; }

  /// The long array's next elements. With the last it verifies the checksum again, in case the file
  /// has been overwritten meanwhile.
  void read(std::span<std::int64_t> values);

  /// Goes back to the long array's first element.
  void rewind();

 private:
  void copy_pipe();
  void read_head();
  void finish_frame();
  [[noreturn]] void refuse() const;

  template <class... Values>
  void decode(Values&... values);

  std::filesystem::path path_;
  std::optional<std::string> name_;
  std::ifstream file_;
  std::streampos start_;  ///< Where the frame starts.
  std::uint32_t checksum_ = 0;
  std::optional<FrameReader> frame_;
  std::string buffer_;
  std::size_t decoded_ = 0;  ///< The bytes of the buffer that have been decoded.
  Checkpoint head_;
  std::uint64_t length_ = 0;
  std::uint64_t left_ = 0;
};

}  // namespace qapx::io::detail
