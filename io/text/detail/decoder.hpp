// The one place where bytes become text. ICU does the work.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace qapx::io::detail {

/// ICU's name for the encoding of a file with this start: "UTF-8", "UTF-16LE" or "UTF-16BE".
std::string detect_encoding(std::string_view start);

/// Converts a file to UTF-8, piece by piece. The text does not depend on where the pieces end, so
/// all readers and all ranks see the same. "UTF-8" includes Windows-1252: see docs/input.md.
class TextDecoder {
 public:
  /// Messages name the file `name`. The first piece starts at its byte `offset`.
  TextDecoder(const std::string& encoding, std::string_view name, std::uint64_t offset = 0);

  /// For the file that begins with `start`. Throws InputError if that is an archive or the like.
  static TextDecoder for_file(std::string_view start, std::string_view name);

  /// Whether a byte '\n' is always a line's end, so that a reader may enter the file anywhere.
  [[nodiscard]] bool is_bytewise() const { return bytewise_; }

  /// Appends the text of `piece`, without the byte-order mark of a file. A character that is cut
  /// off waits for the next piece, unless this is the `last`. Throws InputError for invalid UTF-16.
  void append(std::string_view piece, std::string& text, bool last = false);

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

  static Converter open(const char* encoding);
  void convert(std::string_view piece, std::string& text, bool last);

  std::string name_;
  std::uint64_t offset_;
  bool bytewise_;
  bool at_top_;
  Converter windows_ = open("windows-1252");
  Converter source_;
  Converter utf8_ = open("UTF-8");
};

}  // namespace qapx::io::detail
