// The causal detectors of one stream.
//
// The season, a fitted line and an AR(1) forecast are subtracted from each sample. Three CUSUM
// tests watch the residuals for a lasting change: in their mean, in their size, and in their
// correlation with the season. A fourth test watches for novel values. After an alarm, the model is
// restored to its state before the change, and is then adjusted for that change.
#pragma once

#include "qapx/core/sst/detail/monitor/cusum.hpp"
#include "qapx/core/sst/detail/monitor/diagnosis.hpp"
#include "qapx/core/sst/detail/monitor/novelty.hpp"
#include "qapx/core/sst/detail/monitor/season_tracker.hpp"
#include "qapx/core/sst/detail/monitor/units.hpp"

namespace qapx::sst::detail {

/// Two suspicions, or two searches of one kind, are at least so many samples apart.
inline constexpr int kLeastGap = 16;

struct MonitorSettings {
  double evidence = 0;  ///< The negated logarithm of the rate of false alarms.
  int day = 0;          ///< The samples in a day, or 0 if unknown.
};

class Monitor {
 public:
  /// Takes the stream's next sample, and calls report(Finding) for what it shows.
  template <class Report>
  QAPX_INLINE void add(double sample, std::int64_t row, const History& history,
                       const MonitorSettings& settings, const Report& report) {
    const std::int64_t first = season_.update(history, t_, {settings.day, units_.rounding_error()});
    if (first < t_) {
      relearn(history, first);
      report(Finding{Finding::Type::period, Kind::season, 0, row, row, season_.period()});
    } else if (t_ == PeriodSearch::kLeastSamples && calm_start(history.samples, 0, t_) > 0) {
      relearn(history, 0);
    }
    const double value = history.samples[t_] = units_.convert(sample, t_ == 0);
    history.rows[t_] = static_cast<double>(row);
    const Residual residual = learn(history, t_);
    test_novelty(novelty_.add(t_, value, residual), residual, row, settings, report);
    test_changes(history, row, settings, report);
    ++t_;
  }

 private:
  enum Test { kMean, kSize, kLikeness, kTests };

  /// The state that a change corrupts before it is detected, and which is therefore saved.
  struct Model {
    Baseline baseline;
    Cusum tests[kTests];
  };

  static constexpr int kQuietSamples = 48;  // After an alarm, only a far larger one is raised.
  // Added to each threshold, since the tests share one rate of false alarms.
  static constexpr double kShare = 0.6;

  QAPX_INLINE Residual learn(const History& history, std::int64_t t) {
    const double season = season_.forecast(history, t);
    const double adjusted = history.adjusted[t] = history.samples[t] - season;
    const double floor = least_noise();
    const Residual residual = model_.baseline.learn(adjusted, floor);
    if (residual.scale == 0) return residual;

    const double standard = residual.innovation / residual.scale;
    const double clipped = clip(standard, 3);
    model_.tests[kMean].add(clipped, 0.8);
    // The root of a Gaussian's size is nearly Gaussian, so rises and falls are tested alike.
    const double size = greatest(::fabs(standard), floor / 4 / residual.scale);
    model_.tests[kSize].add(::sqrt(least(size, 4.0)), 0.09);
    if (season_.period() == 0) return residual;

    const bool outlier =
        ::fabs(residual.deviation) > 10 * greatest(model_.baseline.spread(), floor);
    if (!outlier) season_.learn(season, residual.deviation);
    if (season_.amplitude() > 0)
      model_.tests[kLikeness].add(clipped * clip(season / season_.amplitude(), 1), 0.9);
    return residual;
  }

  [[nodiscard]] QAPX_INLINE double least_noise() const {
    return greatest(greatest(units_.least_noise(), season_.rounding_error()), former_noise_ / 5);
  }

  /// Learns the model anew from the samples since `first`.
  QAPX_INLINE void relearn(const History& history, std::int64_t first) {
    model_ = Model();
    novelty_.forget_residuals();
    line_starts_ = calm_start(history.samples, first, t_);
    for (std::int64_t t = first; t < line_starts_; ++t) season_.forecast(history, t);
    for (std::int64_t t = line_starts_; t < t_; ++t) {
      novelty_.add(t, history.samples[t], learn(history, t));
    }
    clear_tests();
    save(t_ - 1);
  }

  template <class Report>
  QAPX_INLINE void test_novelty(double evidence, const Residual& residual, std::int64_t row,
                                const MonitorSettings& settings, const Report& report) {
    // A short history may hide how heavy the tail is.
    const double threshold = settings.evidence + kShare + 0.1 + 170 / (novelty_.samples() + 1);
    const bool louder = ::fabs(residual.deviation) > 5 * loudness_;
    loudness_ = greatest(0.98 * loudness_, ::fabs(residual.deviation));
    if (evidence <= threshold) return;
    novelty_.clear();
    const bool quiet = t_ < greatest(last_novel_, last_change_) + kQuietSamples;
    if (quiet && (!louder || t_ < last_novel_ + kLeastGap)) return;
    last_novel_ = t_;
    report(Finding{Finding::Type::alarm, Kind::novel, 0, row, row,
                   units_.restore(residual.deviation), evidence, threshold});
  }

  template <class Report>
  QAPX_INLINE void test_changes(const History& history, std::int64_t row,
                                const MonitorSettings& settings, const Report& report) {
    constexpr double kCalm = 2;
    constexpr double kSuspicious = 0.85;
    caution_ *= 1 - 1.0 / kEpochSamples;
    former_noise_ *= 1 - 1 / kMemory;
    // A change that began with a novel value is reported too only if it lasts beyond this gap.
    if (t_ < last_novel_ + kLeastGap) return clear_tests();

    int test = kMean;
    for (int other = kMean + 1; other < kTests; ++other) {
      if (model_.tests[other].evidence() > model_.tests[test].evidence()) test = other;
    }
    const double evidence = model_.tests[test].evidence();
    // Early on, a change cannot be told from the first cycle of a long season.
    const double youth = 170 / static_cast<double>(t_ + 1);
    const double threshold = (settings.evidence + kShare) * (1 + youth * youth + caution_);
    if (evidence > threshold) {
      const Change change = take_in(history, test);
      if (!is_news(change)) return;
      const auto onset = static_cast<std::int64_t>(history.rows[t_ + 1 - change.samples]);
      const bool in_units = change.kind == Kind::level || change.kind == Kind::trend;
      report(Finding{Finding::Type::alarm, change.kind, 0, row, onset,
                     in_units ? units_.restore(change.size) : change.size, evidence, threshold});
    } else if (evidence > kSuspicious * threshold && t_ >= last_suspicion_ + kLeastGap) {
      last_suspicion_ = t_;
      report(Finding{Finding::Type::suspicion, Kind::sst, 0, row, row, 0, evidence, threshold});
    } else if ((evidence < kCalm && t_ >= last_novel_ + 2 * kLeastGap) ||
               t_ >= saved_at_ + kRecentSamples) {
      save(t_);
    }
  }

  /// Finds the change that set off `test`, and makes it part of the model.
  QAPX_INLINE Change take_in(const History& history, int test) {
    const auto reach = static_cast<int>(least<std::int64_t>(kRecentSamples, t_ - line_starts_)) - 1;
    const Diagnosis diagnosis(history, t_, reach, saved_.baseline, static_cast<int>(t_ - saved_at_),
                              least_noise());
    const Change change =
        test == kSize ? diagnosis.of_spread(model_.tests[kSize].falls()) : diagnosis.of_shift();

    // If changes follow each other closely, they are what this stream does, and must be learnt.
    const bool isolated = t_ > last_change_ + kRecentSamples;
    const Line line = model_.baseline.line;
    if (isolated) model_ = saved_;
    const bool new_line = change.kind == Kind::level || change.kind == Kind::trend;
    if (new_line) {
      line_starts_ = t_ + 1 - change.samples;
      model_.baseline.refit(history.adjusted, line_starts_, t_,
                            isolated && change.kind == Kind::level);
    } else {
      model_.baseline.line = line;
    }

    const double old_scale = saved_.baseline.scale();
    double scale = new_line ? old_scale : change.scale;
    // A stream that sticks or comes free may change its level too.
    if (new_line && change.samples >= 6)
      scale = Diagnosis::noise(history.adjusted, t_, change.samples);
    const bool stuck = 6 * scale < old_scale;
    const bool unlike = stuck || scale > 8 * old_scale;
    if (stuck) former_noise_ = old_scale;
    if (unlike || !new_line) model_.baseline.rescale(scale);
    // The test of the size is otherwise kept, since standardised sizes have the same mean as
    // before.
    if (unlike || (test == kSize && !isolated)) model_.tests[kSize] = Cusum();
    clear_tests();
    save(t_);
    return change;
  }

  QAPX_INLINE bool is_news(const Change& change) {
    constexpr double kCautionPerAlarm = 0.2;
    // While the forecast learns a new season, its errors fall.
    const bool settling = change.kind == Kind::variance && change.size < 1 && t_ < season_settles_;
    const bool slight = change.kind == Kind::variance && ::fabs(::log(change.size)) < 0.25;
    // The season may have changed too, which takes longer to learn.
    const int quiet = season_.period() > 0 ? 2 * kQuietSamples : kQuietSamples;
    const bool echo = t_ < last_change_ + quiet && last_novel_ < last_change_;
    if (settling || slight || echo) return false;
    if (change.kind == Kind::season)
      season_settles_ = t_ + rounded((kMostCycles + 2) * season_.period());
    last_change_ = t_;
    season_.review_after(t_);
    caution_ += kCautionPerAlarm;
    return true;
  }

  QAPX_INLINE void clear_tests() {
    for (Cusum& test : model_.tests) test.clear();
  }

  QAPX_INLINE void save(std::int64_t t) {
    saved_ = model_;
    saved_at_ = t;
  }

  static constexpr std::int64_t kNever = -kEpochSamples;

  std::int64_t t_ = 0;  ///< The index of the current sample. All times below are such indices.
  Units units_;
  SeasonTracker season_;
  Model model_;
  Model saved_;  ///< The model when there was last no sign of a change.
  std::int64_t saved_at_ = 0;
  std::int64_t line_starts_ = 0;
  Novelty novelty_;
  double caution_ = 0;   ///< It raises the thresholds of a stream that has had many alarms of late.
  double loudness_ = 0;  ///< The greatest deviation of the last few dozen samples.
  /// The scale before a stream stuck. A part of it serves as the least noise for a while, or the
  /// small errors of the line would look like changes.
  double former_noise_ = 0;
  std::int64_t last_novel_ = kNever;
  std::int64_t last_change_ = kNever;
  std::int64_t last_suspicion_ = kNever;
  std::int64_t season_settles_ = 0;
};

}  // namespace qapx::sst::detail
