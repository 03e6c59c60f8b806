// The clock of one search, which tells a long computation when to end.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "qapx/core/stopwatch.hpp"

namespace qapx::qap::detail {

/// Measures either wall time or counted work, at a nanosecond for each operation. A search that is
/// timed by counted work takes the same course on any machine.
class Meter {
 public:
  static constexpr double kSecondsPerOperation = 1e-9;

  Meter() = default;

  /// `wall` is the time since the run began. `interrupted` is called with the counted work.
  Meter(bool counts_work, Stopwatch wall, std::function<bool(double)> interrupted)
      : counts_work_(counts_work), wall_(wall), interrupted_(std::move(interrupted)) {}

  [[nodiscard]] bool counts_work() const { return counts_work_; }
  [[nodiscard]] double work() const { return operations_ * kSecondsPerOperation; }
  [[nodiscard]] double now() const { return counts_work_ ? work() : wall_.seconds(); }
  [[nodiscard]] double left() const { return std::max(0.0, end_ - now()); }

  /// Whether the whole search is to end, and not only the present allowance.
  [[nodiscard]] bool interrupted() const { return interrupted_ && interrupted_(work()); }

  void allow(double seconds) {
    end_ = now() + seconds;
    over_ = seconds <= 0 || interrupted();
  }

  /// Counts work that is done, and says whether more may follow. Cheap enough for an inner loop.
  bool spend(double operations) {
    constexpr double kBetweenLooks = 5e4;
    operations_ += operations;
    if (operations_ >= next_look_) {
      next_look_ = operations_ + kBetweenLooks;
      over_ = over_ || now() >= end_ || interrupted();
    }
    return !over_;
  }

  [[nodiscard]] bool over() const { return over_; }

 private:
  bool counts_work_ = true;
  Stopwatch wall_;
  std::function<bool(double)> interrupted_;
  double operations_ = 0;
  double next_look_ = 0;
  double end_ = std::numeric_limits<double>::infinity();
  bool over_ = false;
};

/// The progress of a schedule: the share of its steps that are done, or the share of its time that
/// is used if that is greater. So a schedule that is too long is compressed, and still reaches its
/// end.
class Schedule {
 public:
  /// It may take `share` of what the meter has left.
  Schedule(const Meter& meter, double steps, double share)
      : meter_(meter), steps_(steps), began_(meter.now()), allowed_(meter.left() * share) {}

  [[nodiscard]] double progress(double steps_done) const {
    if (meter_.over() || allowed_ <= 0) return 1;
    return std::max(steps_done / steps_, (meter_.now() - began_) / allowed_);
  }

 private:
  const Meter& meter_;
  double steps_;
  double began_;
  double allowed_;
};

}  // namespace qapx::qap::detail
