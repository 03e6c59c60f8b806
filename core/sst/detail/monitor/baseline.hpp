// What a series without its season usually does: a straight line, and AR(1) noise around it.
//
// Each sample is forecast before it is learnt. The errors of such forecasts are independent even
// while little is known (Brown, Durbin and Evans, 1975), so the tests need no training period.
#pragma once

#include "qapx/core/sst/detail/monitor/history.hpp"

namespace qapx::sst::detail {

/// The samples after which a running estimate has forgotten all but 1/e.
inline constexpr double kMemory = 1024;

/// A line fitted by discounted least squares.
class Line {
 public:
  [[nodiscard]] QAPX_INLINE double weight() const { return weight_; }
  [[nodiscard]] QAPX_INLINE double slope() const { return squares_ > 0 ? products_ / squares_ : 0; }

  /// The line's value `ahead` samples after the last one.
  [[nodiscard]] QAPX_INLINE double forecast(double ahead = 1) const {
    return mean_ + slope() * (age_ + ahead);
  }

  /// The standard deviation of the next forecast's error, as a multiple of that of the noise. It is
  /// defined once there are two samples.
  [[nodiscard]] QAPX_INLINE double inflation() const {
    return ::sqrt(1 + 1 / weight_ + (age_ + 1) * (age_ + 1) / squares_);
  }

  QAPX_INLINE void add(double value) {
    constexpr double kKept = 1 - 1 / kMemory;
    weight_ = kKept * weight_ + 1;
    const double share = 1 / weight_;
    const double distance = age_ + 1;
    const double rise = value - mean_;
    age_ = distance * (1 - share);
    mean_ += rise * share;
    squares_ = kKept * squares_ + distance * age_;
    products_ = kKept * products_ + rise * age_;
  }

  /// Lets the next samples set a new level, and keeps what is known of the slope.
  QAPX_INLINE void forget_level() { weight_ = 0; }

 private:
  double weight_ = 0;
  double age_ = 0;  ///< The weighted mean age of the samples.
  double mean_ = 0;
  double squares_ = 0;   ///< The sum of squares of the centred times.
  double products_ = 0;  ///< The sum of products of the centred times and values.
};

struct Residual {
  double deviation = 0;   ///< The sample's distance from the line.
  double innovation = 0;  ///< The deviation less its AR(1) forecast.
  double scale = 0;       ///< The usual size of an innovation. It is 0 while that is unknown.
};

/// After so many deviations the scales are good enough for clipping. The first deviation comes
/// after the two samples that define a line.
inline constexpr int kSettled = 8;

/// A baseline cannot clip its first samples, so it must not start on an outlier, such as a sensor's
/// first reading. Of three short stretches from `first` on, this returns the start of the earliest
/// whose range is not far wider than that of another.
QAPX_INLINE std::int64_t calm_start(const Ring& samples, std::int64_t first, std::int64_t end) {
  constexpr int kLength = kSettled + 2;
  if (end - first < 4 * kLength) return first;
  double ranges[3] = {};
  for (int k = 0; k < 3; ++k) ranges[k] = range_of(samples, first + k * kLength, kLength);
  const double widest = 5 * least(ranges[1], ranges[2]);
  return first + (ranges[0] <= widest ? 0 : ranges[1] <= widest ? kLength : 2 * kLength);
}

/// Outliers are clipped before they are learnt, as in Huber's estimators.
class Baseline {
 public:
  Line line;

  /// The usual size of a deviation.
  [[nodiscard]] QAPX_INLINE double spread() const { return spread_; }

  /// The usual size of an innovation.
  [[nodiscard]] QAPX_INLINE double scale() const { return scale_; }

  /// The lag-1 autocorrelation of the deviations.
  [[nodiscard]] QAPX_INLINE double correlation(double floor) const {
    return count_ >= kSettled ? products_ / greatest(squares_, floor * floor) : 0;
  }

  /// No scale counts as less than `floor`, which is above 0.
  QAPX_INLINE Residual learn(double value, double floor) {
    if (line.weight() < 1.5) {
      line.add(value);
      return {};
    }
    const double forecast = line.forecast();
    const double inflation = line.inflation();
    const double deviation = (value - forecast) / inflation;
    const bool settled = count_ >= kSettled;
    const Residual residual{deviation, deviation - correlation(floor) * last_,
                            settled ? greatest(scale_, floor) : 0};

    const double bound = settled ? 3 * greatest(spread_, floor) : HUGE_VAL;
    const double now = clip(deviation, bound);
    const double before = clip(last_, bound);
    const double error =
        least(::fabs(residual.innovation), settled ? 4 * residual.scale : HUGE_VAL);
    line.add(line.weight() < kSettled ? value : forecast + inflation * now);
    count_ = least(count_ + 1, kMemory);
    const double share = 1 / count_;
    products_ += (now * before - products_) * share;
    squares_ += ((now * now + before * before) / 2 - squares_) * share;
    spread_ += (kDeviationPerMeanError * ::fabs(now) - spread_) * share;
    scale_ += (kDeviationPerMeanError * error - scale_) * share;
    last_ = deviation;
    return residual;
  }

  /// Fits a new line to the samples from `first` to `last`.
  QAPX_INLINE void refit(const Ring& values, std::int64_t first, std::int64_t last,
                         bool same_slope) {
    if (!same_slope) line = Line();
    line.forget_level();
    for (std::int64_t t = first; t <= last; ++t) line.add(values[t]);
    last_ = 0;
  }

  /// Sets a rough new scale, and lowers the weight of the past so that later samples soon refine
  /// it.
  QAPX_INLINE void rescale(double scale) {
    constexpr double kWorthSamples = 16;
    // At a greater ratio the old noise says nothing about the new.
    constexpr double kMostRatio = 100;
    const double ratio = scale < kMostRatio * scale_ ? scale / scale_ : 0;
    scale_ = scale;
    spread_ = greatest(spread_ * ratio, scale);
    products_ *= ratio * ratio;
    squares_ = ratio > 0 ? squares_ * ratio * ratio : scale * scale;
    count_ = least(count_, kWorthSamples);
  }

 private:
  double count_ = 0;
  double spread_ = 0;
  double scale_ = 0;
  double products_ = 0;  ///< The mean product of consecutive deviations.
  double squares_ = 0;
  double last_ = 0;  ///< The last deviation.
};

}  // namespace qapx::sst::detail
