// The average magnitude difference function (AMDF): the mean of |x[t] - x[t - lag]|.
//
// The mean difference is subtracted first, so that a trend does not count. One thread of a GPU
// waits long for each load, so the loops load many values at once.
#pragma once

#include "qapx/core/sst/detail/monitor/history.hpp"
#include "qapx/core/sst/math/arithmetic.hpp"

// A search calls these long loops from many places, so they are not inlined.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define QAPX_NOINLINE __host__ __device__ __attribute__((noinline))
#else
#define QAPX_NOINLINE __attribute__((noinline))
#endif

namespace qapx::sst::detail {

template <class Values>
class Amdf {
 public:
  static constexpr int kGroup = 8;
  using Group = Pack<double, kGroup>;

  /// The AMDF of the first `count` values of `x`. `floor` is added to each result.
  QAPX_INLINE Amdf(const Values& x, int count, double floor)
      : x_(x), count_(count), floor_(floor) {}

  /// At least kGroup values must follow the lag.
  QAPX_NOINLINE double operator()(int lag) const {
    const int pairs = (count_ - lag) / kGroup * kGroup;
    const double drift = total_difference(lag, pairs) / pairs;
    Group sums{};
    for (int i = count_ - pairs; i < count_; i += kGroup) {
      const Group now = load(i);
      const Group before = load(i - lag);
      QAPX_FLATTEN
      for (int k = 0; k < kGroup; ++k) sums.at[k] += ::fabs(now.at[k] - before.at[k] - drift);
    }
    double sum = 0;
    for (const double part : sums.at) sum += part;
    return sum / pairs + floor_;
  }

  /// The AMDF at the kGroup lags from `first` on, over at most the latest `most` pairs. At least
  /// twice kGroup values must follow that lag.
  [[nodiscard]] QAPX_NOINLINE Group group(int first, int most) const {
    const int pairs = least(count_ - first - kGroup, most) / kGroup * kGroup;
    const int begin = count_ - pairs;
    Group drifts{};
    double total = total_difference(first, pairs);
    QAPX_UNROLL
    for (int k = 0; k < kGroup; ++k) {
      drifts.at[k] = total / pairs;
      total += x_[count_ - 1 - first - k] - x_[begin - 1 - first - k];
    }
    Group sums{};
    Group older = load(begin - first - kGroup);
    for (int i = begin; i < count_; i += kGroup) {
      const Group now = load(i);
      const Group before = load(i - first);
      QAPX_FLATTEN
      for (int j = 0; j < kGroup; ++j) {
        QAPX_FLATTEN
        for (int k = 0; k < kGroup; ++k) {
          const double lagged = j >= k ? before.at[j - k] : older.at[kGroup + j - k];
          sums.at[k] += ::fabs(now.at[j] - lagged - drifts.at[k]);
        }
      }
      older = before;
    }
    for (double& sum : sums.at) sum = sum / pairs + floor_;
    return sums;
  }

 private:
  [[nodiscard]] QAPX_INLINE Group load(int first) const {
    Group values;
    QAPX_FLATTEN
    for (int k = 0; k < kGroup; ++k) values.at[k] = x_[first + k];
    return values;
  }

  /// The sum of x[t] - x[t - lag] over the latest `pairs`. It telescopes to the values at both
  /// ends.
  [[nodiscard]] QAPX_INLINE double total_difference(int lag, int pairs) const {
    double total = 0;
    QAPX_UNROLL_BY(16)
    for (int k = 0; k < least(lag, pairs); ++k)
      total += x_[count_ - 1 - k] - x_[count_ - pairs - lag + k];
    return total;
  }

  Values x_;
  int count_;
  double floor_;
};

/// Goes through the lags of an AMDF in turn, a group at a time.
template <class Values>
class LagScan {
 public:
  QAPX_INLINE LagScan(const Amdf<Values>& amdf, int first, int most_pairs)
      : amdf_(amdf), first_(first), most_pairs_(most_pairs) {}

  QAPX_INLINE double next() {
    const int place = taken_ % Amdf<Values>::kGroup;
    if (place == 0) group_ = amdf_.group(first_ + taken_, most_pairs_);
    ++taken_;
    return group_.at[place];
  }

 private:
  const Amdf<Values>& amdf_;
  int first_;
  int most_pairs_;
  int taken_ = 0;
  typename Amdf<Values>::Group group_{};
};

}  // namespace qapx::sst::detail
