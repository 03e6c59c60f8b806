// The runs of traffic in a log, and their links.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "qapx/core/stats/group.hpp"
#include "qapx/io/traffic/detail/link_keys.hpp"

namespace qapx::io::detail {

struct TrafficRun {
  const stats::Group& group;
  const RunRecord& record;
  std::string name;  ///< The name includes the group's number.
};

/// Of each study of traffic, the first run that no signal stopped, or else the last.
std::vector<TrafficRun> traffic_runs(const std::vector<stats::Group>& groups);

/// Columns of a run's table of links. One that the run lacks is empty.
struct LoggedLinks {
  explicit LoggedLinks(const RunRecord& run);

  [[nodiscard]] std::size_t size() const { return ids.size(); }

  /// For each link, the position of the same link in `others`, or kNone.
  [[nodiscard]] std::vector<std::uint32_t> positions_in(const LoggedLinks& others) const;

  std::span<const std::string> ids;
  std::span<const std::string> from;
  std::span<const std::string> to;
  std::span<const double> vehicles;
  std::span<const double> lengths;
  std::span<const double> seconds;
};

}  // namespace qapx::io::detail
