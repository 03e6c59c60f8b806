// Cells and text for a large file, written a buffer at a time.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "qapx/io/output.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io {

/// A file appears at `close`. A pipe or a device is written directly.
class TextOutput {
 public:
  explicit TextOutput(const std::filesystem::path& path) : output_(std::in_place, writable(path)) {}

  /// Keeps the text in memory, for `take`.
  TextOutput() = default;

  void put(char c) {
    *room(1) = c;
    ++used_;
  }
  void put(std::string_view text) { used_ += text.copy(room(text.size()), text.size()); }

  void put_cell(std::uint64_t whole) { put_digits(whole); }

  /// A whole number has no point or exponent. Any other has the fewest digits that read back.
  void put_cell(double value, bool as_float = false) {
    if (std::abs(value) < 0x1p63 &&
        value == static_cast<double>(static_cast<std::int64_t>(value))) {
      put_digits(static_cast<std::int64_t>(value));
    } else if (std::isnan(value)) {
      put("nan");
    } else if (as_float) {
      put_digits(static_cast<float>(value));
    } else {
      put_digits(value);
    }
  }

  /// A label such as -1 is harmless in a spreadsheet, and stays as it is.
  void put_cell(const std::string& label, std::string_view separators = "\t") {
    const bool is_signed_whole = label.size() > 1 && (label[0] == '-' || label[0] == '+') &&
                                 label.find_first_not_of("0123456789", 1) == std::string::npos;
    put(is_signed_whole ? label : label_cell(label, separators));
  }

  /// What has been put since the last call, until more is put.
  std::string_view take() { return {buffer_.data(), std::exchange(used_, 0)}; }

  void close() {
    flush();
    if (output_) output_->close();
  }

 private:
  static std::filesystem::path writable(const std::filesystem::path& path) {
    require_writable(path);
    return path;
  }

  template <class T>
  void put_digits(T value) {
    constexpr std::size_t kLongest = 32;
    char* const at = room(kLongest);
    used_ += std::to_chars(at, at + kLongest, value).ptr - at;
  }

  char* room(std::size_t count) {
    if (used_ + count > buffer_.size()) {
      flush();
      if (used_ + count > buffer_.size()) buffer_.resize(2 * used_ + count);
    }
    return &buffer_[used_];
  }

  void flush() {
    if (output_) output_->write(take());
  }

  std::optional<Output> output_;
  std::string buffer_ = std::string(256 << 10, '\0');
  std::size_t used_ = 0;
};

}  // namespace qapx::io
