// A batch of scores as kernels see it, and the scaled samples of each.
#pragma once

#include <cstdint>

#include "qapx/core/sst/math/arithmetic.hpp"
#include "qapx/core/sst/settings.hpp"

namespace qapx::sst {

/// A task is one score. Tasks run through the streams of a row, and then through the rows.
struct Batch {
  Settings settings;
  const double* ring;  ///< The latest rows, each at its number modulo a power of two.
  std::int64_t ring_mask;
  std::int64_t first_row;
  int streams;
  int tasks;
  double* scores;
};

enum class Side { past, present };

/// Under `range`, the past's samples are mapped to [1, 2] and the present's by the same line. So a
/// step shows at its size against the noise, where a range that included it would level all steps.
/// That line is flattened to keep all samples within an interval of 4, and a constant span becomes
/// zeros. Unscaled samples are still divided by their greatest size, which changes no singular
/// vector.
///
/// `range` thus adds an offset, or lift, of 1.5, which makes the top singular vector nearly
/// constant whatever the rhythm. Without any lift, the top vector of noise points anywhere. So
/// `center` lifts the samples by the size of their noise, which a rhythm can outweigh.
class Samples {
 public:
  Samples() = default;

  template <class Member>
  QAPX_INLINE Samples(const Team<Member>& team, double* slots, const Batch& batch, int task)
      : batch_(&batch),
        column_(batch.ring + task % batch.streams),
        oldest_(batch.first_row + task / batch.streams + 1 - batch.settings.span()) {
    const Range past = range_of(team, slots, Side::past);
    const Range present = range_of(team, slots, Side::present);
    if (batch.settings.scaling == Scaling::none) {
      past_gain_ = inverse(Greatest()(past.high, -past.low));
      present_gain_ = inverse(Greatest()(present.high, -present.low));
      return;
    }
    const double whole = Greatest()(past.high, present.high) - least(past.low, present.low);
    past_gain_ = present_gain_ = inverse(Greatest()(past.high - past.low, whole / 4));
    origin_ = (past.high + past.low) / 2;
    lift_ = past_gain_ > 0 ? 1.5 : 0;
    if (batch.settings.scaling == Scaling::center) center(team, slots);
  }

  /// Sample i of one matrix, scaled.
  [[nodiscard]] QAPX_INLINE double at(Side side, int i) const {
    return (half(side, i) - origin_) * (side == Side::past ? past_gain_ : present_gain_) + lift_;
  }

 private:
  struct Range {
    double low, high;
  };

  template <class Member>
  QAPX_INLINE Range range_of(const Team<Member>& team, double* slots, Side side) const {
    constexpr double kHuge = 0x1.fp1023;
    double high = -kHuge;
    double low = kHuge;
    team.each(batch_->settings.length(), [&](int i) {
      high = Greatest()(high, half(side, i));
      low = least(low, half(side, i));
    });
    return {-team_fold(team, slots, -low, Greatest()), team_fold(team, slots, high, Greatest())};
  }

  template <class Member>
  QAPX_INLINE void center(const Team<Member>& team, double* slots) {
    constexpr double kLiftPerStep = 0.7;  // For white noise, that is 0.8 standard deviations.
    constexpr double kLeastLift = 0.02;   // A constant past must not be null.
    const int length = batch_->settings.length();
    double sum = 0;
    double steps = 0;
    team.each(length, [&](int i) {
      const double here = half(Side::past, i);
      sum += (here - origin_) * past_gain_;
      steps += magnitude(here - half(Side::past, i > 0 ? i - 1 : 0)) * past_gain_;
    });
    const double mean = team_fold(team, slots, sum, Plus()) / length;
    const double step = team_fold(team, slots, steps, Plus()) / (length - 1);
    lift_ = past_gain_ > 0 ? Greatest()(kLiftPerStep * step, kLeastLift) - mean : 0;
  }

  QAPX_INLINE static double inverse(double extent) { return extent > 0x1p-1000 ? 1 / extent : 0; }

  /// Half of sample i. Differences of halved samples cannot overflow.
  [[nodiscard]] QAPX_INLINE double half(Side side, int i) const {
    const std::int64_t row = oldest_ + i + (side == Side::past ? 0 : batch_->settings.lag);
    return 0.5 * column_[(row & batch_->ring_mask) * batch_->streams];
  }

  const Batch* batch_ = nullptr;
  const double* column_ = nullptr;
  std::int64_t oldest_ = 0;
  double origin_ = 0;
  double past_gain_ = 0;
  double present_gain_ = 0;
  double lift_ = 0;
};

}  // namespace qapx::sst
