#pragma once

#include <cmath>
#include <limits>

namespace qapx::sst::detail {

/// What a stream holds after `sample`. A missing sample repeats the last value, and so does one
/// that differs from it by rounding error alone, which scaling would blow up.
inline double hold(double last, double sample) {
  constexpr double kRoundingError = 4 * std::numeric_limits<double>::epsilon();
  const bool same = std::abs(sample - last) <= kRoundingError * std::abs(last);
  return same || !std::isfinite(sample) ? last : sample;
}

}  // namespace qapx::sst::detail
