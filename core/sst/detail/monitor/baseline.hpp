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

  /// So many samples after the last one.
  [[nodiscard]] QAPX_INLINE double forecast(double ahead = 1) const {
    return mean_ + slope() * (age_ + ahead);
  }

  /// The spread of the next forecast's error over that of the noise. It takes two samples.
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

  /// Keeps what is known of the slope.
  QAPX_INLINE void forget_level() { weight_ = 0; }

 private:
  double weight_ = 0;
  double age_ = 0;  ///< Of the samples, on average.
  double mean_ = 0;
  double squares_ = 0;   ///< Of the times about their mean.
  double products_ = 0;  ///< Of times and values about their means.
};

struct Residual {
  double deviation = 0;   ///< From the line.
  double innovation = 0;  ///< The part of it that the last deviation did not foretell.
  double scale = 0;       ///< The usual size of an innovation. It is 0 while that is unknown.
};

/// The samples after which the scales are good enough to clip by. A line takes two more.
inline constexpr int kSettled = 8;

/// A baseline must start without an outlier, such as a sensor's first reading, which it could not
/// yet clip. Returns the first of three stretches from `first` on that is not far wider than
/// another.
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

  /// Of neighbouring deviations.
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

  /// Takes a rough new scale, and learns the rest quickly.
  QAPX_INLINE void rescale(double scale) {
    constexpr double kWorthSamples = 16;
    constexpr double kMostRatio = 100;  // Beyond it, the old noise says nothing about the new.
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
  double products_ = 0;  ///< Of neighbouring deviations.
  double squares_ = 0;
  double last_ = 0;  ///< The last deviation.
};

}  // namespace qapx::sst::detail
