#include "qapx/io/stats/views.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "qapx/core/version.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/stats/charts.hpp"
#include "qapx/io/stats/detail/comparison.hpp"
#include "qapx/io/stats/iterations.hpp"
#include "qapx/io/stats/tables.hpp"
#include "qapx/io/stats/wording.hpp"

namespace qapx::io {
namespace {

using stats::Analysis;

constexpr Page::Width kHalf = Page::Width::half;

struct Study {
  std::vector<std::size_t> groups;
  const stats::Outlook* outlook = nullptr;
  std::string heading;
};

std::vector<Study> studies_of(const Analysis& analysis) {
  std::vector<Study> studies(analysis.groups.back().study + 1);
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    studies[analysis.groups[i].study].groups.push_back(i);
  }
  for (const stats::Outlook& outlook : analysis.outlooks) {
    studies[analysis.groups[outlook.base].study].outlook = &outlook;
  }
  for (Study& study : studies) {
    const std::size_t first = study.groups.front();
    const std::size_t last = study.groups.back();
    study.heading = fmt::format("{} (#{}{})", study_name(analysis.groups[first]), first + 1,
                                first == last ? "" : fmt::format(" to #{}", last + 1));
  }
  return studies;
}

void add_overview(Page& page, const Analysis& analysis) {
  page.section("Overview");
  page.paragraph(
      "p is the number of searches that race in one run. A run that was cut off counts as lasting "
      "longer than its limit. A figure marked as extrapolated rests on an assumed exponential "
      "tail, or on fewer than 15 runs for each copy of the search.");
  page.add(summary_table(analysis), "summary");
  page.add(detail::cost_table(analysis), "costs");
  if (analysis.contrast) page.paragraph(verdict(analysis, *analysis.contrast));
  if (!analysis.outlooks.empty()) page.add(spread_chart(analysis), "spread");
  page.add(quantile_table(analysis), "quantiles", kHalf);
}

void add_study(Page& page, const Analysis& analysis, const Study& study) {
  const std::string name = study_name(analysis.groups[study.groups.front()]);
  if (analysis.groups[study.groups.front()].is_computation()) {
    if (iteration_table(analysis, study.groups).rows.empty()) return;
    page.section(study.heading);
    return add_iterations(page, analysis, study.groups);
  }
  const Chart costs = cost_chart(analysis, study.groups);
  if (study.outlook == nullptr && costs.series.empty()) return;
  page.section(study.heading);
  if (study.outlook == nullptr) {
    page.add(costs, name + " cost");
    return;
  }
  page.paragraph(doubling_advice(analysis, *study.outlook));
  page.paragraph(pace_caveat(analysis, *study.outlook));
  page.add(speedup_chart(analysis, *study.outlook), name + " speedup");
  page.add(prediction_table(analysis, *study.outlook), name + " predictions", kHalf);
  page.add(check_table(analysis, *study.outlook), name + " measured");
  for (const std::size_t group : study.groups) {
    if (analysis.findings[group].fits.empty()) continue;
    const std::string stem = fmt::format("{} p{}", name, analysis.groups[group].racers());
    page.add(distribution_chart(analysis, group), stem + " distribution");
    page.add(fit_table(analysis, group), stem + " fits", kHalf);
  }
  page.add(time_to_target_chart(analysis, study.groups), name + " time to target");
  if (!costs.series.empty()) page.add(costs, name + " cost");
}

void add_scaling(Page& page, const Analysis& analysis) {
  if (analysis.scaling.empty()) return;
  page.section("Scaling");
  page.paragraph(
      "Strong scaling divides the same work among more ranks; weak scaling adds searches in "
      "proportion to the ranks. Both compare the work done in a second with that of the fewest "
      "ranks.");
  for (const stats::Scaling& series : analysis.scaling) {
    const char* stem = series.strong ? "strong scaling" : "weak scaling";
    page.add(scaling_chart(analysis, series), stem);
    page.add(scaling_table(analysis, series), stem, kHalf);
  }
}

}  // namespace

std::string analysis_text(const Analysis& analysis) {
  std::vector<std::string> blocks;
  const auto add = [&](const DataTable& table) {
    if (!table.rows.empty()) blocks.push_back(to_text(table));
  };
  add(configuration_table(analysis));
  add(summary_table(analysis));
  add(detail::cost_table(analysis));
  add(quantile_table(analysis));
  for (const Study& study : studies_of(analysis)) {
    add(iteration_table(analysis, study.groups));
    if (study.outlook == nullptr) continue;
    blocks.push_back(fmt::format("== {}\n", printable(study.heading)));
    add(fit_table(analysis, study.outlook->base));
    add(prediction_table(analysis, *study.outlook));
    add(check_table(analysis, *study.outlook));
    blocks.push_back(fmt::format("{}\n{}\n", doubling_advice(analysis, *study.outlook),
                                 pace_caveat(analysis, *study.outlook)));
  }
  for (const stats::Scaling& series : analysis.scaling) add(scaling_table(analysis, series));
  if (analysis.league && analysis.league->instances.size() > 1)
    blocks.push_back(detail::league_text(analysis));
  if (analysis.contrast) blocks.push_back(verdict(analysis, *analysis.contrast) + '\n');
  return fmt::format("{}", fmt::join(blocks, "\n"));
}

Page analysis_page(const Analysis& analysis, std::string_view title) {
  std::size_t runs = 0;
  for (const stats::Group& group : analysis.groups) runs += group.runs.size();
  Page page(title, fmt::format("Runs: {} · Configurations: {} · qapx {}", runs,
                               analysis.groups.size(), version()));
  add_overview(page, analysis);
  if (analysis.league && analysis.groups.back().study > 0) detail::add_league(page, analysis);
  for (const Study& study : studies_of(analysis)) add_study(page, analysis, study);
  add_scaling(page, analysis);
  page.section("Settings and hardware");
  page.add(configuration_table(analysis), "configurations");
  page.add(hardware_table(analysis), "hardware");
  return page;
}

}  // namespace qapx::io
