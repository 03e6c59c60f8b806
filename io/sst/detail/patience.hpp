// Tells a live feed from a file that comes through a pipe, which is worth reading to its end.
#pragma once

#include <cstddef>

#include "qapx/core/sst/rows.hpp"
#include "qapx/io/file.hpp"

namespace qapx::io::detail {

class Patience {
 public:
  explicit Patience(const std::filesystem::path& path) : is_pipe_(is_pipe(path)) {}

  /// Whether the input, which has given `rows` so far, has paused or trickled for a second.
  bool is_live(std::size_t rows) {
    constexpr double kSeconds = 1;
    constexpr double kLeastRowsASecond = 1e4;
    if (!is_pipe_) return false;
    const double now = sst::now();
    if (rows != rows_) last_ = now;
    rows_ = rows;
    return now > last_ + kSeconds ||
           now > start_ + kSeconds + static_cast<double>(rows) / kLeastRowsASecond;
  }

 private:
  bool is_pipe_;
  double start_ = sst::now();
  double last_ = start_;
  std::size_t rows_ = 0;
};

}  // namespace qapx::io::detail
