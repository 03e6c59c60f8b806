// The rules for untidy series. Rows count in the order of arrival, whatever their times say, and a
// missing value repeats its stream's last one. So does one that differs from it by rounding
// error alone, which scaling would blow up. No rule looks ahead.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "qapx/core/sst/rows.hpp"

namespace qapx::io {

/// The seconds of an ISO 8601 date with or without a time, or a plain number. A double could not
/// hold nanoseconds since 1970.
std::optional<long double> parse_time(std::string_view text);

struct Irregularities {
  std::int64_t missing_values = 0;  ///< Empty, NaN or infinite.
  std::int64_t gaps = 0;            ///< Steps of over 1.5 times the median of the last 15.
  std::int64_t repeated_times = 0;
  std::int64_t backward_times = 0;
  std::int64_t odd_times = 0;  ///< Words among times that could be read, such as "Total".
  std::int64_t rises = 0;      ///< Rows at which the first stream is above its last value.
};

class Mender {
 public:
  /// A value stays NaN only if its stream has had none yet.
  void mend(sst::Record& record);

  [[nodiscard]] const Irregularities& found() const { return found_; }

 private:
  void check_step(double step);

  std::vector<double> last_values_;
  std::optional<long double> last_time_;
  std::vector<double> steps_;
  Irregularities found_;
};

}  // namespace qapx::io
