#include "qapx/core/stats/analysis.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/stats/survival.hpp"

namespace qapx::stats {
namespace {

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

/// Iterations are the better evidence only if other runs show how the pace changes with p.
Evidence gather_evidence(const Analysis& analysis, const Outlook& outlook) {
  const Group& base = analysis.groups[outlook.base];
  std::map<std::int64_t, Pace> paces;
  const auto offer = [&](std::size_t i) {
    const std::optional<Pace>& pace = analysis.findings[i].pace;
    if (pace) paces.try_emplace(analysis.groups[i].job.searches, *pace);
  };
  // The first offer for a p stands. Runs that missed their goal show the pace too; the seconds of
  // sampled searches show it least well, since they may include a wait for the device.
  for (const auto& [p, group] : outlook.measured) offer(group);
  if (!base.job.sampled) offer(outlook.base);
  bool others = false;
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const Group& group = analysis.groups[i];
    if (group.study != base.study || group.job.sampled || i == outlook.base) continue;
    offer(i);
    others = others || (analysis.findings[i].pace && group.job.searches != base.racers());
  }
  if (!others || !analysis.findings[outlook.base].pace) return {base.seconds(), base.racers(), {}};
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
    studies = std::max(studies, group.study + 1);
  }
  for (int study = 0; study < studies; ++study) {
    if (auto outlook = look_ahead(analysis, study)) analysis.outlooks.push_back(*outlook);
  }
  analysis.scaling = find_scaling(analysis.groups);
  return analysis;
}

Contrast contrast(const Analysis& analysis, std::size_t first, std::size_t second) {
  return {first, second,
          compare(analysis.groups.at(first).seconds(), analysis.groups.at(second).seconds(),
                  analysis.question.resampling)};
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
