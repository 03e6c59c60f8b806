#include "qapx/core/stats/scaling.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace qapx::stats {
namespace {

/// What the groups of one series have in common.
auto series_key(const Group& group, bool strong) {
  const JobRecord& job = group.job;
  const auto per_rank = [&](auto total) { return static_cast<double>(total) / job.ranks; };
  const double searches = strong ? static_cast<double>(job.searches) : per_rank(job.searches);
  return std::tuple(!strong, group.study, job.time_limit, job.iteration_limit,
                    per_rank(group.devices), per_rank(group.threads),
                    group.is_proof() ? 0 : searches);
}

ScalingPoint measure(const Group& group, std::size_t index) {
  double seconds = 0;
  double evaluations = 0;
  for (const RunRecord& run : group.runs) {
    seconds += run.seconds;
    evaluations += static_cast<double>(run.evaluations);
  }
  const auto runs = static_cast<double>(group.runs.size());
  const double work = group.is_proof()  ? runs
                      : evaluations > 0 ? evaluations
                                        : runs * static_cast<double>(group.racers());
  return {index, group.job.ranks, seconds / runs, work / seconds};
}

}  // namespace

std::vector<Scaling> find_scaling(std::span<const Group> groups) {
  std::map<decltype(series_key({}, true)), Scaling> candidates;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    // A sampled run is one search's, so it shows nothing of the whole job's rate.
    if (groups[i].job.sampled || groups[i].job.workload == "bound") continue;
    const auto is_complete = [](const RunRecord& run) { return run.stop_reason == "optimal"; };
    for (const bool strong : {true, false}) {
      if (strong && groups[i].job.iteration_limit == 0 && !groups[i].is_computation()) continue;
      if (groups[i].is_proof() && !(strong && std::ranges::all_of(groups[i].runs, is_complete)))
        continue;
      Scaling& series = candidates[series_key(groups[i], strong)];
      series.strong = strong;
      series.points.push_back(measure(groups[i], i));
    }
  }

  std::vector<Scaling> found;
  for (auto& [key, series] : candidates) {
    if (series.points.size() < 2) continue;
    std::ranges::sort(series.points, {}, &ScalingPoint::ranks);
    const ScalingPoint first = series.points.front();
    for (ScalingPoint& point : series.points) {
      point.speedup = point.rate / first.rate;
      point.efficiency = point.speedup * first.ranks / point.ranks;
    }
    found.push_back(std::move(series));
  }
  return found;
}

}  // namespace qapx::stats
