#pragma once

#include <string_view>

#include "qapx/app/command.hpp"

namespace qapx::app {

/// Progress on rank 0's standard error: a bar on a terminal, else a line every few seconds.
class Progress {
 public:
  explicit Progress(const Invocation& call);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Whether it is time to `show`. Cheap enough for a hot loop.
  [[nodiscard]] bool due() const { return enabled_ && since_shown_.seconds() >= interval_; }

  /// `fraction` is the share of the work that is done, or negative if that is unknown.
  void show(double fraction, std::string_view status);

  /// Removes the bar, so that other text can be printed.
  void clear();

 private:
  bool enabled_;
  bool terminal_;
  bool drawn_ = false;
  double interval_;
  Stopwatch since_shown_;
};

}  // namespace qapx::app
