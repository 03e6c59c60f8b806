// Samples on their way from a reader to the scores.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "qapx/core/sst/findings.hpp"
#include "qapx/core/sst/settings.hpp"

namespace qapx::sst {

inline constexpr int kMostStreams = 100'000;

/// Seconds on the clock of arrivals.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// One sample of each stream.
struct Record {
  std::string time;            ///< As the input has it; empty if it has none.
  std::vector<double> values;  ///< NaN stands for a missing one.
  double arrival = 0;
  int day = 0;  ///< As in Rows.
};

/// Consecutive records. Only the values before a stream's first are still NaN, unless the rows are
/// sparse: NaN then stands wherever a stream has no sample.
struct Rows {
  std::int64_t first = 0;
  std::vector<std::string> times;
  std::vector<double> values;
  std::vector<double> arrivals;
  bool last = false;  ///< No more follow. There may be none here.
  /// The rows in a day, or 0 if unknown. A day and a week are then taken for periods more readily.
  int day = 0;
  /// Sorted by row and channel. The driver adds them when it delivers the scores.
  std::vector<Finding> findings = {};

  [[nodiscard]] int count() const { return static_cast<int>(arrivals.size()); }
};

/// One column of scores.
struct Channel {
  int stream = 0;
  Settings settings;
};

}  // namespace qapx::sst
