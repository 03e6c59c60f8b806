#include "qapx/io/text/detail/look_alikes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

std::optional<std::string> recomposed(std::string_view label) {
  constexpr std::size_t kLongestLabel = 1 << 16;
  // The most by which NFC, or UTF-8 in place of UTF-16, lengthens a text.
  constexpr int kMostGrowth = 3;
  // All characters below U+0300, whose first byte is 0xCC, are composed.
  if (label.size() > kLongestLabel ||
      std::ranges::all_of(label, [](unsigned char c) { return c < 0xCC; }))
    return std::nullopt;

  UErrorCode status = U_ZERO_ERROR;  // After a failure, ICU's functions do nothing.
  const auto size = static_cast<std::int32_t>(label.size());
  std::u16string given(size, u'\0');
  std::int32_t length = 0;
  u_strFromUTF8(given.data(), size, &length, label.data(), size, &status);
  std::u16string normal(std::size_t{kMostGrowth} * size, u'\0');
  const UNormalizer2* const nfc = unorm2_getNFCInstance(&status);
  length = unorm2_normalize(nfc, given.data(), length, normal.data(), kMostGrowth * size, &status);
  std::string composed(std::size_t{kMostGrowth} * length, '\0');
  u_strToUTF8(composed.data(), kMostGrowth * length, &length, normal.data(), length, &status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  composed.resize(length);
  return composed == label ? std::nullopt : std::optional(std::move(composed));
}

std::optional<std::string> look_alike_warning(std::span<const std::string> labels,
                                              std::string_view file, std::string_view things) {
  std::map<std::string, std::set<std::string_view>> spellings;
  for (const std::string& label : labels) {
    if (auto composed = recomposed(label)) spellings[std::move(*composed)].insert(label);
  }
  if (spellings.empty()) return std::nullopt;
  for (const std::string& label : labels) {
    if (const auto found = spellings.find(label); found != spellings.end())
      found->second.insert(label);
  }
  std::erase_if(spellings, [](const auto& entry) { return entry.second.size() < 2; });
  if (spellings.empty()) return std::nullopt;
  const auto& [label, ways] = *spellings.begin();
  return fmt::format(
      "{}: {} is written in {} ways that look alike but differ in Unicode normalisation, and so "
      "names {} {}{}; convert the file to NFC, as `uconv -x nfc` does",
      file, excerpt(label), ways.size(), ways.size(), things,
      spellings.size() > 1 ? fmt::format(" ({} labels are like this)", spellings.size()) : "");
}

}  // namespace qapx::io::detail
