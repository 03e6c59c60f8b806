// Page's CUSUM test, in both directions, for a lasting shift in the mean of a bounded statistic.
#pragma once

#include "qapx/core/sst/detail/monitor/baseline.hpp"

namespace qapx::sst::detail {

/// The test learns the statistic's mean and variance. It also estimates the long-run variance from
/// local means, and discounts the evidence if that is greater than independent samples would give.
class Cusum {
 public:
  /// The log-likelihood ratio of a shift. If there is no shift, it exceeds h about once in exp(h)
  /// samples.
  [[nodiscard]] QAPX_INLINE double evidence() const { return greatest(up_, down_); }
  [[nodiscard]] QAPX_INLINE bool falls() const { return down_ > up_; }

  /// The variance counts as at least `least_variance`. A statistic that is seldom anything but 0
  /// would otherwise make each exception look like a shift.
  QAPX_INLINE void add(double statistic, double least_variance) {
    constexpr double kShift = 0.7;  // The shift that is tested for, in standard deviations.
    constexpr double kLocal = 16;   // The samples in a local mean.
    constexpr double kPrior = 32;   // The weight, in samples, of the prior of independence.
    constexpr double kMostSurprise = 12;
    count_ = least(count_ + 1, kMemory);
    const double share = 1 / count_;
    const double deviation = statistic - mean_;
    const double standard = deviation / ::sqrt(greatest(variance_, least_variance) * (1 + share));
    const double inflation = greatest(1.0, long_run_variance_);
    if (count_ > kLocal) {
      const double discounted = standard / ::sqrt(inflation);
      up_ = greatest(0.0, up_ + kShift * (discounted - kShift / 2));
      down_ = greatest(0.0, down_ + kShift * (-discounted - kShift / 2));
    }
    mean_ += deviation * share;
    variance_ += (deviation * deviation - variance_) / (count_ + 1);
    local_ += (standard - local_) / kLocal;
    const double seen = least(local_ * local_ * (2 * kLocal - 1), kMostSurprise * inflation);
    long_run_variance_ += (seen - long_run_variance_) / (count_ + kPrior);
  }

  /// Drops the evidence, and keeps what was learnt.
  QAPX_INLINE void clear() { up_ = down_ = local_ = 0; }

 private:
  double up_ = 0;
  double down_ = 0;
  double count_ = 0;
  double mean_ = 0;
  double variance_ = 1;
  double local_ = 0;
  double long_run_variance_ = 1;
};

}  // namespace qapx::sst::detail
