// Turning scores into alarms, by a threshold that each channel learns from its own past, and
// joining them with those of the monitors.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "qapx/core/sst/detail/arbiter.hpp"
#include "qapx/core/sst/rows.hpp"

namespace qapx::sst {

inline constexpr double kUsualDeviations = 6;

/// The root of a score is the sine of an angle, and has a much lighter tail than the score. The
/// threshold lies some deviations above the mean of earlier roots.
class Threshold {
 public:
  /// Takes the next score, and says whether it raises an alarm.
  bool exceeded_by(double score, const Settings& settings, double deviations);

  /// The score above which the next one counts; infinite while too few are known.
  [[nodiscard]] double level(const Settings& settings) const {
    return limit_ * limit_ / settings.window;
  }

  /// The rows for which the score has stayed more than a third of the way from its mean to the
  /// threshold.
  [[nodiscard]] int rise() const { return rise_; }

 private:
  struct Moments {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  void learn(const Settings& settings, double deviations);

  // Scores count only after a delay, so that a rise does not lift its own threshold.
  Moments newest_;
  Moments waiting_;
  Moments learnt_;
  double mean_ = 0;
  double limit_ = HUGE_VAL;
  int rise_ = 0;
  int above_ = 0;  ///< Counts up for a row over the limit, and down for one under it.
  int muted_ = 0;  ///< Rows until the next alarm is allowed.
};

class Detector {
 public:
  /// If `detection` is monitored, the rows must bring their findings.
  Detector(std::size_t channels, double deviations,
           const Detection& detection = Detection::score_alone())
      : deviations_(deviations),
        detection_(detection),
        states_(channels),
        arbiter_(detection.kinds) {}

  /// Returns the alarms by row. The score of a stream that started late becomes NaN until its own
  /// window has filled. A row in which a stream has no sample does not count for it.
  std::vector<Alarm> examine(const Rows& rows, std::span<const Channel> channels,
                             std::span<double> scores);

  /// The scores so far that were not NaN.
  [[nodiscard]] std::int64_t scored() const { return scored_; }
  /// The channels that have had too few samples for any alarm.
  [[nodiscard]] std::vector<int> unarmed() const;
  [[nodiscard]] bool armed() const { return unarmed().size() < states_.size(); }

  /// The length of each stream's season, or 0 if it has none.
  [[nodiscard]] std::vector<double> periods(std::span<const Channel> channels) const;

 private:
  struct State {
    std::int64_t samples = 0;
    bool armed = false;
    Threshold threshold;
    bool sparse = false;        ///< It has skipped a row since its first.
    std::int64_t rise_row = 0;  ///< The row at which the score last began to rise.
    double period = 0;          ///< Set only in the first channel of a stream.
  };

  std::vector<Alarm> examine_scores(const Rows& rows, std::span<const Channel> channels,
                                    std::span<double> scores);

  double deviations_;
  Detection detection_;
  std::vector<State> states_;
  detail::Arbiter arbiter_;
  std::int64_t scored_ = 0;
};

}  // namespace qapx::sst
