// A stream's own units, in which no square of a sample overflows or vanishes.
#pragma once

#include <cfloat>

#include "qapx/core/sst/detail/monitor/history.hpp"

namespace qapx::sst::detail {

/// The unit is the size of the first sample that is not 0.
class Units {
 public:
  /// Takes the next sample.
  QAPX_INLINE double convert(double sample, bool first) {
    constexpr double kMost = 1e50;
    constexpr double kLeastNoise = 1e-90;
    if (unit_ == 0) unit_ = ::fabs(sample);
    const double value = unit_ > 0 ? clip(sample / unit_, kMost) : 0;
    if (step_ > 0) resolution_ = resolution_ > 0 ? least(resolution_, step_) : step_;
    step_ = first ? 0 : ::fabs(value - last_);
    rounding_ = greatest(1e-14 * ::fabs(last_), kLeastNoise);
    last_ = value;
    return value;
  }

  /// A floor for the noise: the rounding error, or half of the least step before this sample. So a
  /// count that is nearly always 0 raises no alarm by being 1.
  [[nodiscard]] QAPX_INLINE double least_noise() const {
    return greatest(resolution_ / 2, rounding_);
  }

  [[nodiscard]] QAPX_INLINE double rounding_error() const { return rounding_; }

  /// A difference of values in the stream's original units.
  [[nodiscard]] QAPX_INLINE double restore(double difference) const {
    return clip(difference * unit_, DBL_MAX);
  }

 private:
  double unit_ = 0;
  double last_ = 0;
  double step_ = 0;
  double resolution_ = 0;
  double rounding_ = 0;
};

}  // namespace qapx::sst::detail
