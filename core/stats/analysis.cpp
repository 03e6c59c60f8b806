#include "qapx/core/stats/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "qapx/core/stats/survival.hpp"

namespace qapx::stats {
namespace {

/// A sample is crowded if its searches ran so many times slower than those of other runs.
constexpr double kCrowded = 2;

Findings examine(const Group& group, const Resampling& resampling) {
  const Sample seconds = group.seconds();
  Findings findings{
      summarise(seconds, resampling), fit_distributions(seconds), fit_pace(group.runs), {}};
  if (findings.pace) findings.mean_iterations = Survival(group.iterations()).mean();
  return findings;
}

/// For each p of a study, the group with most successes.
std::map<std::int64_t, std::size_t> best_groups(const Analysis& analysis, int study) {
  const auto successes = [&](std::size_t i) { return analysis.findings[i].summary.finished; };
  std::map<std::int64_t, std::size_t> best;
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const Group& group = analysis.groups[i];
    if (group.study != study || successes(i) == 0 || !group.has_goal()) continue;
    std::size_t& chosen = best.try_emplace(group.racers(), i).first->second;
    if (successes(i) > successes(chosen)) chosen = i;
  }
  return best;
}

/// Predicts from iterations if other runs show how the pace changes with p, and else from seconds.
Evidence gather_evidence(const Analysis& analysis, const Outlook& outlook) {
  const Group& base = analysis.groups[outlook.base];
  std::map<std::int64_t, Pace> paces;
  const auto offer = [&](std::size_t i) {
    const std::optional<Pace>& pace = analysis.findings[i].pace;
    if (pace) paces.try_emplace(analysis.groups[i].job.searches, *pace);
  };
  // The first offer for a p stands. Runs that missed their goal show the pace too.
  for (const auto& [p, group] : outlook.measured) offer(group);
  bool others = false;
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const Group& group = analysis.groups[i];
    if (group.study != base.study || group.job.sampled || i == outlook.base) continue;
    offer(i);
    others = others || (analysis.findings[i].pace && group.job.searches != base.racers());
  }
  if (!others || !analysis.findings[outlook.base].pace) return {base.seconds(), base.racers(), {}};
  // At its own p the base is predicted to take what it took, unless it is a sample whose searches
  // crowded their device.
  const Findings& own = analysis.findings[outlook.base];
  const double iterations = own.mean_iterations.value_or(0);
  if (!base.job.sampled ||
      own.summary.mean.value < kCrowded * pace_at(paces, 1).seconds(iterations)) {
    const double factor = own.summary.mean.value / own.pace->seconds(iterations);
    paces[base.racers()] = std::isfinite(factor)
                               ? Pace{factor * own.pace->fixed, factor * own.pace->per_iteration}
                               : *own.pace;
  }
  return {base.iterations(), base.racers(), std::move(paces)};
}

std::optional<Outlook> look_ahead(const Analysis& analysis, int study) {
  Outlook outlook;
  outlook.measured = best_groups(analysis, study);
  if (outlook.measured.empty()) return std::nullopt;
  outlook.base = outlook.measured.begin()->second;
  outlook.measured.erase(outlook.measured.begin());

  Question question = analysis.question;
  const bool open = question.searches.empty();
  if (open) {
    for (const auto& [p, group] : outlook.measured) question.searches.push_back(p);
  }
  outlook.forecast = forecast(gather_evidence(analysis, outlook), question);
  if (open) outlook.forecast.asked = outlook.forecast.curve;
  return outlook;
}

}  // namespace

Analysis analyse(std::vector<Group> groups, const Question& question) {
  Analysis analysis;
  analysis.question = question;
  analysis.groups = std::move(groups);
  int studies = 0;
  for (const Group& group : analysis.groups) {
    analysis.findings.push_back(examine(group, question.resampling));
    analysis.costs.push_back(summarise_costs(group, analysis.groups));
    studies = std::max(studies, group.study + 1);
  }
  for (int study = 0; study < studies; ++study) {
    if (auto outlook = look_ahead(analysis, study)) analysis.outlooks.push_back(*outlook);
  }
  analysis.scaling = find_scaling(analysis.groups);
  analysis.league = make_league(analysis.groups, analysis.costs);
  return analysis;
}

Contrast contrast(const Analysis& analysis, std::size_t first, std::size_t second) {
  const Group& one = analysis.groups.at(first);
  const Group& other = analysis.groups.at(second);
  Contrast result{first, second,
                  compare(one.seconds(), other.seconds(), analysis.question.resampling)};
  // Searches without a goal take the time that they are given.
  if (one.job.workload == "qap" && !one.is_proof() && !share_instance(one, other) &&
      !one.has_goal() && !other.has_goal())
    result.comparison.p_value = NAN;
  // Traffic is compared across networks, since a change of the network is what is studied.
  const bool both_traffic = one.job.workload == "traffic" && other.job.workload == "traffic" &&
                            one.job.algorithm == other.job.algorithm;
  if (!analysis.costs[first] || !analysis.costs[second] ||
      !(both_traffic || (one.job.workload != "traffic" && share_instance(one, other))))
    return result;
  result.costs = compare_costs(one, other);
  const auto mostly_hits = [](const Group& group) {
    return 2 * std::ranges::count_if(group.runs, &RunRecord::reached_target) >=
           std::ssize(group.runs);
  };
  const bool is_race = one.job.target && one.job.target == other.job.target &&
                       (mostly_hits(one) || mostly_hits(other));
  result.by_cost = !is_race && !std::isnan(result.costs->test.p_value);
  return result;
}

Check check(const Analysis& analysis, const Outlook& outlook, const Prediction& prediction) {
  Check result;
  const std::vector<Fit>& fits = analysis.findings[outlook.base].fits;
  if (!fits.empty()) {
    const auto racers = static_cast<double>(analysis.groups[outlook.base].racers());
    result.gamma_mean =
        paper_fit(fits).law.mean_of_fastest(static_cast<double>(prediction.p) / racers);
  }
  if (const auto found = outlook.measured.find(prediction.p); found != outlook.measured.end()) {
    result.group = found->second;
    result.mean = analysis.findings[found->second].summary.mean;
    // Both gains share a numerator, so that they differ only as the means do.
    result.gain = prediction.gain.value * prediction.mean.value / result.mean.value;
    result.delta = result.mean.value - prediction.mean.value;
  }
  return result;
}

}  // namespace qapx::stats
