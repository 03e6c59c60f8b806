#include "qapx/core/sst/settings.hpp"

#include <algorithm>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"

namespace qapx::sst {

Scaling scaling_named(std::string_view name) {
  const auto found = std::ranges::find(kScalingNames, name);
  if (found != kScalingNames.end()) return static_cast<Scaling>(found - kScalingNames.begin());
  throw InputError("{} {}: give auto, center, range or none", option_name("scale"), name);
}

Settings Choices::with_window(int window) const {
  constexpr int kUsualRank = 5;
  Settings settings{window,
                    columns > 0 ? columns : window,
                    lag > 0 ? lag : std::max(1, window / 3),
                    rank,
                    method,
                    scaling == Scaling::suggested ? Scaling::range : scaling};
  if (window < 2 || std::max(window, settings.columns) > most_window()) {
    throw InputError(
        "a window of {} with {} columns: {} takes windows from 2 to {}, and no more "
        "columns than that",
        window, settings.columns, method == Method::exact ? "exact" : "ika", most_window());
  }
  // As many vectors as the window has rows would span everything, and every score would be 0.
  const int most_rank = std::min({kMostRank, window - 1, settings.columns});
  if (rank == 0) settings.rank = std::min(kUsualRank, most_rank);
  if (rank > most_rank) {
    throw InputError("{} {}: with a window of {} and {} columns, give at most {}",
                     option_name("rank"), rank, window, settings.columns, most_rank);
  }
  return settings;
}

double work_of(const Settings& settings) {
  const double entries = static_cast<double>(settings.window) * settings.columns;
  return 2e4 + entries * (settings.method == Method::exact ? 150.0 * settings.columns
                                                           : 2.0 * settings.steps() + 8);
}

}  // namespace qapx::sst
