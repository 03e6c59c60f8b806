#include "qapx/core/tune/planner.hpp"

#include <algorithm>

namespace qapx::tune {
namespace {

constexpr std::size_t kSamples = 1000;

/// The variance of an untried setting is multiplied by this, since a Gaussian process that is
/// fitted to its own picks is overconfident elsewhere.
constexpr double kDoubt = 2;

/// Each awkward value (see Parameter::is_awkward) divides a trial's score by exp(kBias / trials),
/// so the bias soon fades.
constexpr double kBias = 30;

/// An untried setting one step from the leader is worth this share of a run at least, whatever the
/// model says. So a search with many uses ends at a true local optimum.
constexpr double kSurprise = 0.003;

bool is_one_step(const Space& space, const Setting& from, const Setting& to) {
  std::int64_t steps = 0;
  for (std::size_t k = 0; k < space.parameters.size() && steps < 2; ++k) {
    if (from[k] == to[k]) continue;
    const Parameter& parameter = space.parameters[k];
    if (parameter.kind == Parameter::Kind::categorical || parameter.size > 100) return false;
    steps += std::abs(parameter.level(from[k]).value_or(0) - parameter.level(to[k]).value_or(0));
  }
  return steps == 1;
}

/// log Phi(z), which stays finite in the far tail.
double log_chance(double z) {
  return z > -30 ? std::log(normal_below(z)) : -z * z / 2 - std::log(-z) - 0.92;
}

}  // namespace

Planner::Planner(const Space& space, const Goal& goal, const History& history,
                 std::span<const Setting> pending)
    : space_(space),
      goal_(goal),
      history_(history),
      pending_(pending),
      model_(space, history, pending, goal.maximize) {}

Planner::Ranking Planner::ranking(const Situation& situation) const {
  std::vector<Setting> usable;
  for (const auto& [setting, tally] : history_.tallies) {
    if (tally.usable() && space_.situation_of(setting) == situation && model_.knows(setting)) {
      usable.push_back(setting);
    }
  }
  const std::vector<Belief> beliefs = model_.predict(usable);
  Ranking ranked;
  for (std::size_t i = 0; i < usable.size(); ++i) ranked.push_back({usable[i], beliefs[i].mean});
  std::ranges::stable_sort(ranked, {}, &Candidates::Scored::score);
  return ranked;
}

/// The least-squares line through the situation's trials, kept from falling or starting below 0.
Planner::Price Planner::price(const Situation& situation) const {
  std::vector<double> setups, costs, seconds;
  for (const auto& [setting, phase, result, rank] : history_.trials) {
    if (phase == Phase::confirm) continue;
    setups.push_back(result.setup);
    if (result.failed() || space_.situation_of(setting) != situation) continue;
    costs.push_back(result.cost);
    seconds.push_back(result.seconds);
  }
  if (costs.empty()) return {mean_of(setups)};
  const double mean_cost = mean_of(costs);
  const double mean_seconds = mean_of(seconds);
  double product = 0;
  double square = 0;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    product += (costs[i] - mean_cost) * (seconds[i] - mean_seconds);
    square += (costs[i] - mean_cost) * (costs[i] - mean_cost);
  }
  const bool sloped = square > 0 && std::isfinite(square) && mean_cost > 0;
  const double slope = sloped ? std::clamp(product / square, 0.0, mean_seconds / mean_cost) : 0;
  return {mean_of(setups), mean_seconds - slope * mean_cost, slope};
}

double Planner::variance_of(const Setting& setting, const Belief& belief) const {
  return belief.variance * (model_.knows(setting) ? 1 : kDoubt);
}

/// The expected saving from one trial of `setting`. Only a setting that has run may win, so an
/// untried one that is believed to beat the leader is credited with its whole lead.
double Planner::worth(const Setting& setting, const Belief& belief, const Ranking& ranking) const {
  const bool leads = setting == ranking.front().setting;
  if (leads && ranking.size() == 1) return 0;
  const double lead = ranking[leads ? 1 : 0].score - belief.mean;
  return gain_per_trial(goal_.rule, leads ? -lead : lead, variance_of(setting, belief),
                        model_.noise());
}

std::optional<Candidates::Scored> Planner::maximise(const Candidates& candidates,
                                                    const Ranking& ranking,
                                                    const Appraise& appraise,
                                                    Random& random) const {
  constexpr std::size_t kRivals = 20;
  std::vector<Setting> starts;
  if (!ranking.empty()) starts = candidates.neighbours(ranking.front().setting);
  for (std::size_t i = 0; i < std::min(kRivals, ranking.size()); ++i) {
    starts.push_back(ranking[i].setting);
  }
  const auto open = [&](const Setting& setting) {
    if (std::ranges::find(pending_, setting) != pending_.end()) return false;
    const auto tried = history_.tallies.find(setting);
    if (tried == history_.tallies.end() || !tried->second.informs()) return true;
    return tried->second.usable() && model_.knows(setting);
  };
  const auto scorer = [&](std::span<const Setting> settings) {
    const std::vector<Belief> beliefs = model_.predict(settings);
    std::vector<double> scores(settings.size(), -kUnlimited);
    for (std::size_t i = 0; i < settings.size(); ++i) {
      if (open(settings[i])) scores[i] = appraise(settings[i], beliefs[i]);
    }
    return scores;
  };
  return candidates.best(scorer, std::move(starts), kSamples, random);
}

std::optional<Proposal> Planner::trial(const Candidates& candidates, double share,
                                       Random& random) const {
  const Situation& situation = candidates.situation();
  const Ranking ranked = ranking(situation);
  if (ranked.empty()) {
    const auto cheapest = [](const Setting&, const Belief& belief) { return -belief.mean; };
    const auto first = maximise(candidates, ranked, cheapest, random);
    if (!first) return std::nullopt;
    return Proposal{first->setting, kUnlimited, kUnlimited};
  }

  const Price full = price(situation);
  const double best_cost = model_.to_cost(ranked.front().score, situation);
  const double use_seconds = goal_.seconds_per_cost > 0 && best_cost > 0
                                 ? best_cost * goal_.seconds_per_cost
                                 : full.of_run(best_cost);
  const auto seconds_of = [&](const Price& rate, const Belief& belief, const Situation& where) {
    return rate.setup + rate.of_run(model_.to_cost(belief.mean, where));
  };
  const auto score = [&](double saved, double seconds) {
    if (goal_.uses) return *goal_.uses * share * use_seconds * saved - seconds;
    return goal_.budget || goal_.target ? saved / seconds : saved;
  };
  const double aim = goal_.target ? model_.to_belief(*goal_.target, situation) : 0;
  const auto appraise = [&](const Setting& setting, const Belief& belief) {
    const double seconds = seconds_of(full, belief, situation);
    const double bias =
        -kBias * space_.awkwardness(setting) / static_cast<double>(history_.informative);
    if (goal_.target && !goal_.uses) {
      const double z = (aim - belief.mean) / std::sqrt(belief.variance + 1e-12);
      return log_chance(z) - std::log(seconds) + (model_.knows(setting) ? 0 : bias);
    }
    // The bias orders the trials that pay, and has no say in when to stop.
    const bool beside =
        !model_.knows(setting) && is_one_step(space_, ranked.front().setting, setting);
    const double value =
        score(std::max(worth(setting, belief, ranked), beside ? kSurprise : 0), seconds);
    return value > 0 ? value * std::exp(bias) : value;
  };
  const auto best = maximise(candidates, ranked, appraise, random);
  if (!best) return std::nullopt;
  const Belief belief = model_.predict({&best->setting, 1}).front();
  Proposal direct{best->setting, worth(best->setting, belief, ranked), best->score};

  // The smaller problem goes first if it tells more about this setting in a second.
  const std::optional<Setting> small = space_.reduced(best->setting);
  if (!small || history_.tallies.contains(*small) || history_.tallies.contains(best->setting) ||
      std::ranges::find(pending_, *small) != pending_.end()) {
    return direct;
  }
  const Situation there = space_.situation_of(*small);
  const Belief twin = model_.predict({&*small, 1}).front();
  const double spread = std::abs(model_.covariance(best->setting, *small)) /
                        std::sqrt(twin.variance + model_.noise());
  const double saved = expected_excess(-std::abs(ranked.front().score - belief.mean), spread);
  const double seconds = seconds_of(price(there), twin, there);
  if (saved / seconds <= direct.worth / seconds_of(full, belief, situation)) return direct;
  return Proposal{*small, direct.worth, std::max(direct.score, score(saved, seconds))};
}

std::optional<Setting> Planner::use(const Candidates& candidates, double later,
                                    Random& random) const {
  const Situation& situation = candidates.situation();
  const Ranking ranked = ranking(situation);
  const auto appraise = [&](const Setting& setting, const Belief& belief) {
    if (ranked.empty()) return -belief.mean;
    const double least = ranked.front().score;
    const double best_cost = model_.to_cost(least, situation);
    // The model's costs end at the worst that it has seen, and an untried setting may be worse.
    const auto ratio = [&](double value) {
      const double modelled = best_cost > 0 ? model_.to_cost(value, situation) / best_cost : 0;
      return std::max(modelled, std::exp(value - least));
    };
    const double variance = variance_of(setting, belief);
    // Cautious runs have similar costs, which shrinks the fitted variance. The risk is judged
    // without that shrinkage, since the rest of the space may vary far more.
    const double feared = variance / std::min(1.0, model_.prior_variance());
    const bool risky = ratio(belief.mean + 2 * std::sqrt(feared)) > goal_.risk;
    if (risky && setting != ranked.front().setting) return -kUnlimited;
    return later * worth(setting, belief, ranked) - ratio(belief.mean + variance / 2);
  };
  const auto best = maximise(candidates, ranked, appraise, random);
  return best ? std::optional(best->setting) : std::nullopt;
}

}  // namespace qapx::tune
