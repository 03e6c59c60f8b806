// The seasonal part of a sample, forecast from the same phase of the cycles before it.
//
// Each of those samples counts by its distance from the mean of the cycle that ends in it, so a
// change of level does not come back a period later. The highest and the lowest are left out, so a
// spike or an odd day does not either.
#pragma once

#include "qapx/core/sst/detail/monitor/period.hpp"

namespace qapx::sst::detail {

class SeasonalForecast {
 public:
  /// 0 if there is no season.
  [[nodiscard]] QAPX_INLINE double period() const { return period_; }

  /// The next forecast is for sample `t`, which is at least a period from the first. The ring
  /// holds the `reach` samples before it, as it will for each later one.
  QAPX_INLINE void start(double period, const Ring& samples, std::int64_t t, int reach) {
    period_ = period;
    length_ = rounded(period);
    cycles_ = period > 0 ? least(kMostCycles, static_cast<int>((reach - 2) / period) - 1) : 0;
    for (int k = 0; k < cycles_; ++k) {
      const std::int64_t end = greatest<std::int64_t>(t - lag(k), length_);
      sums_[k] = 0;
      for (std::int64_t i = end - length_; i < end; ++i) sums_[k] += samples[i];
    }
  }

  /// Call it once for each `t` in turn.
  QAPX_INLINE double forecast(const Ring& samples, std::int64_t t) {
    double total = 0;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    int k = 0;
    for (; k < cycles_ && t >= lag(k); ++k) {
      const std::int64_t same_phase = t - lag(k);
      // All samples of the first cycle take that cycle's mean.
      if (same_phase >= length_) sums_[k] += samples[same_phase] - samples[same_phase - length_];
      const double part = samples[same_phase] - sums_[k] / length_;
      total += part;
      low = least(low, part);
      high = greatest(high, part);
    }
    return k >= 3 ? (total - low - high) / (k - 2) : total / greatest(k, 1);
  }

 private:
  [[nodiscard]] QAPX_INLINE int lag(int cycle) const { return rounded((cycle + 1) * period_); }

  double period_ = 0;
  int length_ = 0;
  int cycles_ = 0;
  double sums_[kMostCycles] = {};
};

}  // namespace qapx::sst::detail
