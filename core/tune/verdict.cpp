#include "qapx/core/tune/verdict.hpp"

#include <algorithm>

#include <boost/math/distributions/students_t.hpp>

namespace qapx::tune {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

bool has_failed(const History& history, const Setting& setting) {
  const auto tried = history.tallies.find(setting);
  return tried != history.tallies.end() && tried->second.failed;
}

/// The cost model that is fitted to the trials (C2). `planner` must outlive it.
CostModel fitted_model(const Space& space, const Planner& planner) {
  return [&](std::span<const Setting> settings) {
    std::vector<double> costs;
    for (const Belief& belief : planner.model().predict(settings)) {
      const Situation situation = space.situation_of(settings[costs.size()]);
      // The mean of a lognormal belief grows with its variance, which penalises untried settings.
      costs.push_back(planner.model().to_cost(belief.mean + belief.variance / 2, situation));
    }
    return costs;
  };
}

CostModel negated(CostModel model) {
  return [model = std::move(model)](std::span<const Setting> settings) {
    std::vector<double> costs = model(settings);
    for (double& cost : costs) cost = -cost;
    return costs;
  };
}

CostModel without_failures(const History& history, CostModel model) {
  return [&history, model = std::move(model)](std::span<const Setting> settings) {
    std::vector<double> costs = model(settings);
    for (std::size_t i = 0; i < settings.size(); ++i) {
      if (has_failed(history, settings[i])) costs[i] = kUnlimited;
    }
    return costs;
  };
}

/// The best of the settings that ran in the situation: by the model, or else by their mean costs.
std::optional<Setting> leader(const Space& space, const Goal& goal, const History& history,
                              const Planner& planner, const Situation& situation) {
  if (!is_baseline(goal.rule)) {
    const auto ranking = planner.ranking(situation);
    return ranking.empty() ? std::nullopt : std::optional(ranking.front().setting);
  }
  std::optional<Setting> best;
  double least = kUnlimited;
  for (const auto& [setting, tally] : history.tallies) {
    if (tally.usable() && space.situation_of(setting) == situation &&
        mean_of(tally.costs) < least) {
      least = mean_of(tally.costs);
      best = setting;
    }
  }
  return best;
}

stats::Estimate estimate(const History& history, const std::optional<Setting>& setting) {
  const auto tried = setting ? history.tallies.find(*setting) : history.tallies.end();
  if (tried == history.tallies.end() || tried->second.failed) return {kUnknown, kUnknown, kUnknown};
  const std::vector<double>& costs = tried->second.confirmed;
  const double mean = mean_of(costs.empty() ? tried->second.costs : costs);
  if (costs.size() < 2) return {mean, kUnknown, kUnknown};
  const auto count = static_cast<double>(costs.size());
  double squares = 0;
  for (const double cost : costs) squares += (cost - mean) * (cost - mean);
  const double reach = quantile(boost::math::students_t(count - 1), 0.975) *
                       std::sqrt(squares / (count - 1) / count);
  return {mean, mean - reach, mean + reach};
}

}  // namespace

Picks pick(const Task& task, const Goal& goal, const History& history,
           std::span<const Situation> situations) {
  const Space& space = task.space;
  const Adaptation way = task.adaptation;
  std::optional<Planner> planner;
  CostModel model;
  if (task.model && (way == Adaptation::c1p0 || way == Adaptation::c1p2)) {
    const CostModel given = given_model(*task.model);
    model = without_failures(history, goal.maximize ? negated(given) : given);
  } else if (way != Adaptation::c0p1) {
    const auto usable = [](const auto& entry) { return entry.second.usable(); };
    if (std::ranges::none_of(history.tallies, usable)) return {};
    planner.emplace(task.searched(), goal, history, std::span<const Setting>());
    model = without_failures(history, fitted_model(space, *planner));
  }

  std::optional<Setting> coefficients;
  if (way == Adaptation::c0p1) {
    coefficients.emplace();
  } else if (way == Adaptation::c0p2 && planner) {
    coefficients = leader(task.searched(), goal, history, *planner, {});
  } else if (way == Adaptation::c1p2 || way == Adaptation::c2p2) {
    coefficients = best_member(space, task.family, model);
  }
  const bool minimises = way == Adaptation::c1p0 || way == Adaptation::c2p0;
  if (!minimises && !coefficients) return {};
  Picks picks{{}, coefficients.value_or(Setting{}), {}};
  const Control control =
      minimises ? cheapest(space, model) : task.family.member(space, picks.coefficients);

  for (const Situation& situation : situations) {
    std::optional<Setting> setting;
    if (minimises && planner) setting = leader(space, goal, history, *planner, situation);
    // Without features, nothing is known of a setting that has not run.
    if (!setting && (!planner || !minimises || !situation.empty())) setting = control(situation);
    if (!setting || (way != Adaptation::c0p2 && has_failed(history, *setting))) continue;
    picks.settings.push_back(*setting);
  }
  picks.measured =
      way == Adaptation::c0p2 ? std::vector<Setting>{picks.coefficients} : picks.settings;
  return picks;
}

Verdict judge(const Task& task, const History& history, const Picks& picks,
              std::string_view reason) {
  const Space& searched = task.searched();
  Verdict verdict{std::string(reason), {}, picks.coefficients};
  for (const Setting& setting : picks.settings) {
    const Setting& measured = task.adaptation == Adaptation::c0p2 ? picks.coefficients : setting;
    const auto tried = history.tallies.find(measured);
    verdict.choices.push_back(
        {setting, estimate(history, measured),
         tried == history.tallies.end() ? 0 : std::ssize(tried->second.confirmed),
         estimate(history, searched.default_in(searched.situation_of(measured)))});
  }
  return verdict;
}

}  // namespace qapx::tune
