#include "qapx/io/stats/iterations.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/wording.hpp"

namespace qapx::io {
namespace {

constexpr std::size_t kMostIterationsDrawn = 500;

std::span<const double> column(const RunRecord& run, const char* name) {
  return detail::column(run, "iterations", name);
}

double total(const stats::Group& group, const char* name) {
  double sum = 0;
  for (const RunRecord& run : group.runs) {
    const std::span<const double> values = column(run, name);
    sum = std::accumulate(values.begin(), values.end(), sum);
  }
  return sum;
}

std::string ranks_of(const stats::Analysis& analysis, std::size_t group) {
  const int ranks = analysis.groups[group].job.ranks;
  return fmt::format("#{}: {} rank{}", group + 1, ranks, ranks == 1 ? "" : "s");
}

}  // namespace

DataTable iteration_table(const stats::Analysis& analysis, std::span<const std::size_t> groups) {
  DataTable table{"A mean iteration of " + study_name(analysis.groups[groups.front()]),
                  {"Group", "Compute (ms)", "Communication (ms)", "Communication (%)", "Sent (MB)"},
                  {}};
  for (const std::size_t index : groups) {
    const stats::Group& group = analysis.groups[index];
    double count = 0;
    for (const RunRecord& run : group.runs) count += column(run, "compute_seconds").size();
    if (count == 0) continue;
    const double compute = total(group, "compute_seconds");
    const double talk = total(group, "communication_seconds");
    table.rows.push_back({ranks_of(analysis, index), 1e3 * compute / count, 1e3 * talk / count,
                          100 * talk / (compute + talk), total(group, "bytes") / 1e6 / count});
  }
  return table;
}

void add_iterations(Page& page, const stats::Analysis& analysis,
                    std::span<const std::size_t> groups) {
  const std::string name = study_name(analysis.groups[groups.front()]);
  page.add(iteration_table(analysis, groups), name + " iterations");
  const auto add_chart = [&](const char* key, const std::string& title, const Axis& y) {
    Chart chart{fmt::format("{}: {}", title, name), {"Iteration"}, y};
    for (const std::size_t index : groups) {
      const std::span<const double> values = column(analysis.groups[index].runs.front(), key);
      if (std::ranges::none_of(values, [](double value) { return value > 0; })) continue;
      Series series{ranks_of(analysis, index), values.size() > 1 ? Mark::line : Mark::dots,
                    static_cast<int>(index - groups.front())};
      for (std::size_t i = 0; i < values.size(); i += values.size() / kMostIterationsDrawn + 1) {
        series.data.push_back({static_cast<double>(i + 1), values[i]});
      }
      chart.series.push_back(std::move(series));
    }
    if (!chart.series.empty()) page.add(chart, fmt::format("{} {}", name, key));
  };
  add_chart("residual", "Residual", {"Residual (L1 change, or vertices)", Axis::Kind::log10});
  add_chart("compute_seconds", "Compute", {"Time (s)", Axis::Kind::from_zero});
  add_chart("communication_seconds", "Communication", {"Time (s)", Axis::Kind::from_zero});
  add_chart("bytes", "Traffic", {"Sent by all ranks (bytes)", Axis::Kind::from_zero});
}

}  // namespace qapx::io
