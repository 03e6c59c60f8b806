#include "qapx/io/traffic/detail/logged_links.hpp"

#include <fmt/core.h>

#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/wording.hpp"
#include "qapx/io/traffic/views.hpp"

namespace qapx::io::detail {

std::vector<TrafficRun> traffic_runs(const std::vector<stats::Group>& groups) {
  std::vector<TrafficRun> runs;
  for (const stats::Group& group : groups) {
    if (group.job.workload != kTrafficWorkload) continue;
    if (!runs.empty() && runs.back().group.study == group.study) continue;
    runs.push_back({group, group.runs.front(),
                    fmt::format("#{} {}", &group - groups.data() + 1, study_name(group))});
  }
  return runs;
}

LoggedLinks::LoggedLinks(const RunRecord& run)
    : ids(column<std::string>(run, "links", "link")),
      from(column<std::string>(run, "links", "from")),
      to(column<std::string>(run, "links", "to")),
      vehicles(column(run, "links", "vehicles")),
      lengths(column(run, "links", "length")),
      seconds(column(run, "links", "mean_seconds")) {
  if (vehicles.empty()) vehicles = column(run, "links", "volume");
  if (from.size() != size() || to.size() != size() || vehicles.size() != size()) ids = {};
}

std::vector<Key> LoggedLinks::keys() const {
  return link_keys(size(), [&](traffic::Link link) { return key_of(from[link], to[link]); });
}

}  // namespace qapx::io::detail
