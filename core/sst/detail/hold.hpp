#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace qapx::sst::detail {

/// The value of a stream after `sample`. A missing sample repeats the last value, and so does one
/// that differs from it by rounding error alone, which scaling would blow up.
inline double hold(double last, double sample) {
  constexpr double kRoundingError = 4 * std::numeric_limits<double>::epsilon();
  const bool same = std::abs(sample - last) <= kRoundingError * std::abs(last);
  return same || !std::isfinite(sample) ? last : sample;
}

/// A scorer takes zeros before a stream's first sample. The scores that see them are dropped.
inline void zero_missing(std::span<double> samples) {
  std::ranges::replace_if(
      samples, [](double value) { return std::isnan(value); }, 0.0);
}

}  // namespace qapx::sst::detail
