#include "qapx/io/traffic/detail/logged_links.hpp"

#include <fmt/core.h>

#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/wording.hpp"
#include "qapx/io/traffic/views.hpp"

namespace qapx::io::detail {
namespace {

bool has_names(const LoggedLinks& links) {
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (links.ids[k] != std::to_string(k + 1)) return true;
  }
  return false;
}

std::vector<Key> keys_of(const LoggedLinks& links, bool with_ids) {
  return link_keys(links.size(), [&](traffic::Link k) {
    return key_of(links.from[k], links.to[k]) ^ (with_ids ? key_of("", links.ids[k]) : 0);
  });
}

}  // namespace

std::vector<TrafficRun> traffic_runs(const std::vector<stats::Group>& groups) {
  std::vector<TrafficRun> runs;
  for (const stats::Group& group : groups) {
    if (group.job.workload != kTrafficWorkload) continue;
    for (const RunRecord& record : group.runs) {
      const bool has_study = !runs.empty() && runs.back().group.study == group.study;
      if (has_study && runs.back().record.stop_reason != "signal") break;
      if (has_study) runs.pop_back();
      runs.push_back(
          {group, record, fmt::format("#{} {}", &group - groups.data() + 1, study_name(group))});
    }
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

std::vector<std::uint32_t> LoggedLinks::positions_in(const LoggedLinks& others) const {
  std::vector<std::uint32_t> by_turn = positions_of(keys_of(*this, false), keys_of(others, false));
  // Ids tell parallel links apart, unless they only count the rows.
  if (!has_names(*this) || !has_names(others)) return by_turn;
  std::vector<std::uint32_t> positions = positions_of(keys_of(*this, true), keys_of(others, true));
  std::vector<bool> taken(others.size());
  for (const std::uint32_t position : positions) {
    if (position != traffic::kNone) taken[position] = true;
  }
  for (std::size_t k = 0; k < size(); ++k) {
    if (positions[k] == traffic::kNone && by_turn[k] != traffic::kNone && !taken[by_turn[k]])
      positions[k] = by_turn[k];
  }
  return positions;
}

}  // namespace qapx::io::detail
