#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct gzFile_s;

namespace qapx::io {

namespace detail {
class TextDecoder;
}

/// How long a reader waits for a line before it lets its caller check for signals.
inline constexpr double kPatienceSeconds = 0.1;

struct NumberedLine {
  std::int64_t number = 0;
  std::string text;
};

/// The lines of a file, gzipped or not, or those of a pipe as soon as they are whole, in UTF-8.
class LineFeed {
 public:
  /// A line may be at most `longest` bytes long.
  LineFeed(const std::filesystem::path& path, std::size_t longest);
  LineFeed(const LineFeed&) = delete;
  LineFeed& operator=(const LineFeed&) = delete;
  ~LineFeed();

  [[nodiscard]] bool ended() const { return drained_ && at_ == text_.size(); }
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// Nothing if the input has ended, or if no whole line came within about `seconds`.
  std::optional<std::string> next(double seconds);

 private:
  [[nodiscard]] std::size_t line_end(std::size_t from) const;
  bool read_more(double seconds);

  std::string name_;
  std::size_t longest_;
  int file_;
  gzFile_s* packed_ = nullptr;                    ///< Reads plain files too.
  std::unique_ptr<detail::TextDecoder> decoder_;  ///< Made for the first bytes that come.
  std::string text_;
  std::size_t at_ = 0;
  std::int64_t number_ = 0;
  bool after_return_ = false;
  bool drained_ = false;
};

}  // namespace qapx::io
