// A window for series whose user names none.
#pragma once

#include <span>

#include "qapx/core/sst/rows.hpp"

namespace qapx::sst {

/// The rows to wait for, unless the input ends first.
inline constexpr int kSuggestionRows = 512;

struct Suggestion {
  int window = 0;
  int period = 0;  ///< In rows, or 0 if none shows.

  /// This suggestion, with its window enlarged if the chosen rank needs that.
  [[nodiscard]] Suggestion fitting(const Choices& choices) const {
    return {window > choices.rank ? window : choices.rank + 1, period};
  }

  [[nodiscard]] Scaling scaling(const Choices& choices) const {
    if (choices.scaling != Scaling::suggested) return choices.scaling;
    return period > 0 ? Scaling::center : Scaling::range;
  }
};

/// Suggests a multiple of the streams' median period, since such a window leaves no ripple in the
/// scores. For a short series it is at most an eighth of the rows, so that enough scores remain to
/// learn a threshold.
Suggestion suggest_window(std::span<const Record> records);

}  // namespace qapx::sst
