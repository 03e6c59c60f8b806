// The whole series, which --segment needs.
#pragma once

#include <string>
#include <vector>

#include "qapx/core/sst/detail/segmentation.hpp"
#include "qapx/core/sst/rows.hpp"

namespace qapx::app::detail {

struct Recording {
  std::vector<double> samples;
  std::vector<std::string> times;  ///< If the input has any.
  int day = 0;

  /// Throws InputError if there are too many samples.
  void add(const sst::Rows& rows, bool timed) {
    sst::detail::require_segmentable(samples.size() + rows.values.size());
    samples.insert(samples.end(), rows.values.begin(), rows.values.end());
    if (timed) times.insert(times.end(), rows.times.begin(), rows.times.end());
    day = rows.day;
  }
};

}  // namespace qapx::app::detail
