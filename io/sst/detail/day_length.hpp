#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "qapx/io/sst/mender.hpp"

namespace qapx::io::detail {

/// The rows in a day, by the median step between the first times. Plain numbers count as seconds.
class DayLength {
 public:
  /// 0 before the 32nd time, and if the times do not tell.
  [[nodiscard]] int rows() const { return day_; }

  void add(std::string_view time) {
    constexpr int kRows = 32;
    constexpr double kMostRows = 1e6;
    if (rows_ == kRows) return;
    const std::optional<long double> now = parse_time(time);
    if (now && last_ && *now > *last_) steps_.push_back(static_cast<double>(*now - *last_));
    last_ = now;
    if (++rows_ < kRows || steps_.empty()) return;
    std::ranges::sort(steps_);
    const double rows = 86'400 / steps_[steps_.size() / 2];
    day_ = rows < kMostRows ? static_cast<int>(std::lround(rows)) : 0;
  }

 private:
  int rows_ = 0;
  int day_ = 0;
  std::optional<long double> last_;
  std::vector<double> steps_;
};

}  // namespace qapx::io::detail
