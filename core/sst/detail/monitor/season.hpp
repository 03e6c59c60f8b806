// The seasonal part of a sample, forecast from the same phase of the cycles before it.
//
// The forecast is a trimmed mean of those samples. From each, the mean of the cycle that ends in it
// is subtracted first, so a change of level does not come back a period later. The highest and the
// lowest are left out, so a spike or an odd day does not either.
#pragma once

#include "qapx/core/sst/detail/monitor/period.hpp"

namespace qapx::sst::detail {

class SeasonalForecast {
 public:
  /// 0 if there is no season.
  [[nodiscard]] QAPX_INLINE double period() const { return period_; }

  /// Prepares to forecast from sample `t` on, which is at least a period after the first. At each
  /// forecast the ring must hold the `reach` samples before it. `known` samples have arrived so
  /// far.
  QAPX_INLINE void start(double period, const Ring& samples, std::int64_t t, int reach,
                         std::int64_t known) {
    period_ = period;
    length_ = rounded(period);
    cycles_ = period > 0 ? least(kMostCycles, static_cast<int>((reach - 2) / period) - 1) : 0;
    rise_ = 0;
    const int pairs = known < reach ? least(length_, static_cast<int>(known) - length_) : 0;
    for (int i = 0; i < pairs; ++i) rise_ += (samples[length_ + i] - samples[i]) / pairs;
    for (int k = 0; k < kMostCycles; ++k) {
      lags_[k] = rounded((k + 1) * period);
      const std::int64_t end = greatest<std::int64_t>(t - lags_[k], length_);
      double sum = 0;
      QAPX_UNROLL_BY(16)
      for (int i = 0; i < (k < cycles_ ? length_ : 0); ++i) sum += samples[end - length_ + i];
      sums_[k] = sum - rise_ * static_cast<double>(end - greatest<std::int64_t>(t - lags_[k], 0));
    }
  }

  /// Call it once for each `t` in turn.
  QAPX_INLINE double forecast(const Ring& samples, std::int64_t t) {
    if (cycles_ == 0) return 0;
    // All loads come first, so that a GPU waits for them once.
    double entering[kMostCycles];
    double leaving[kMostCycles];
    int cycles = 0;
    QAPX_UNROLL
    for (int k = 0; k < kMostCycles; ++k) {
      const bool known = k < cycles_ && t >= lags_[k];
      const std::int64_t same_phase = known ? t - lags_[k] : t - 1;
      entering[k] = samples[same_phase];
      const bool early = !known || same_phase < length_;
      leaving[k] = early ? entering[k] - rise_ : samples[same_phase - length_];
      cycles += known ? 1 : 0;
    }
    const double share = 1.0 / length_;
    double total = 0;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    QAPX_UNROLL
    for (int k = 0; k < kMostCycles; ++k) {
      if (k >= cycles) break;
      sums_[k] += entering[k] - leaving[k];
      const double part = entering[k] - sums_[k] * share;
      total += part;
      low = least(low, part);
      high = greatest(high, part);
    }
    return cycles >= 3 ? (total - low - high) / (cycles - 2) : total / greatest(cycles, 1);
  }

 private:
  double period_ = 0;
  /// The mean increase of the samples from the first cycle to the second. A sample before the start
  /// of the series is estimated as the one a cycle later, less this.
  double rise_ = 0;
  int length_ = 0;
  int cycles_ = 0;
  int lags_[kMostCycles] = {};
  double sums_[kMostCycles] = {};  ///< The sum of the cycle that ends at each lag.
};

}  // namespace qapx::sst::detail
