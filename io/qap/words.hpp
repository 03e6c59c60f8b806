// QAPLIB's files are streams of numbers, in which line breaks mean almost nothing.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "qapx/core/error.hpp"
#include "qapx/core/number.hpp"

namespace qapx::io {

/// A cursor over the words of a text, which must outlive it. '#' starts a comment.
class Words {
 public:
  /// Words end at white space and at any of `separators`. Messages name the file `name`.
  Words(std::string_view text, std::string_view name, std::string_view separators = {});

  /// The word at the cursor; empty at the end.
  [[nodiscard]] std::string_view word() const { return word_; }
  void advance();

  /// Whether the word at the cursor is the first on its line. It is also true at the end of the
  /// text.
  [[nodiscard]] bool starts_line() const;

  /// The number at the cursor. Throws with the cause if there is none.
  [[nodiscard]] Number number() const;

  /// Reads words of digits alone, as far as they go or until `values` is full. Returns their
  /// number.
  std::size_t take_digits(std::span<std::int64_t> values);

  /// The number of words from the cursor to the end of the text, or of the line.
  [[nodiscard]] std::size_t remaining() const;
  [[nodiscard]] std::size_t remaining_on_line() const;

  /// The error "FILE:LINE: column N: message" at the cursor, for the caller to throw.
  [[nodiscard]] InputError error(std::string_view message) const;

 private:
  [[nodiscard]] bool is_gap(char c) const { return is_gap_[static_cast<unsigned char>(c)]; }

  std::string_view text_;
  std::string_view name_;
  std::string_view word_;
  std::array<bool, 256> is_gap_{};
};

}  // namespace qapx::io
