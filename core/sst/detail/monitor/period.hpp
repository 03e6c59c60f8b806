// The period of a series, by its average magnitude difference function (AMDF).
//
// At a period, the mean of |x[t] - x[t - lag]| dips below its mean over all shorter lags, as in YIN
// (de Cheveigne and Kawahara, 2002). Short periods are sought in the latest samples, and long ones
// in the means of blocks over all that are kept.
#pragma once

#include "qapx/core/sst/detail/monitor/amdf.hpp"

namespace qapx::sst::detail {

/// The most cycles that a forecast of the season draws on.
inline constexpr int kMostCycles = 8;

struct PeriodHints {
  int day = 0;                ///< The samples in a day, or 0 if unknown.
  double rounding_error = 0;  ///< A pattern within this error of a sample is no season.
};

class PeriodSearch {
 public:
  static constexpr int kLeastSamples = 48;

  /// It looks at the samples from `begin` to `end` that are still kept.
  QAPX_INLINE PeriodSearch(const History& history, std::int64_t begin, std::int64_t end,
                           const PeriodHints& hints)
      : blocks_(history.blocks),
        by_lag_(history.by_lag),
        count_(usable(history.samples, begin, end)),
        samples_(history.samples.from(end - count_)),
        amdf_(samples_, count_, hints.rounding_error),
        longest_(least(count_ / 2, history.samples.size / 8 * 3)),
        hints_(hints) {}

  /// The best period, which need not be whole, or 0. It is `current` unless another is better.
  QAPX_INLINE double run(double current = 0) {
    if (count_ < kLeastSamples) return current;
    if (current > 0 && current <= longest_) consider(rounded(current));
    const int held = best_;
    const double held_cost = best_cost_;
    const int coarse = divide_up(count_, kMostBlocks / 2);
    QAPX_ROLLED
    for (int block = 1;; block = coarse) {
      scan(block, block == coarse);
      if (block == coarse) break;
    }
    if (best_cost_ > (is_calendar(held) ? 0.75 : 0.97) * held_cost) best_ = held;
    if (best_ == 0 || is_calendar(best_)) return best_;
    const double rough = best_ == held ? current : best_;
    const double fine = refined(best_);
    return fine != rough && relative_error(fine, rough) < 1 ? fine : rough;
  }

  /// The ratio of the AMDF at the multiples of `period` to that at the multiples of `other`.
  [[nodiscard]] QAPX_INLINE double relative_error(double period, double other) const {
    double errors = 0;
    double other_errors = 0;
    for (int cycles = 1; cycles <= kMostCycles && cycles * greatest(period, other) < 0.7 * count_;
         cycles *= 2) {
      errors += amdf_(rounded(cycles * period));
      other_errors += amdf_(rounded(cycles * other));
    }
    return other_errors > 0 ? errors / other_errors : 1;
  }

 private:
  static constexpr double kClearlyBetter = 0.9;

  /// How many of the latest samples to look at. The oldest few count at some lags and not at
  /// others, so an outlier among them would make dips.
  QAPX_INLINE static int usable(const Ring& samples, std::int64_t begin, std::int64_t end) {
    constexpr int kEdge = 2 * Amdf<Ring>::kGroup;
    const auto kept = static_cast<int>(least<std::int64_t>(end - begin, samples.size));
    const bool wild = range_of(samples, end - kept, kEdge) >
                      20 * range_of(samples, end - kept + kEdge, 2 * kEdge);
    return wild ? kept - kEdge : kept;
  }

  [[nodiscard]] QAPX_INLINE bool is_calendar(int period) const {
    return period == hints_.day || period == 7 * hints_.day;
  }

  /// The factor by which a forecast's error grows when it has only few cycles to average.
  QAPX_INLINE static double handicap(int period, int count) {
    return ::sqrt(1 + 1.0 / least(kMostCycles - 1, greatest(1, count / period - 1)));
  }

  /// Averages the samples in blocks of `block`, and considers the best dip of their AMDF as a
  /// period. With `with_calendar`, it also considers a day and a week.
  QAPX_INLINE void scan(int block, bool with_calendar) {
    const int count = least(count_ / block, kMostBlocks);
    for (int k = 0, i = count_ - count * block; k < count; ++k) {
      double sum = 0;
      QAPX_UNROLL_BY(8)
      for (int j = 0; j < block; ++j) sum += samples_[i++];
      blocks_[k] = sum;
    }
    const Amdf<Column> amdf(blocks_, count, block * hints_.rounding_error);
    int dip = 0;
    double least_cost = HUGE_VAL;
    LagScan<Column> lags(amdf, 1, count);
    const int last = least(count / 2, longest_ / block);
    for (int lag = 1; lag <= last + 1; ++lag) by_lag_[lag] = lags.next();
    const auto amdf_at = [&](int lag) { return lag <= last + 1 ? by_lag_[lag] : amdf(lag); };
    double total = by_lag_[1];
    for (int lag = 2; lag <= last; ++lag) {
      const double here = by_lag_[lag];
      total += here;
      // Few cycles resemble each other by chance, so they must make a deeper dip.
      const double depth = total > 0 ? 1 - here * lag / total : 0;
      const double support = depth > 0.1 ? depth * ::sqrt(1.0 * count / greatest(lag, 8) - 0.5) : 0;
      const double cost = here * handicap(lag, count);
      // Two changes can look like two cycles, and a wrong long period takes long to give up.
      const bool repeated = lag * block < 512 || 3 * lag <= count;
      if (support > 1 && repeated && here <= least(by_lag_[lag - 1], by_lag_[lag + 1]) &&
          cost < kClearlyBetter * least_cost &&
          recurs(amdf_at, count, lag, (1 - depth / 2) * total / lag)) {
        least_cost = cost;
        dip = lag;
      }
      for (int days = 1; with_calendar && support > 0.5 && days <= 7; days += 6) {
        if ((days * hints_.day + block / 2) / block == lag) consider(days * hints_.day);
      }
    }
    if (dip > 0) consider(least_near(dip * block, block - 1, greatest(2 * dip * block, 1024)));
  }

  /// Whether the AMDF rises above `height` after the dip, and falls below it again at twice the
  /// lag. After a dip by chance it does not.
  template <class Function>
  QAPX_INLINE static bool recurs(const Function& amdf, int count, int lag, double height) {
    if (greatest(amdf(lag + lag / 2), amdf(lag + (lag + 2) / 3)) < height) return false;
    if (3 * lag > count) return true;
    return least(amdf(2 * lag), least(amdf(2 * lag - 1), amdf(2 * lag + 1))) < height;
  }

  /// The lag within `reach` of `centre` with the least AMDF over the latest `pairs` pairs.
  [[nodiscard]] QAPX_INLINE int least_near(int centre, int reach, int pairs) const {
    int best = centre;
    double lowest = HUGE_VAL;
    const int first = greatest(2, centre - reach);
    LagScan<Ring> lags(amdf_, first, pairs);
    for (int lag = first; reach > 0 && lag <= centre + reach; ++lag) {
      const double here = lags.next();
      if (here < lowest) {
        lowest = here;
        best = lag;
      }
    }
    return best;
  }

  QAPX_INLINE void consider(int period) {
    period = least(period, longest_);
    if (period == best_) return;
    const double favour = is_calendar(period) ? 0.93 : 1;
    const double cost = favour * amdf_(period) * handicap(period, count_);
    // A new period must be clearly better than the best so far, unless it divides that one, or is a
    // day or a week and less than twice as long.
    const bool simpler = best_ % period == 0 || (is_calendar(period) && period < 2 * best_);
    if (cost >= (simpler ? 1 : kClearlyBetter) * best_cost_) return;
    best_ = period;
    best_cost_ = cost;
  }

  /// Refines a period by the dips at its multiples: the dip at k periods locates it k times as
  /// precisely.
  [[nodiscard]] QAPX_INLINE double refined(double period) const {
    const int wide = greatest(1, rounded(period / 8));
    for (int cycles = 1; cycles <= 2 * kMostCycles; cycles *= 2) {
      if (cycles * period + 2 * wide + 2 > least(0.7 * count_, count_ - 16.0)) break;
      period = greatest(2.0, bottom_near(rounded(cycles * period), wide) / cycles);
    }
    return least<double>(period, longest_);
  }

  /// The bottom of a smooth season's dip is lost in noise, but its flanks are steep, so a parabola
  /// through points that are `wide` apart finds it. A sharp dip shows its bottom by itself.
  [[nodiscard]] QAPX_INLINE double bottom_near(int lag, int wide) const {
    const int lowest = least_near(lag, 1, count_);
    const double here = amdf_(lowest);
    const double left = amdf_(lowest - wide);
    const double right = amdf_(lowest + wide);
    const double curvature = left + right - 2 * here;
    if (!(curvature > 0)) return lowest;
    const double vertex = lowest + wide * clip((left - right) / curvature / 2, 1);
    if (here <= 0.05 * curvature) return lowest;
    return rounded(vertex) == lowest || amdf_(rounded(vertex)) <= 1.03 * here ? vertex : lowest;
  }

  Column blocks_;
  Column by_lag_;
  int count_;
  Ring samples_;
  Amdf<Ring> amdf_;
  int longest_;
  PeriodHints hints_;
  int best_ = 0;
  double best_cost_ = HUGE_VAL;
};

}  // namespace qapx::sst::detail
