// Labels that look the same but differ in their bytes, such as "é" as one character and as two.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace qapx::io::detail {

/// The UTF-8 `label` in Unicode's composed form NFC, unless it has that form already.
std::optional<std::string> recomposed(std::string_view label);

/// Whether two labels that differ do so only in their Unicode normalisation.
inline bool look_alike(std::string_view a, std::string_view b) {
  return recomposed(a).value_or(std::string(a)) == recomposed(b).value_or(std::string(b));
}

inline constexpr std::string_view kLookAlikeAdvice =
    "that label is in another Unicode normalisation; convert the files to NFC";

/// A warning if two of the `labels` in `file` differ only in their Unicode normalisation. `things`
/// is what they name, such as "vertices". Neither their order nor repeats change it.
std::optional<std::string> look_alike_warning(std::span<const std::string> labels,
                                              std::string_view file, std::string_view things);

}  // namespace qapx::io::detail
