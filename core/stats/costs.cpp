#include "qapx/core/stats/costs.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "qapx/core/qap/model/best_known.hpp"

namespace qapx::stats {
namespace {

Spread spread_of(std::span<const double> values, bool maximize) {
  const auto count = static_cast<double>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  // Sums about the least value keep equal costs exactly equal.
  double above = 0;
  for (const double value : values) above += value - least;
  const double mean = least + above / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, maximize ? most : least, maximize ? least : most, std::sqrt(squares / (count - 1))};
}

std::optional<double> best_known_of(const Group& group) {
  const JobRecord& job = group.job;
  // Decimals may scale to a benchmark's integers, but then the costs are not whole.
  if (job.workload != "qap" || job.maximize ||
      !std::holds_alternative<std::int64_t>(group.runs.front().cost))
    return std::nullopt;
  std::uint64_t content = 0;
  std::from_chars(job.fingerprint.data(), job.fingerprint.data() + job.fingerprint.size(), content,
                  16);
  const std::optional<qap::BestKnown> known = qap::best_known_by_content(content);
  return known ? std::optional(static_cast<double>(known->cost)) : std::nullopt;
}

std::vector<double> paired_differences(const Group& first, const Group& second) {
  std::vector<double> differences;
  if (first.job.workload != "traffic" || first.repeated_seeds() + second.repeated_seeds() > 0)
    return differences;
  for (const RunRecord& run : first.runs) {
    const auto twin = std::ranges::find(second.runs, run.seed, &RunRecord::seed);
    if (twin != second.runs.end())
      differences.push_back(to_double(run.cost) - to_double(twin->cost));
  }
  return differences;
}

}  // namespace

std::vector<double> costs_of(const Group& group) {
  const std::string& workload = group.job.workload;
  std::vector<double> costs;
  if (!group.is_search() && workload != "traffic" && workload != "bound") return costs;
  const auto is_whole_run = [](const RunRecord& run) { return run.stop_reason != "signal"; };
  const bool takes_all = workload == "qap" && std::ranges::none_of(group.runs, is_whole_run);
  for (const RunRecord& run : group.runs) {
    if (std::isfinite(to_double(run.cost)) && (takes_all || is_whole_run(run)))
      costs.push_back(to_double(run.cost));
  }
  return costs;
}

bool share_instance(const Group& one, const Group& other) {
  const JobRecord& a = one.job;
  const JobRecord& b = other.job;
  if (a.workload == "table" || b.workload == "table")
    return one.is_search() && other.is_search() &&
           (a.instance == b.instance || (!a.fingerprint.empty() && a.fingerprint == b.fingerprint));
  return a.workload == b.workload && a.fingerprint == b.fingerprint && a.maximize == b.maximize;
}

std::optional<CostSummary> summarise_costs(const Group& group, std::span<const Group> all) {
  std::vector<double> costs = costs_of(group);
  if (costs.empty()) return std::nullopt;
  const double sign = group.job.maximize ? -1 : 1;
  CostSummary summary{std::ssize(costs), spread_of(costs, group.job.maximize), {}, false, {}};
  if (!group.is_search()) return summary;
  double reference = summary.cost.best;
  for (const Group& other : all) {
    if (summary.is_best_known || !share_instance(group, other)) continue;
    for (const double cost : costs_of(other))
      reference = sign * std::min(sign * reference, sign * cost);
    const std::optional<double> known = best_known_of(other);
    summary.is_best_known = known.has_value();
    reference = known.value_or(reference);
  }
  summary.reference = reference;
  if (reference == 0) return summary;
  for (double& cost : costs) cost = 100 * sign * (cost - reference) / std::abs(reference) + 0.0;
  summary.gap = spread_of(costs, false);
  return summary;
}

CostComparison compare_costs(const Group& first, const Group& second) {
  const std::vector<double> one = costs_of(first);
  const std::vector<double> other = costs_of(second);
  if (const std::vector<double> differences = paired_differences(first, second);
      differences.size() > 1 && differences.size() == one.size() && one.size() == other.size()) {
    double wins = 0;
    for (const double difference : differences)
      wins += difference < 0 ? 1 : difference == 0 ? 0.5 : 0;
    return {wilcoxon(differences), wins / static_cast<double>(differences.size()), true};
  }
  const RankTest test = mann_whitney(one, other);
  const double greater = test.statistic / static_cast<double>(one.size() * other.size());
  return {test, first.job.maximize ? greater : 1 - greater};
}

}  // namespace qapx::stats
