#include "qapx/io/stats/detail/comparison.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "qapx/io/report/markup.hpp"
#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/tables.hpp"
#include "qapx/io/stats/wording.hpp"

namespace qapx::io::detail {
namespace {

using stats::Analysis;

const std::vector<std::string> kCostColumns{
    "Mean cost",    "Best cost",     "Worst cost",    "SD of cost", "Mean gap (%)",
    "Best gap (%)", "Worst gap (%)", "SD of gap (%)", "Reference",  "Reference is"};

std::vector<Cell> cost_cells(const std::optional<stats::CostSummary>& summary) {
  constexpr stats::Spread kBlank{NAN, NAN, NAN, NAN};
  const stats::CostSummary costs = summary.value_or(stats::CostSummary{0, kBlank, {}, false, {}});
  const stats::Spread gap = costs.gap.value_or(kBlank);
  return {costs.cost.mean,
          costs.cost.best,
          costs.cost.worst,
          costs.cost.sd,
          gap.mean,
          gap.best,
          gap.worst,
          gap.sd,
          costs.reference.value_or(NAN),
          std::string(!costs.reference      ? ""
                      : costs.is_best_known ? "best known"
                                            : "best run")};
}

std::string_view measure_of(const JobRecord& job) {
  if (job.workload == "traffic")
    return job.algorithm == "simulate" ? "total travel time" : "total route cost";
  return job.workload == "bound" ? "bound" : "cost";
}

/// The group's name, with the parameters that set it apart from the first group of that name.
std::string distinct_name(const Analysis& analysis, const stats::Group& group) {
  std::string name = study_name(group);
  const stats::Group& first = *std::ranges::find(analysis.groups, name, study_name);
  for (const auto& [key, value] : group.job.parameters) {
    const auto same = first.job.parameters.find(key);
    if (same == first.job.parameters.end() || same->second != value)
      name += fmt::format(" {}={}", key, value);
  }
  return name;
}

}  // namespace

std::optional<double> counted_trips(const stats::Group& group) {
  const RunRecord& run = group.runs.front();
  if (const auto arrived = column(run, "timeline", "arrived"); !arrived.empty())
    return arrived.back();
  if (const auto routed = column(run, "totals", "routed"); !routed.empty()) return routed.front();
  return std::nullopt;
}

DataTable cost_table(const Analysis& analysis) {
  DataTable table{"Cost", {"#", "Name", "Runs"}, {}};
  table.columns.insert(table.columns.end(), kCostColumns.begin(), kCostColumns.end());
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const std::optional<stats::CostSummary>& costs = analysis.costs[i];
    if (!costs) continue;
    if (table.rows.empty() && !analysis.groups[i].is_search())
      table.title += fmt::format(": the {}", measure_of(analysis.groups[i].job));
    std::vector<Cell>& row = table.rows.emplace_back(cost_cells(costs));
    row.insert(row.begin(), {static_cast<std::int64_t>(i + 1),
                             distinct_name(analysis, analysis.groups[i]), costs->count});
  }
  return table;
}

DataTable summary_with_costs(const Analysis& analysis) {
  DataTable table = summary_table(analysis);
  table.columns.insert(table.columns.end(), kCostColumns.begin(), kCostColumns.end());
  table.columns.insert(table.columns.end(), {"Rank test against #", "p-value", "Settings"});
  const std::optional<stats::Contrast>& pair = analysis.contrast;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    std::vector<Cell>& row = table.rows[i];
    std::ranges::move(cost_cells(analysis.costs[i]), std::back_inserter(row));
    const bool tested = pair && pair->costs && (i == pair->first || i == pair->second);
    row.emplace_back(tested ? static_cast<double>(pair->first + pair->second - i + 1) : NAN);
    row.emplace_back(tested ? pair->costs->test.p_value : NAN);
    row.emplace_back(settings_of(analysis.groups[i]));
  }
  return table;
}

std::string cost_verdict(const Analysis& analysis, const stats::Contrast& contrast) {
  const stats::Group& group = analysis.groups[contrast.first];
  const stats::CostSummary& one = analysis.costs[contrast.first].value();
  const stats::CostSummary& other = analysis.costs[contrast.second].value();
  const auto& [test, superiority, is_paired] = contrast.costs.value();
  const std::size_t first = contrast.first + 1;
  const std::size_t second = contrast.second + 1;
  const std::string_view measure = measure_of(group.job);
  if (std::isnan(test.p_value))
    return fmt::format("Every run of #{} and #{} has the {} {:.10g}.", first, second, measure,
                       one.cost.mean);

  const bool single = one.count == 1 && other.count == 1;
  std::string text =
      fmt::format("The {}{} is {:.10g} in #{} and {:.10g} in #{}", single ? "" : "mean ", measure,
                  one.cost.mean, first, other.cost.mean, second);
  if (one.gap && other.gap) {
    text += fmt::format(", with gaps of {}% and {}%", brief(one.gap->mean), brief(other.gap->mean));
  } else if (one.cost.mean != 0) {
    text += fmt::format(", a change of {:+.3g}%",
                        100 * (other.cost.mean - one.cost.mean) / std::abs(one.cost.mean));
  }
  const std::optional<double> trips = counted_trips(group);
  const std::optional<double> other_trips = counted_trips(analysis.groups[contrast.second]);
  if (trips && other_trips && trips != other_trips)
    text += fmt::format(", but over {:.10g} and {:.10g} trips", *trips, *other_trips);
  if (single && group.job.algorithm == "assign") return text + ".";
  if (single)
    return text + ". With one run each, the data cannot tell whether other seeds would agree.";
  const std::string outcome =
      test.p_value >= 1 - analysis.question.resampling.confidence
          ? "The runs cannot tell which is better"
          : fmt::format("#{} is better", superiority > 0.5 ? first : second);
  return text +
         fmt::format(". {} ({} = {}, p-value {}; #{} wins {:.0f}% of {}).", outcome,
                     is_paired ? "Wilcoxon signed-rank test: W" : "Mann-Whitney rank test: U",
                     test.statistic, p_value_text(test.p_value), first, 100 * superiority,
                     is_paired ? "the seeds" : "all pairs of runs");
}

DataTable league_table(const Analysis& analysis) {
  const stats::League& league = analysis.league.value();
  DataTable table{"Mean cost, and its gap from the reference, by instance and algorithm",
                  {"Instance", "Reference"},
                  {}};
  for (const std::string& name : league.algorithms)
    table.columns.insert(table.columns.end(), {name + " cost", name + " gap (%)"});
  std::vector<double> gap_sums(league.algorithms.size());
  double gap_count = 0;
  for (int i = 0; i < league.groups.rows(); ++i) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{league.instances[i], NAN});
    const bool counts = std::ranges::binary_search(league.complete, i) &&
                        analysis.costs[league.groups(i, 0)].value().gap;
    gap_count += counts ? 1 : 0;
    for (int a = 0; a < league.groups.columns(); ++a) {
      const int group = league.groups(i, a);
      const std::vector<Cell> cells = cost_cells(group < 0 ? std::nullopt : analysis.costs[group]);
      row.insert(row.end(), {cells[0], cells[4]});
      if (group >= 0) row[1] = cells[8];
      if (counts) gap_sums[a] += std::get<double>(cells[4]);
    }
  }
  const auto add_means = [&](const char* name, const std::vector<double>& sums, double count) {
    if (sums.empty() || count == 0) return;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{name, NAN});
    for (const double sum : sums) row.insert(row.end(), {NAN, sum / count});
  };
  add_means("Mean gap", gap_sums, gap_count);
  add_means("Mean rank", league.mean_ranks, 1);
  return table;
}

std::string league_verdict(const Analysis& analysis) {
  const stats::League& league = analysis.league.value();
  const std::size_t count = league.complete.size();
  if (league.algorithms.size() < 2) return "";
  if (count < 2)
    return "A test across instances needs two or more that every algorithm ran on; these cannot "
           "tell.";
  const std::string basis = count == league.instances.size()
                                ? fmt::format("{} instances", count)
                                : fmt::format("the {} instances that all ran on", count);
  if (std::isnan(league.test.p_value))
    return fmt::format("The algorithms tie in cost on {}, so the costs cannot tell them apart.",
                       basis);
  const bool is_pair = league.algorithms.size() == 2;
  std::vector<std::string> leaders;
  for (std::size_t a = 0; a < league.algorithms.size(); ++a) {
    if (league.mean_ranks[a] == std::ranges::min(league.mean_ranks))
      leaders.push_back(printable(league.algorithms[a]));
  }
  const std::string test =
      fmt::format("{} = {:.4g}, p-value {}",
                  is_pair ? "Wilcoxon signed-rank test: W" : "Friedman test: chi-squared",
                  league.test.statistic, p_value_text(league.test.p_value));
  if (league.test.p_value >= 1 - analysis.question.resampling.confidence)
    return fmt::format("Over {}, the runs cannot tell whether the algorithms differ ({}).", basis,
                       test);
  return fmt::format("Over {} the algorithms differ, and the best mean rank is that of {} ({}).",
                     basis, fmt::join(leaders, " and "), test);
}

std::string league_text(const Analysis& analysis) {
  const std::string verdict = league_verdict(analysis);
  return to_text(league_table(analysis)) + verdict + (verdict.empty() ? "" : "\n");
}

std::string analysis_latex(const Analysis& analysis) {
  const bool by_instance = analysis.league && analysis.league->instances.size() > 1;
  DataTable table = by_instance ? league_table(analysis) : cost_table(analysis);
  if (table.rows.empty()) table = summary_table(analysis);
  table.title += ". " + (by_instance         ? league_verdict(analysis)
                         : analysis.contrast ? verdict(analysis, *analysis.contrast)
                                             : "");
  return to_latex(table);
}

}  // namespace qapx::io::detail
