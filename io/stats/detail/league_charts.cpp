// Algorithms side by side: their convergence on each instance, and Dolan and More's (2002)
// performance profiles over all instances.
#include <algorithm>
#include <cmath>

#include "qapx/core/stats/progress.hpp"
#include "qapx/io/stats/detail/comparison.hpp"

namespace qapx::io::detail {
namespace {

using stats::Analysis;
using stats::League;

/// After six colours, lines are dashed.
Series series_for(const League& league, int algorithm, Mark mark) {
  constexpr int kColours = 6;
  return {league.algorithms[algorithm],
          mark == Mark::line && algorithm / kColours % 2 == 1 ? Mark::dashed : mark, algorithm};
}

Chart convergence_chart(const Analysis& analysis, int instance) {
  constexpr int kMoments = 60;
  const League& league = analysis.league.value();
  Chart chart{"Convergence: " + league.instances[instance],
              {"Time (s)", Axis::Kind::log10},
              {"Best cost: median and quartiles"}};
  for (int a = 0; a < league.groups.columns(); ++a) {
    const int group = league.groups(instance, a);
    if (group < 0) continue;
    const stats::CostSummary& costs = analysis.costs[group].value();
    const double reference = costs.reference.value_or(0);
    const double sign = analysis.groups[group].job.maximize ? -1 : 1;
    const auto shown = [&](double cost) {
      return costs.gap ? 100 * sign * (cost - reference) / std::abs(reference) : cost;
    };
    if (costs.gap) chart.y = {"Gap (%): median and quartiles", Axis::Kind::from_zero};
    Series line = series_for(league, a, Mark::line);
    for (const auto& [seconds, lower, median, upper] :
         stats::cost_against_time(analysis.groups[group], kMoments))
      line.data.push_back({seconds, shown(median), std::min(shown(lower), shown(upper)),
                           std::max(shown(lower), shown(upper))});
    if (!line.data.empty()) chart.series.push_back(std::move(line));
  }
  return chart;
}

/// `handicap(value, best)` says how far behind the best of its instance a group's `score` is. A
/// score that is not finite never counts as solved.
void add_profiles(Chart& chart, const League& league, const auto& score, const auto& handicap,
                  double none) {
  std::vector<std::vector<double>> behind(league.algorithms.size());
  double furthest = none;
  for (const int instance : league.complete) {
    double best = HUGE_VAL;
    for (const int group : league.groups.row(instance)) best = std::min(best, score(group));
    for (int a = 0; a < league.groups.columns(); ++a) {
      const double own = score(league.groups(instance, a));
      const double distance = own == best && std::isfinite(own) ? none : handicap(own, best);
      if (!std::isfinite(distance)) continue;
      behind[a].push_back(distance);
      furthest = std::max(furthest, distance);
    }
  }
  const double end = furthest > none ? furthest * 1.05 : none + 1;
  for (int a = 0; a < league.groups.columns(); ++a) {
    std::ranges::sort(behind[a]);
    Series& line = chart.series.emplace_back(series_for(league, a, Mark::steps));
    line.data = {{none, 0}};
    for (const double distance : behind[a])
      line.data.push_back(
          {distance, line.data.back().y + 100.0 / static_cast<double>(league.complete.size())});
    line.data.push_back({end, line.data.back().y});
  }
}

void add_profiles(Page& page, const Analysis& analysis) {
  const League& league = analysis.league.value();
  const Axis share{"Instances (%)", Axis::Kind::from_zero};
  Chart by_cost{"Performance profile: mean cost",
                {"Within this much of the best algorithm (%)", Axis::Kind::from_zero},
                share};
  add_profiles(
      by_cost, league,
      [&](int group) {
        return (analysis.groups[group].job.maximize ? -1 : 1) *
               analysis.costs[group].value().cost.mean;
      },
      [](double own, double best) { return 100 * (own - best) / std::abs(best); }, 0);
  page.add(by_cost, "performance profile");
  Chart by_time{"Performance profile: mean time to target",
                {"Within this factor of the fastest algorithm", Axis::Kind::log10},
                share};
  add_profiles(
      by_time, league,
      [&](int group) {
        const stats::Summary& summary = analysis.findings[group].summary;
        return analysis.groups[group].has_goal() && summary.finished > 0 ? summary.mean.value
                                                                         : HUGE_VAL;
      },
      std::divides(), 1);
  if (std::ranges::any_of(by_time.series,
                          [](const Series& line) { return line.data.back().y > 0; }))
    page.add(by_time, "performance profile of times");
}

}  // namespace

void add_league(Page& page, const Analysis& analysis) {
  const League& league = analysis.league.value();
  page.section("Algorithms by instance");
  page.add(league_table(analysis), "comparison");
  if (league.algorithms.size() < 2) return;
  page.paragraph(league_verdict(analysis));
  if (!league.complete.empty()) add_profiles(page, analysis);
  for (int instance = 0; instance < league.groups.rows(); ++instance) {
    const Chart chart = convergence_chart(analysis, instance);
    if (chart.series.size() > 1) page.add(chart, league.instances[instance] + " convergence");
  }
}

}  // namespace qapx::io::detail
