// A stream's season over time: when its period is sought, and when it is given up.
#pragma once

#include "qapx/core/sst/detail/monitor/baseline.hpp"
#include "qapx/core/sst/detail/monitor/season.hpp"

namespace qapx::sst::detail {

class SeasonTracker {
 public:
  /// 0 if there is no season.
  [[nodiscard]] QAPX_INLINE double period() const { return forecast_.period(); }

  /// The mean size of the seasonal part.
  [[nodiscard]] QAPX_INLINE double amplitude() const { return amplitude_; }

  /// The error that comes from being out of phase by a part of a sample. It is greater if the
  /// period's multiples must be rounded.
  [[nodiscard]] QAPX_INLINE double rounding_error() const {
    const bool whole = ::fabs(period() - ::rint(period())) * kMostCycles <= 0.5;
    return step_ * (whole ? 0.1 : 0.4);
  }

  /// Call it before each sample `t`. If the period has changed, it returns the earlier sample from
  /// which the caller must replay the forecasts. Otherwise it returns `t`.
  QAPX_INLINE std::int64_t update(const History& history, std::int64_t t,
                                  const PeriodHints& hints) {
    constexpr int kMostReplayed = 512;
    if (t != next_search_ && t != next_review_) return t;
    const double old = period();
    const std::int64_t old_start = start_;
    const bool reviewed = t == next_review_;
    const double found = search(history, t, hints);
    const bool other = differs(found, old) || start_ != old_start;
    const int most_replayed = least(kMostReplayed, history.samples.size / 8);
    const int replayed = found > 0 && found < 64 ? most_replayed / 2 : most_replayed;
    const std::int64_t first = other ? greatest(start_ + rounded(found), t - replayed) : t;
    if (!other && found == old && reviewed) return t;
    forecast_.start(found, history.samples.from(start_), first - start_,
                    history.samples.size - most_replayed, t - start_);
    if (other) count_ = step_ = 0;
    return first;
  }

  /// The seasonal part of sample `t`. Call it once for each in turn.
  QAPX_INLINE double forecast(const History& history, std::int64_t t) {
    return forecast_.forecast(history.samples.from(start_), t - start_);
  }

  /// Takes a forecast, and the deviation that it left.
  QAPX_INLINE void learn(double season, double deviation) {
    count_ = least(count_ + 1, kMemory);
    const double share = 1 / count_;
    amplitude_ += (::fabs(season) - amplitude_) * share;
    step_ += ((count_ > 1 ? ::fabs(season - last_) : 0) - step_) * share;
    benefit_ += (season * (season + 2 * deviation) - benefit_) * share;
    last_ = season;
  }

  /// Schedules a search in the samples after a change at `t`. The change may have brought another
  /// period, which older samples would hide.
  QAPX_INLINE void review_after(std::int64_t t) {
    if (period() == 0 || (next_review_ > t && t < change_ + 2 * PeriodSearch::kLeastSamples))
      return;
    change_ = t;
    next_review_ = on_grid(t + greatest(PeriodSearch::kLeastSamples, 3 * rounded(period())));
  }

 private:
  /// Rounds the time of a search up to a common grid, so that the streams of a GPU's warp search
  /// together and not one after another.
  QAPX_INLINE static std::int64_t on_grid(std::int64_t t) { return round_up<std::int64_t>(t, 32); }

  QAPX_INLINE static bool differs(double period, double other) {
    return ::fabs(period - other) > 0.05 * other;
  }

  /// Both kinds of search come at growing intervals, so their cost for each sample is bounded.
  QAPX_INLINE double search(const History& history, std::int64_t t, const PeriodHints& hints) {
    constexpr std::int64_t kShortestWait = 16;
    constexpr std::int64_t kLongestWait = 2048;
    constexpr std::int64_t kLongestReview = 512;
    const bool review = t == next_review_;
    if (review) next_review_ = t - change_ < kLongestReview ? on_grid(t + (t - change_)) : -1;
    if (t == next_search_)
      next_search_ += review ? 1 : greatest(kShortestWait, least(t / 8, kLongestWait));

    const double old = period();
    if (!review) return PeriodSearch(history, start_, t, hints).run(benefit_ > 0 ? old : 0);
    PeriodSearch recent(history, change_, t, hints);
    const double found = old > 0 ? recent.run() : 0;
    if (found == 0 || recent.relative_error(found, old) > 0.6) return old;
    start_ = change_;
    return found;
  }

  SeasonalForecast forecast_;
  std::int64_t start_ = 0;   ///< The first sample that has this season.
  std::int64_t change_ = 0;  ///< The sample at which the latest change was found.
  std::int64_t next_search_ = PeriodSearch::kLeastSamples;
  std::int64_t next_review_ = -1;  ///< When to search the samples since that change, or -1.
  double count_ = 0;
  double amplitude_ = 0;
  double step_ = 0;     ///< The mean difference of neighbouring forecasts.
  double benefit_ = 0;  ///< How much the season lowers the mean squared deviation.
  double last_ = 0;
};

}  // namespace qapx::sst::detail
