#include "qapx/core/tune/search.hpp"

#include <algorithm>

#include "qapx/core/error.hpp"

namespace qapx::tune {
namespace {

constexpr std::size_t kOpeningTrials = 4;
constexpr std::size_t kLeastRepeats = 3;
constexpr std::size_t kLongSearch = 50;
constexpr int kMostFailuresInARow = 30;
constexpr double kNegligible = 1e-7;  ///< As a share of a run's cost.

}  // namespace

Search::Search(const Task& task, const Goal& goal, std::vector<Situation> situations)
    : task_(task),
      space_(task.searched()),
      goal_(goal),
      wanted_(situations.empty() ? task.space.situations() : std::move(situations)) {
  if (goal.maximize) {
    if (goal.target) goal_.target = -*goal.target;
    goal_.abort = 0;
    goal_.seconds_per_cost = 0;
  }
  for (const Situation& situation : goal.online > 0 ? wanted_ : space_.situations()) {
    candidates_.emplace_back(space_, situation);
  }
  const Adaptation way = task.adaptation;
  if (way == Adaptation::c0p1 || way == Adaptation::c1p0 || way == Adaptation::c1p2) {
    reason_ = "given";
  }
  if (goal.rule == Rule::exhaustive && !candidates_.front().listed()) {
    throw InputError("exhaustive search lists at most {} combinations, and the space has {:.3g}",
                     Candidates::kMostListed,
                     combinations(space_.parameters) * combinations(space_.features));
  }
  if (!is_baseline(goal.rule) || !candidates_.front().listed()) return;
  for (const Candidates& candidates : candidates_) {
    queue_.insert(queue_.end(), candidates.known().begin(), candidates.known().end());
  }
  std::ranges::reverse(queue_);
  Random random(goal.seed);
  for (int i = 1; goal.rule == Rule::random && i < std::ssize(queue_); ++i) {
    std::swap(queue_[i], queue_[random.below(i + 1)]);
  }
}

bool Search::is_new(const Setting& setting) const {
  const auto tried = history_.tallies.find(setting);
  return (tried == history_.tallies.end() || !tried->second.informs()) &&
         std::ranges::find(pending_, setting) == pending_.end();
}

bool Search::has_usable() const {
  return std::ranges::any_of(history_.tallies, [](const auto& one) { return one.second.usable(); });
}

std::optional<Setting> Search::new_default(const Situation& situation) const {
  const std::optional<Setting> setting = space_.default_in(situation);
  return setting && is_new(*setting) ? setting : std::nullopt;
}

/// Of a few random settings, the one with the fewest awkward values and values already tried.
std::optional<Setting> Search::spread_out(const Candidates& candidates, bool reduce,
                                          Random& random) const {
  std::vector<Setting> tried = pending_;
  for (const Trial& trial : history_.trials) tried.push_back(trial.setting);
  std::optional<Setting> best;
  double least = kUnlimited;
  for (Setting& setting : candidates.sample(50, random)) {
    if (reduce) setting = space_.reduced(setting).value_or(setting);
    double penalty = space_.awkwardness(setting) + random.unit() * 1e-3;
    for (const Setting& other : tried) {
      for (std::size_t k = 0; k < space_.parameters.size(); ++k) {
        if (other[k] == setting[k]) penalty += 1 / static_cast<double>(tried.size());
      }
    }
    if (penalty >= least || !is_new(setting)) continue;
    least = penalty;
    best = setting;
  }
  return best;
}

/// The defaults, and then trials to start the model with: on the smaller problem if there is one.
std::optional<Setting> Search::opening(Random& random) const {
  const std::size_t made = history_.informative + pending_.size();
  for (const Candidates& candidates : candidates_) {
    if (auto setting = new_default(candidates.situation())) return setting;
  }
  const std::size_t each = (space_.defaults.empty() ? 0 : 1) + (space_.smaller ? 4 : 2);
  if (made >= std::max(kOpeningTrials, each * candidates_.size()) && has_usable()) {
    return std::nullopt;
  }
  return spread_out(candidates_[made % candidates_.size()], true, random);
}

/// A cost at the target may be luck, so it must hold up over three trials.
std::optional<Search::Step> Search::target_step() const {
  if (!goal_.target) return std::nullopt;
  std::optional<Step> step;
  for (const auto& [setting, tally] : history_.tallies) {
    if (!tally.usable() || mean_of(tally.costs) > *goal_.target ||
        space_.situation_of(setting) != candidates_.front().situation()) {
      continue;
    }
    if (tally.costs.size() >= kLeastRepeats) return Step{std::nullopt, "target"};
    if (std::ranges::find(pending_, setting) == pending_.end()) step = Step{setting};
  }
  return step;
}

Search::Step Search::planned_step(Random& random) const {
  const Planner planner(space_, goal_, history_, pending_);
  std::optional<Proposal> best;
  for (const Candidates& candidates : candidates_) {
    auto proposal = planner.trial(candidates, 1 / static_cast<double>(candidates_.size()), random);
    if (proposal && (!best || proposal->score > best->score)) best = std::move(proposal);
  }
  const auto tried_all = [&](const Candidates& candidates) {
    return candidates.listed() &&
           std::ranges::none_of(candidates.known(), [&](const Setting& s) { return is_new(s); });
  };
  const bool exhausted =
      !best || (best->worth < kNegligible && std::ranges::all_of(candidates_, tried_all));
  const bool goes_on = !exhausted && (!goal_.uses || best->score > 0);

  // The leader is measured again before a stop or a long search while the noise is still only the
  // prior's, and before a stop if it has had just one trial.
  const bool unsure = planner.model().repeats() < kLeastRepeats;
  if (goes_on && !(unsure && history_.informative >= kLongSearch)) return {best->setting};
  for (const Candidates& candidates : candidates_) {
    const auto ranking = planner.ranking(candidates.situation());
    if (ranking.empty()) continue;
    const Setting& leader = ranking.front().setting;
    if (std::ranges::find(pending_, leader) != pending_.end()) continue;
    if (unsure || history_.tallies.at(leader).costs.size() < 2) return {leader};
  }
  if (goes_on) return {best->setting};
  return {std::nullopt, goal_.uses && best ? "converged" : "exhausted"};
}

Search::Step Search::baseline_step(Random& random) {
  while (!queue_.empty() && !is_new(queue_.back())) queue_.pop_back();
  if (!queue_.empty()) return {queue_.back()};
  if (!candidates_.front().listed()) {
    const std::size_t turn = (history_.informative + pending_.size()) % candidates_.size();
    for (const Setting& setting : candidates_[turn].sample(50, random)) {
      if (is_new(setting)) return {setting};
    }
  }
  return {std::nullopt, "exhausted"};
}

Search::Step Search::search_step(Random& random) {
  const std::optional<Step> at_target = target_step();
  if (at_target && !at_target->setting) return *at_target;
  if (history_.count(Phase::search) + std::ssize(pending_) >= goal_.max_trials) {
    return {std::nullopt, "max_trials"};
  }
  if (history_.search_seconds >= goal_.budget.value_or(kUnlimited)) return {std::nullopt, "budget"};
  if (at_target) return *at_target;
  if (is_baseline(goal_.rule)) return baseline_step(random);
  if (failures_in_a_row_ >= kMostFailuresInARow) return {std::nullopt, "failures"};
  if (auto setting = opening(random)) return {std::move(setting)};
  return has_usable() ? planned_step(random) : Step{std::nullopt, "failures"};
}

Search::Step Search::online_step(Random& random) const {
  if (real_runs_ >= goal_.online) return {std::nullopt, "online"};
  if (failures_in_a_row_ >= kMostFailuresInARow) return {std::nullopt, "failures"};
  const std::int64_t made = history_.count(Phase::use) + std::ssize(pending_);
  const Candidates& candidates = candidates_[made % candidates_.size()];
  if (auto setting = new_default(candidates.situation())) return {std::move(setting)};
  if (!has_usable()) return {spread_out(candidates, false, random), "failures"};
  const double later = std::max(0.0, goal_.uses.value_or(0) - static_cast<double>(made) - 1);
  const Planner planner(space_, goal_, history_, pending_);
  return {planner.use(candidates, later / static_cast<double>(candidates_.size()), random),
          "failures"};
}

/// Winners and defaults take turns, so that a drift in the machine's speed favours neither.
std::optional<Setting> Search::confirmation() {
  if (goal_.online > 0) return std::nullopt;
  if (!picks_) picks_ = pick(task_, goal_, history_, wanted_);
  if (failures_in_a_row_ >= 2 * kMostFailuresInARow) return std::nullopt;
  std::optional<Setting> neediest;
  std::int64_t least = goal_.confirmations;
  const auto consider = [&](const Setting& setting) {
    std::int64_t count = std::ranges::count(pending_, setting);
    if (const auto tried = history_.tallies.find(setting); tried != history_.tallies.end()) {
      if (tried->second.failed) return;
      count += std::ssize(tried->second.confirmed);
    }
    if (count >= least) return;
    least = count;
    neediest = setting;
  };
  for (const Setting& winner : picks_->measured) {
    consider(winner);
    if (const auto usual = space_.default_in(space_.situation_of(winner))) consider(*usual);
  }
  return neediest;
}

/// Only a first trial is aborted. It may last longer by a set-up, which is spent in any case.
double Search::abort_limit(const Setting& setting) const {
  if (goal_.abort == 0 || is_baseline(goal_.rule) || !is_new(setting)) return kUnlimited;
  const Situation situation = space_.situation_of(setting);
  double best = kUnlimited;
  for (const auto& [other, tally] : history_.tallies) {
    if (tally.usable() && space_.situation_of(other) == situation) {
      best = std::min(best, mean_of(tally.costs));
    }
  }
  double setup = 0;
  for (const Trial& trial : history_.trials) setup += trial.result.setup;
  const auto trials = static_cast<double>(std::max<std::size_t>(1, history_.trials.size()));
  return goal_.abort * best + setup / trials / goal_.seconds_per_cost;
}

std::optional<Request> Search::next() {
  Request request;
  request.phase = goal_.online > 0 ? Phase::use : Phase::search;
  if (reason_.empty()) {
    Random random(subkey(goal_.seed, history_.informative + pending_.size()));
    Step step = goal_.online > 0 ? online_step(random) : search_step(random);
    if (!step.setting && !pending_.empty()) return std::nullopt;  // Their results may change this.
    if (step.setting) {
      request.setting = std::move(*step.setting);
    } else {
      reason_ = step.reason;
    }
  }
  if (!reason_.empty()) {
    std::optional<Setting> winner = confirmation();
    if (!winner) return std::nullopt;
    request = {std::move(*winner), Phase::confirm};
  }
  if (request.phase == Phase::search) request.limit = abort_limit(request.setting);
  if (request.phase == Phase::use) ++real_runs_;
  request.key = subkey(~goal_.seed, history_.trials.size() + pending_.size());
  pending_.push_back(request.setting);
  return request;
}

void Search::record(const Trial& trial) {
  const bool failed = trial.result.failed();
  if (const auto asked = std::ranges::find(pending_, trial.setting); asked != pending_.end()) {
    pending_.erase(asked);
    if (failed && trial.phase == Phase::use) --real_runs_;
    failures_in_a_row_ = failed ? failures_in_a_row_ + 1 : 0;
  }
  if (trial.result.status == Status::interrupted) {
    reason_ = {};
    return;
  }
  Trial kept = trial;
  if (goal_.maximize) kept.result.cost = -trial.result.cost;
  history_.add(kept);
  if (failed) picks_.reset();
}

Verdict Search::verdict() const {
  Verdict verdict = judge(task_, history_, picks_ ? *picks_ : pick(task_, goal_, history_, wanted_),
                          reason_.empty() ? "signal" : reason_);
  if (!goal_.maximize) return verdict;
  for (Choice& choice : verdict.choices) {
    // A subtraction, unlike a negation, gives no negative zero.
    for (stats::Estimate* cost : {&choice.cost, &choice.default_cost}) {
      *cost = {0 - cost->value, 0 - cost->high, 0 - cost->low};
    }
  }
  return verdict;
}

}  // namespace qapx::tune
