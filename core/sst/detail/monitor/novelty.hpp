// The test for values unlike any before: a record, which the tail of the noise makes improbable.
// The record is of the value, or of the error of its forecast.
//
// Noise sets records too, and heavy-tailed noise sets them by a wide margin, so a record alone
// proves nothing. But real series have bursts that no model of noise explains, so improbability
// alone would raise an alarm for each of them.
#pragma once

#include "qapx/core/sst/detail/monitor/baseline.hpp"

namespace qapx::sst::detail {

/// A tail forgets over about so many samples, and a record lasts for one to two times as many.
inline constexpr int kEpochSamples = 4096;

/// A generalised Pareto tail for sizes above 2 standard deviations, fitted by Hill's estimator.
class Tail {
 public:
  static constexpr double kStart = 2;

  /// The negated logarithm of the chance of at least `size`, or 0 if that is not in the tail.
  [[nodiscard]] QAPX_INLINE double surprise(double size) const {
    constexpr double kGaussianHill = 0.16;
    constexpr double kMostHill = 0.5;  // The index at which the variance becomes infinite.
    if (size <= kStart) return 0;
    const double exceedances = exceedances_ + kPrior;
    const double hill = least(kMostHill, this->hill());
    // Hill's estimate is too high for a light tail this near the centre, so the shape is reduced.
    const double shape = greatest(0.01, least(2 * (hill - kGaussianHill), hill));
    const double excess = ::log1p(shape * (size / kStart - 1) / hill) / shape;
    // The second term is the excess, made smaller because few exceedances give an uncertain fit.
    return ::log((count_ + 20 * kPrior) / exceedances) +
           exceedances * ::log1p(excess / exceedances);
  }

  QAPX_INLINE void add(double size) {
    constexpr double kKept = 1 - 1.0 / kEpochSamples;
    constexpr double kMostLogExcess = 3;
    const bool exceeds = size > kStart;
    count_ = kKept * count_ + 1;
    exceedances_ = kKept * exceedances_ + (exceeds ? 1 : 0);
    log_excess_ = kKept * log_excess_ + (exceeds ? least(::log(size / kStart), kMostLogExcess) : 0);
  }

  [[nodiscard]] QAPX_INLINE double count() const { return count_; }

  /// Hill's estimate: the mean of log(size / kStart) over the sizes in the tail.
  [[nodiscard]] QAPX_INLINE double hill() const {
    return (log_excess_ + 0.2 * kPrior) / (exceedances_ + kPrior);
  }

 private:
  // The prior is worth so many exceedances from a slightly heavy tail.
  static constexpr double kPrior = 2;

  double count_ = 0;
  double exceedances_ = 0;
  double log_excess_ = 0;
};

/// The greatest value of this epoch and the last.
class Maximum {
 public:
  static constexpr double kMargin = 0.1;

  [[nodiscard]] QAPX_INLINE double value() const { return greatest(current_, previous_); }

  /// Takes the size at sample `t`, and says whether it is a record by the margin.
  QAPX_INLINE bool add(std::int64_t t, double size) {
    const bool record = size > (1 + kMargin) * value();
    const bool new_epoch = t % kEpochSamples == 0;
    if (new_epoch) previous_ = current_;
    current_ = new_epoch ? size : greatest(current_, size);
    return record;
  }

 private:
  double current_ = -HUGE_VAL;
  double previous_ = -HUGE_VAL;
};

class Novelty {
 public:
  /// Returns the evidence that the samples up to number `t` are novel. The evidence of consecutive
  /// samples in the tail adds up, so a burst counts for more than its highest value.
  QAPX_INLINE double add(std::int64_t t, double value, const Residual& residual) {
    constexpr double kLeastCount = 32;
    constexpr double kUsualSurprise = 2.5;  // A burst's evidence decays by this for each sample.
    constexpr int kRecordLasts = 8;         // A record counts for so many samples of its burst.
    constexpr double kWithoutRecord = 2;    // The penalty for a sample that sets no record.
    constexpr double kLightTail = 0.25;
    constexpr double kSpike = 10;
    constexpr double kHabit = 3.5;
    const double size = residual.scale > 0 ? ::fabs(residual.innovation) / residual.scale : 0;
    const double surprise = tail_.count() >= kLeastCount ? tail_.surprise(size) : 0;
    if (residual.scale > 0) tail_.add(size);
    const bool continues = carried_ > 0;
    const double evidence = carried_ + surprise;

    bool record = leaves_range(t, value);
    record |= deviation_.add(t, ::fabs(residual.deviation));
    record |= innovation_.add(t, ::fabs(residual.innovation));
    if (record) record_ends_ = t + kRecordLasts;
    const bool burst_has_record = t <= record_ends_;
    carried_ = greatest(0.0, evidence - kUsualSurprise);
    if (carried_ == 0 && !record) record_ends_ = 0;
    spikes_ = spikes_ * (1 - 0.5 / kEpochSamples) + (surprise > kSpike && !continues ? 1 : 0);
    if (burst_has_record) return evidence;
    // In light-tailed noise a spike counts even if an earlier one holds the record, unless spikes
    // have become frequent.
    return tail_.hill() < kLightTail && spikes_ < kHabit ? surprise - kWithoutRecord : 0;
  }

  /// The discounted number of samples that the tail was fitted to.
  [[nodiscard]] QAPX_INLINE double samples() const { return tail_.count(); }

  /// Ends the present burst.
  QAPX_INLINE void clear() { carried_ = 0; }

  /// Call it when the model is replaced, since the old residuals do not compare with the new.
  QAPX_INLINE void forget_residuals() {
    tail_ = Tail();
    deviation_ = innovation_ = Maximum();
  }

 private:
  QAPX_INLINE bool leaves_range(std::int64_t t, double value) {
    const double half_range = (high_.value() + negated_low_.value()) / 2;
    const double beyond = greatest(value - high_.value(), -value - negated_low_.value());
    high_.add(t, value);
    negated_low_.add(t, -value);
    return beyond > Maximum::kMargin * half_range;
  }

  Tail tail_;
  Maximum high_;
  Maximum negated_low_;
  Maximum deviation_;
  Maximum innovation_;
  double carried_ = 0;
  double spikes_ = 0;  ///< An exponentially decaying count of the spikes.
  std::int64_t record_ends_ = 0;
};

}  // namespace qapx::sst::detail
