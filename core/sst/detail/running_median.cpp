#include "qapx/core/sst/detail/running_median.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/sst/detail/monitor/history.hpp"

namespace qapx::sst::detail {

double median_near(const std::vector<double>& x, std::size_t t, std::size_t reach,
                   std::vector<double>& room) {
  const std::size_t count = std::min(2 * reach + 1, x.size());
  const auto first =
      x.begin() + static_cast<std::ptrdiff_t>(std::min(t - std::min(t, reach), x.size() - count));
  room.assign(first, first + static_cast<std::ptrdiff_t>(count));
  std::ranges::nth_element(room, room.begin() + std::ssize(room) / 2);
  return room[room.size() / 2];
}

void clip_spikes(std::vector<double>& x) {
  std::vector<double> steps(x.size() - 1);
  for (std::size_t t = 0; t < steps.size(); ++t) steps[t] = std::abs(x[t + 1] - x[t]);
  const std::vector<double> original = x;
  // In small counts or a saturated signal most steps are 0, and so is their median. This floor
  // keeps their ordinary steps from being clipped as spikes.
  std::vector<double> room = steps;
  const auto large = room.begin() + std::ssize(room) * 9 / 10;
  std::ranges::nth_element(room, large);
  const double least_step = 0.4 * *large;
  for (std::size_t t = 0; t < x.size(); ++t) {
    const double centre = median_near(original, t, 2, room);
    x[t] =
        centre + clip(x[t] - centre, 2.5 * std::max(least_step, median_near(steps, t, 12, room)));
  }
}

}  // namespace qapx::sst::detail
