#include "qapx/io/traffic/views.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/wording.hpp"
#include "qapx/io/traffic/detail/logged_links.hpp"

namespace qapx::io {
namespace {

using detail::column;

constexpr std::size_t kMostPoints = 400;
constexpr std::size_t kBusiestLinks = 15;

Series over_time(const RunRecord& run, const char* name, std::string label, int colour) {
  const std::span<const double> times = column(run, "timeline", "time");
  const std::span<const double> values = column(run, "timeline", name);
  Series series{std::move(label), Mark::line, colour};
  for (std::size_t i = 0; i < std::min(times.size(), values.size()); ++i) {
    if (i % (values.size() / kMostPoints + 1) != 0 && i + 1 < values.size()) continue;
    series.data.push_back({times[i] / 3600, values[i]});
  }
  return series;
}

/// The share of the weight that lies at or below each value.
Series distribution(std::span<const double> values, std::span<const double> weights, double unit,
                    std::string label, int colour) {
  std::vector<Datum> sorted;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    sorted.push_back({values[i] / unit, i < weights.size() ? weights[i] : 1});
    total += sorted.back().y;
  }
  std::ranges::sort(sorted, {}, &Datum::x);
  Series series{std::move(label), Mark::steps, colour};
  double below = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    below += sorted[i].y;
    if (i % (sorted.size() / kMostPoints + 1) != 0 && i + 1 < sorted.size()) continue;
    series.data.push_back({sorted[i].x, 100 * below / total});
  }
  return series;
}

Series by_iteration(const RunRecord& run, const char* table, const char* step, const char* name,
                    double unit = 1) {
  const auto steps = column<std::int64_t>(run, table, step);
  const std::span<const double> values = column(run, table, name);
  Series series;
  for (std::size_t i = 0; i < std::min(steps.size(), values.size()); ++i)
    series.data.push_back({static_cast<double>(steps[i]), values[i] / unit});
  return series;
}

DataTable busiest_links(const RunRecord& run, const std::string& name) {
  const std::span<const double> volumes = column(run, "links", "volume");
  std::vector<std::size_t> order(volumes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t link) { return volumes[link]; });
  order.resize(std::min(order.size(), kBusiestLinks));
  DataTable table{
      "The busiest links of " + name,
      {"Link", "From", "To", "Vehicles", "Capacity (1/h)", "Free flow (s)", "Mean time (s)"},
      {}};
  for (const std::size_t link : order) {
    std::vector<Cell>& row = table.rows.emplace_back();
    for (const char* key : {"link", "from", "to"}) {
      const auto ids = column<std::string>(run, "links", key);
      row.emplace_back(link < ids.size() ? ids[link] : "");
    }
    for (const char* key : {"volume", "capacity", "free_flow_seconds", "mean_seconds"}) {
      const auto values = column(run, "links", key);
      row.emplace_back(link < values.size() ? values[link] : NAN);
    }
  }
  return table;
}

void add_run(Page& page, const RunRecord& run, const std::string& name,
             const std::string& settings) {
  const auto add = [&](const char* title, const char* x, const char* y, std::vector<Series> series,
                       Axis::Kind kind = Axis::Kind::from_zero) {
    if (series.front().data.empty()) return;
    page.add(Chart{fmt::format("{}: {}", title, name), {x}, {y, kind}, std::move(series)},
             fmt::format("{} {}", name, title));
  };
  page.section(fmt::format("Traffic: {} ({})", name, settings));
  add("Convergence", "Iteration", "Relative gap",
      {by_iteration(run, "convergence", "iteration", "relative_gap")}, Axis::Kind::log10);
  add("Learning", "Day", "Relative gap (%)",
      {by_iteration(run, "days", "day", "relative_gap", 0.01)});
  add("Mean trip", "Day", "Time (min)", {by_iteration(run, "days", "day", "mean_travel_time", 60)});
  add("Vehicles on the road", "Time of day (h)", "Vehicles", {over_time(run, "driving", "", 0)});
  add("Trips so far", "Time of day (h)", "Trips",
      {over_time(run, "departed", "Departed", 0), over_time(run, "arrived", "Arrived", 1)});
  add("Trip times", "Time (min)", "Trips within it (%)",
      {distribution(column(run, "trips", "travel_time"), {}, 60, "Travel time", 0),
       distribution(column(run, "trips", "delay"), {}, 60, "Delay", 1)});
  add("Route costs", "Free-flow time (the network's unit)", "Trips within it (%)",
      {distribution(column(run, "routes", "cost"), column(run, "routes", "trips"), 1, "", 0)});
  page.add(busiest_links(run, name), name + " links");
}

}  // namespace

void add_traffic(Page& page, const std::vector<stats::Group>& groups) {
  for (const detail::TrafficRun& run : detail::traffic_runs(groups))
    add_run(page, run.record, run.name, settings_of(run.group));
}

}  // namespace qapx::io
