// A table of measurements to tune on, whose cost may be any of its columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/core/tune/replay.hpp"

namespace qapx::io::detail {

struct ReplayColumns {
  std::optional<std::string> metric;    ///< By default `time_ms`.
  std::vector<std::string> parameters;  ///< By default all the others.
};

struct ReplayTable {
  tune::MeasuredSpace measured;  ///< Its means are in `unit`.
  std::string unit;
  double seconds_per_cost = 0;  ///< 0 if the metric is no time.
  std::vector<double> seconds;  ///< Of a run of each row, if the metric is no time.
  std::string uses;             ///< A note on each column's use, unless a warning gives it.
  std::vector<std::string> warnings;

  [[nodiscard]] tune::Measurement measure(const tune::Request& request, double setup) const;
};

/// Throws InputError.
ReplayTable parse_replay_table(std::string text, const std::string& path,
                               const ReplayColumns& columns);

}  // namespace qapx::io::detail
