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
  int samples = 1;  ///< The samples from the onset on, including it.
  double size = 0;
  double scale = 0;  ///< The scale of their innovations under the old model.
};

class Diagnosis {
 public:
  /// `before` is the baseline as it was `ahead` samples before `t`, when the change had not begun.
  /// The onset is sought among the last `reach` samples, and the history must hold one more. No
  /// scale counts as less than `floor`.
  QAPX_INLINE Diagnosis(const History& history, std::int64_t t, int reach, const Baseline& before,
                        int ahead, double floor) {
    constexpr int kLatest = 6;
    constexpr int kLeastRamp = 12;
    const double scale = greatest(before.scale(), floor);
    const auto deviation = [&](int back) {
      return (history.adjusted[t - back] - before.line.forecast(ahead - back)) / scale;
    };
    const auto season = [&](int back) {
      return (history.samples[t - back] - history.adjusted[t - back]) / scale;
    };
    double latest = 0;
    for (int back = 0; back < kLatest; ++back) latest += ::fabs(deviation(back)) / kLatest;
    const double bound = 4 * greatest(1.0, latest);  // An earlier spike is no part of this change.

    // The samples and the fitted shapes are both prewhitened: each value loses its AR(1) forecast.
    // A step then becomes 1, fresh, fresh, ... and a ramp becomes carried + k * fresh.
    const double carried = before.correlation(floor);
    const double fresh = 1 - carried;
    double sum = 0;
    double by_ramp = 0;
    double by_season = 0;
    double seasons = 0;
    for (int count = 1; count <= reach; ++count) {
      const double here =
          clip(deviation(count - 1), bound) - carried * clip(deviation(count), bound);
      const double pattern = season(count - 1) - carried * season(count);
      const double m = count;
      sum += here;
      by_ramp += sum;
      by_season += here * pattern;
      seasons += pattern * pattern;
      squares_ += here * here;
      sizes_ += ::fabs(here);
      if (count < least(3, reach)) continue;
      fit(Kind::level, count, carried * here + fresh * sum, 1 + (m - 1) * fresh * fresh, scale, 0);
      const double ramps = m * (carried * carried + carried * fresh * (m + 1) +
                                fresh * fresh * (m + 1) * (2 * m + 1) / 6);
      // A step that a test takes long to find is small, and then a ramp is as plausible.
      if (count >= kLeastRamp)
        fit(Kind::trend, count, carried * sum + fresh * by_ramp, ramps, scale, 1);
      if (seasons > 0) fit(Kind::season, count, by_season, seasons, 1, -2);
      const double ratio = greatest(kDeviationPerMeanError * sizes_ / m, 1e-6);
      const Change rescaled{Kind::variance, count, ratio, ratio * scale};
      if (count == least(3, reach)) rise_.change = fall_.change = rescaled;
      (ratio < 1 ? fall_ : rise_).offer(rescaled, m * (ratio - 1 - ::log(ratio)));
    }
    if (shift_.change.kind == Kind::season) shift_.change.size += 1;
    shift_.change.scale *= scale;
  }

  /// The noise's standard deviation in the last `count` samples. It comes from second differences,
  /// so their level and slope do not count.
  QAPX_INLINE static double noise(const Ring& values, std::int64_t t, int count) {
    double bends = 0;
    for (int back = 0; back + 2 < count; ++back) {
      bends += ::fabs(values[t - back] - 2 * values[t - back - 1] + values[t - back - 2]);
    }
    return kDeviationPerMeanError * bends / (count - 2) / ::sqrt(6.0);
  }

  /// The likeliest change if the test of the level or that of the season has fired.
  [[nodiscard]] QAPX_INLINE Change of_shift() const { return shift_.change; }

  /// The likeliest change if the test of the variance has fired, which a large shift also causes.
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

  /// Fits one shape to the last `count` deviations by least squares. `products` is the sum of its
  /// products with them, and `squares` the sum of its squares. `favour` is added to the fit's gain.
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
  double shift_share_ = 0;  ///< The share of the sum of squares that the shift explains.
  Likeliest rise_;          ///< The likeliest rise and fall of the variance.
  Likeliest fall_;
};

}  // namespace qapx::sst::detail
