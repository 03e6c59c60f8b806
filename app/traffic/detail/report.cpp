#include "qapx/app/traffic/detail/report.hpp"

#include <nlohmann/json.hpp>

#include "qapx/app/options.hpp"
#include "qapx/app/traffic/table_options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/traffic/detail/changes.hpp"
#include "qapx/io/traffic/detail/counts.hpp"

namespace qapx::app::detail {
namespace {

using io::detail::TrafficRun;

Json json_of(const TrafficRun& run, const io::detail::TrafficTotals& totals) {
  return {{"run", run.name},
          {"trips", totals.trips},
          {"vehicle_hours", totals.vehicle_hours},
          {"vehicle_distance", totals.vehicle_distance}};
}

/// Compares each run with the first earlier run that shares most of its links.
void add_all_changes(const std::vector<TrafficRun>& runs, io::Page& page, Json& result) {
  for (auto after = runs.begin(); after != runs.end(); ++after) {
    for (auto before = runs.begin(); before != after; ++before) {
      const auto changes = io::detail::Changes::between(*before, *after);
      if (!changes) continue;
      add_changes(page, *changes);
      result["changes"].push_back({{"before", json_of(*before, changes->before)},
                                   {"after", json_of(*after, changes->after)}});
      break;
    }
  }
}

}  // namespace

Json compare_traffic(const Invocation& call, const std::vector<stats::Group>& groups,
                     io::Page& page) {
  const std::vector<TrafficRun> runs = io::detail::traffic_runs(groups);
  Json result = Json::object();
  add_all_changes(runs, page, result);
  if (runs.size() > 1 && result.empty())
    call.note("The runs of traffic share too few links to be compared link by link.");
  const auto file = call.get<std::string>("counts");
  if (!file && given(call, "count-column")) throw InputError("--count-column needs --counts");
  if (!file) return result;
  if (runs.empty()) throw InputError("--counts needs the log of a run of traffic");
  const io::Caution warn = [&](const std::string& doubt) { call.warn(doubt); };
  const auto counts = io::detail::read_counts(*file, column_choices(call, "count-column"), warn);
  for (const TrafficRun& run : runs) {
    const io::detail::CountFit fit(counts, run, warn);
    add_counts(page, fit);
    result["counts"].push_back({{"run", fit.name},
                                {"counts", fit.rows.size()},
                                {"mean_geh", fit.mean_geh},
                                {"geh_below_5", fit.below_5},
                                {"geh_below_10", fit.below_10},
                                {"relative_rmse", fit.relative_rmse},
                                {"ratio", fit.ratio}});
  }
  return result;
}

}  // namespace qapx::app::detail
