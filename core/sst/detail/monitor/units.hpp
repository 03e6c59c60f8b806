// A stream's own units, in which no square of a sample overflows or vanishes.
#pragma once

#include <cfloat>

#include "qapx/core/sst/detail/monitor/history.hpp"

namespace qapx::sst::detail {

/// The origin is the first sample, and the unit is the first step away from it. All is done in
/// halves, whose differences cannot overflow.
class Units {
 public:
  /// Takes the next sample.
  QAPX_INLINE double convert(double sample, bool first) {
    constexpr double kMost = 1e60;
    if (first) origin_ = sample / 2;
    const double offset = sample / 2 - origin_;
    if (unit_ == 0) unit_ = ::fabs(offset);
    const double value = unit_ > 0 ? clip(offset / unit_, kMost) : 0;
    if (step_ > 0) resolution_ = resolution_ > 0 ? least(resolution_, step_) : step_;
    step_ = ::fabs(value - last_);
    rounding_ = 1e-12 * ((unit_ > 0 ? ::fabs(origin_) / unit_ : 0) + greatest(::fabs(last_), 1.0));
    last_ = value;
    return value;
  }

  /// No noise is smaller than rounding error, or than half of the least step before this sample.
  /// So a count that is nearly always 0 may be 1.
  [[nodiscard]] QAPX_INLINE double least_noise() const {
    return greatest(resolution_ / 2, rounding_);
  }

  [[nodiscard]] QAPX_INLINE double rounding_error() const { return rounding_; }

  /// A difference of values in the stream's original units.
  [[nodiscard]] QAPX_INLINE double restore(double difference) const {
    return clip(difference * unit_ * 2, DBL_MAX);
  }

 private:
  double origin_ = 0;
  double unit_ = 0;
  double last_ = 0;
  double step_ = 0;
  double resolution_ = 0;
  double rounding_ = 0;
};

}  // namespace qapx::sst::detail
