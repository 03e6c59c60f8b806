#include "qapx/io/text/detail/decoder.hpp"

#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>

#include "qapx/core/error.hpp"
#include "qapx/io/text/detail/packed.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

void confirm(UErrorCode status) {
  if (U_FAILURE(status)) throw std::runtime_error(fmt::format("ICU: {}", u_errorName(status)));
}

/// ICU's action for bytes that are not UTF-8: they go through the converter `windows`.
void convert_with(const void* windows, UConverterToUnicodeArgs* output, const char* bytes,
                  std::int32_t count, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is being reset or closed.
  *status = U_ZERO_ERROR;
  std::array<UChar, U8_MAX_LENGTH> units{};
  const std::int32_t length = ucnv_toUChars(static_cast<UConverter*>(const_cast<void*>(windows)),
                                            units.data(), units.size(), bytes, count, status);
  ucnv_cbToUWriteUChars(output, units.data(), length, 0, status);
}

}  // namespace

// ICU's first choice will not do: it needs prose, and takes "t,°C" in Windows-1252 for UTF-16.
std::string detect_encoding(std::string_view start) {
  constexpr int kTwoCharacters = 30;  // ICU's confidence in UTF-16 after two Latin characters.
  start = start.substr(0, 64);
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<UCharsetDetector, void (*)(UCharsetDetector*)> detector(
      ucsdet_open(&status), ucsdet_close);
  ucsdet_setText(detector.get(), start.data(), static_cast<std::int32_t>(start.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.get(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    std::string name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-16") && ucsdet_getConfidence(match, &status) >= kTwoCharacters)
      return name;
  }
  return "UTF-8";
}

TextDecoder::Converter TextDecoder::open(const char* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding, &status), ucnv_close);
  confirm(status);
  return converter;
}

TextDecoder::TextDecoder(const std::string& encoding, std::string_view name, std::uint64_t offset)
    : name_(name),
      offset_(offset),
      bytewise_(encoding == "UTF-8"),
      at_top_(offset == 0),
      source_(open(encoding.c_str())) {
  UErrorCode status = U_ZERO_ERROR;
  ucnv_setToUCallBack(source_.get(), bytewise_ ? convert_with : UCNV_TO_U_CALLBACK_STOP,
                      windows_.get(), nullptr, nullptr, &status);
  confirm(status);
}

TextDecoder TextDecoder::for_file(std::string_view start, std::string_view name) {
  refuse_packed(start, name);
  return {detect_encoding(start), name};
}

void TextDecoder::append(std::string_view piece, std::string& text, bool last) {
  const std::size_t before = text.size();
  UErrorCode status = U_ZERO_ERROR;
  // Edge lists are read at hundreds of MB/s, and ASCII needs only a copy.
  const auto bits = std::accumulate(piece.begin(), piece.end(), '\0', std::bit_or<char>());
  if (bytewise_ && (bits & 0x80) == 0 && ucnv_toUCountPending(source_.get(), &status) == 0) {
    text += piece;
  } else {
    convert(piece, text, last);
  }
  offset_ += piece.size();
  if (!at_top_ || text.size() == before) return;
  at_top_ = false;
  if (text.compare(before, kByteOrderMark.size(), kByteOrderMark) == 0)
    text.erase(before, kByteOrderMark.size());
}

void TextDecoder::convert(std::string_view piece, std::string& text, bool last) {
  std::array<UChar, 1024> pivot;
  std::array<char, 16 << 10> converted;
  UChar* pivot_from = pivot.data();
  UChar* pivot_to = pivot.data();
  const char* const begin = piece.empty() ? "" : piece.data();  // ICU refuses a null pointer.
  const char* at = begin;
  UErrorCode status{};
  do {
    status = U_ZERO_ERROR;
    char* end = converted.data();
    ucnv_convertEx(utf8_.get(), source_.get(), &end, end + converted.size(), &at,
                   begin + piece.size(), pivot.data(), &pivot_from, &pivot_to,
                   pivot.data() + pivot.size(), 0, last ? 1 : 0, &status);
    text.append(converted.data(), end);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_FAILURE(status)) {
    throw InputError(
        "{}: {} before byte {}; save the file as UTF-8", name_,
        status == U_TRUNCATED_CHAR_FOUND ? "invalid UTF-16, cut off" : "invalid UTF-16",
        offset_ + (at - begin));
  }
}

}  // namespace qapx::io::detail
