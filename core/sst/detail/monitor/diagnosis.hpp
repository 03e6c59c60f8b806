// What kind of change a test has found, since when, and how large it is.
//
// A step, a ramp, a change in the season's amplitude and one of variance are each fitted to the
// recent samples, with every onset in turn. The most likely wins.
#pragma once

#include "qapx/core/sst/detail/monitor/baseline.hpp"
#include "qapx/core/sst/findings.hpp"

namespace qapx::sst::detail {

struct Change {
  Kind kind = Kind::level;
  int samples = 1;  ///< Since the onset, which counts.
  double size = 0;
  double spread = 0;  ///< Of those samples around the old line.
};

class Diagnosis {
 public:
  /// `line` is from before the change, and `ahead` samples behind `t`. The usual `spread` is
  /// above 0. The onset is among the last `reach` samples.
  QAPX_INLINE Diagnosis(const History& history, std::int64_t t, int reach, const Line& line,
                        int ahead, double spread) {
    constexpr int kLatest = 6;
    constexpr int kLeastRamp = 12;
    const auto deviation = [&](int back) {
      return (history.adjusted[t - back] - line.forecast(ahead - back)) / spread;
    };
    double latest = 0;
    for (int back = 0; back < kLatest; ++back) latest += ::fabs(deviation(back)) / kLatest;
    const double bound = 4 * greatest(1.0, latest);  // An earlier spike is no part of this change.

    double sum = 0;
    double by_ramp = 0;
    double by_season = 0;
    double seasons = 0;
    for (int count = 1; count <= reach; ++count) {
      const double here = clip(deviation(count - 1), bound);
      const double season =
          (history.samples[t + 1 - count] - history.adjusted[t + 1 - count]) / spread;
      const double m = count;
      sum += here;
      by_ramp += sum;
      by_season += here * season;
      seasons += season * season;
      squares_ += here * here;
      sizes_ += ::fabs(here);
      if (count < least(3, reach)) continue;
      fit(Kind::level, count, sum, m, spread, 0);
      // A step that a test takes long to find is small, and then a ramp is as plausible.
      if (count >= kLeastRamp)
        fit(Kind::trend, count, by_ramp, m * (m + 1) * (2 * m + 1) / 6, spread, 1);
      if (seasons > 0) fit(Kind::season, count, by_season, seasons, 1, -2);
      const double ratio = greatest(kDeviationPerMeanError * sizes_ / m, 1e-6);
      const Change rescaled{Kind::variance, count, ratio, ratio * spread};
      if (count == least(3, reach)) rise_.change = fall_.change = rescaled;
      (ratio < 1 ? fall_ : rise_).offer(rescaled, m * (ratio - 1 - ::log(ratio)));
    }
    if (shift_.change.kind == Kind::season) shift_.change.size += 1;
    shift_.change.spread *= spread;
  }

  /// For the test of the level or that of the season.
  [[nodiscard]] QAPX_INLINE Change of_shift() const { return shift_.change; }

  /// For the test of the variance, which a large shift also sets off.
  [[nodiscard]] QAPX_INLINE Change of_spread(bool falls) const {
    constexpr double kConvincing = 5;
    const double gain = -shift_.change.samples * ::log(greatest(1 - shift_share_, 1e-9)) / 2;
    return (falls ? fall_ : gain > kConvincing ? shift_ : rise_).change;
  }

 private:
  struct Likeliest {
    Change change;
    double gain = -HUGE_VAL;

    QAPX_INLINE bool offer(const Change& other, double other_gain) {
      if (other_gain <= gain) return false;
      *this = {other, other_gain};
      return true;
    }
  };

  /// Regresses the last `count` deviations on one shape, from the sums of its products with them
  /// and of its squares.
  QAPX_INLINE void fit(Kind kind, int count, double products, double squares, double unit,
                       double favour) {
    const double explained = products / squares * products;
    const Change change{kind, count, products / squares * unit,
                        kDeviationPerMeanError * sizes_ / count};
    if (shift_.offer(change, explained + favour))
      shift_share_ = squares_ > 0 ? explained / squares_ : 0;
  }

  double squares_ = 0;
  double sizes_ = 0;
  Likeliest shift_;
  double shift_share_ = 0;  ///< Of the sum of squares, which the shift explains.
  Likeliest rise_;          ///< Of the variance, as is the next.
  Likeliest fall_;
};

}  // namespace qapx::sst::detail
