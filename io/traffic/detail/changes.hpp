// What changed between two runs of traffic.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/io/report/page.hpp"
#include "qapx/io/traffic/detail/logged_links.hpp"

namespace qapx::io::detail {

/// A link of either run. The other run has no vehicles on it if it lacks it.
struct LinkChange {
  std::string_view id;
  std::string_view from;
  std::string_view to;
  double before = 0;
  double after = 0;
  std::string_view note{};  ///< "new", "removed" or nothing.

  [[nodiscard]] double change() const { return after - before; }
};

/// NaN where the run does not tell.
struct TrafficTotals {
  double trips;
  double vehicle_hours;
  double vehicle_distance;
};

/// The differences between two runs, which must outlive it.
struct Changes {
  /// Nothing unless most links of one run are also the other's.
  static std::optional<Changes> between(const TrafficRun& before, const TrafficRun& after);

  const TrafficRun& first;
  const TrafficRun& second;
  TrafficTotals before;
  TrafficTotals after;
  std::vector<LinkChange> links;  ///< From the greatest loss to the greatest gain.
};

void add_changes(Page& page, const Changes& changes);

/// An <svg> of the links, each as wide as its change.
std::string change_map(const Changes& changes);

}  // namespace qapx::io::detail
