#include "qapx/core/qap/sparse/detail/search.hpp"

#include <algorithm>

namespace qapx::qap::detail {
namespace {

constexpr double kGrowth = 2;  ///< The factor on a member's effort from trial to trial.
/// A member's weight is multiplied by this for each construction that has done better.
constexpr double kRankDiscount = 0.3;
constexpr double kFailureDiscount = 0.7;
constexpr int kMostFailures = 8;  ///< Further failures do not lower a member's weight.

struct Arm {
  Member member;
  double effort = 1;
  double spent = 0;
  double last = 0;  ///< The length of its last trial.
  double cost = HUGE_VAL;
  int failures = 0;  ///< Trials since one was a gain.
  double weight = 1;

  [[nodiscard]] bool is_new() const { return effort == 1; }
  [[nodiscard]] bool improves() const {
    return member == Member::reannealing || member == Member::tabu;
  }
};

class Search {
 public:
  Search(const Portfolio& portfolio, const Device& device, const SearchPlan& plan,
         Permutation start, Meter& meter, Board& board)
      : problem_(portfolio.problem()),
        plan_(plan),
        meter_(meter),
        board_(board),
        members_(portfolio, device, plan.memory, plan.target),
        random_(subkey(plan.seed, plan.number)),
        best_(std::move(start)),
        standing_{problem_.cost(best_), HUGE_VAL, plan.number} {
    for (const Member member : portfolio.members()) arms_.push_back({member});
    // Searches that share their results begin with different constructions.
    const auto improvers = std::ranges::lower_bound(arms_, Member::reannealing, {}, &Arm::member);
    if (const auto count = improvers - arms_.begin(); plan.shares && count > 0) {
      std::rotate(arms_.begin(), arms_.begin() + plan.number % count, improvers);
    }
  }

  bool run() {
    while (standing_.cost > plan_.target && meter_.now() + 2 * judging_ < plan_.end &&
           !meter_.interrupted()) {
      std::erase_if(arms_, [&](const Arm& arm) { return members_.is_spent(arm.member); });
      const bool opening = std::ranges::any_of(arms_, &Arm::is_new);
      if (arms_.empty() || (!opening && meter_.now() >= stalls_at())) return true;
      play(opening ? *std::ranges::find_if(arms_, &Arm::is_new) : choose());
    }
    return false;
  }

  [[nodiscard]] double own_cost() const { return own_cost_; }

 private:
  [[nodiscard]] double stalls_at() const { return std::max(plan_.patience, 3 * improved_at_); }

  void catch_up() {
    if (plan_.shares) board_.update(standing_, best_);
  }

  /// The member whose next trial would end first, if all ran at once at the pace of their weights.
  Arm& choose() {
    if (plan_.shares) {
      const MemberScores scores = board_.summary().scores;
      for (Arm& arm : arms_) arm.cost = scores[static_cast<int>(arm.member)].cost;
    }
    const double least = std::ranges::min(arms_, {}, &Arm::cost).cost;
    for (Arm& arm : arms_) {
      const auto ahead = std::ranges::count_if(arms_, [&](const Arm& other) {
        return (other.cost < arm.cost && !other.improves()) ||
               (arm.cost == HUGE_VAL && &other != &arm);
      });
      // Reannealing starts from the others' results, so having the best cost does not excuse its
      // failures.
      const bool leads = arm.cost <= least && arm.member != Member::reannealing;
      arm.weight = std::pow(kRankDiscount, std::min<std::ptrdiff_t>(ahead, 3)) *
                   std::pow(kFailureDiscount, leads ? 0 : std::min(arm.failures, kMostFailures));
    }
    return *std::ranges::min_element(
        arms_, {}, [](const Arm& arm) { return (arm.spent + kGrowth * arm.last) / arm.weight; });
  }

  [[nodiscard]] double allowance(const Arm& arm) const {
    const double left = plan_.end - meter_.now() - judging_;
    if (arms_.size() == 1) return left;
    if (arm.is_new()) return left * (arm.member < Member::reannealing ? 0.6 : 0.15);
    return std::min(left, 2 * stalls_at());
  }

  void play(Arm& arm) {
    catch_up();
    const double began = meter_.now();
    const std::int64_t evaluated = members_.evaluations();
    const Stopwatch watch;
    meter_.allow(allowance(arm));
    meter_.spend(2e4 + 10.0 * problem_.flows.to.size());
    // A trial that leaves no room for the next one takes all the time that is left.
    const bool is_last = (kGrowth + kGrowth * kGrowth) * arm.last > plan_.end - began;
    const Trial trial{problem_, arm.effort * (is_last ? 1 + kGrowth : 1), random_, meter_};
    const std::optional<Permutation> found = members_.run(arm.member, trial, best_);

    const double ended = meter_.now();
    catch_up();
    const double before = standing_.cost;
    double cost = found ? problem_.cost(*found) : HUGE_VAL;
    if (found) {
      take(*found, cost);
      judging_ = meter_.now() - ended;
    }
    const bool gained = standing_.cost < before;
    if (arm.member == Member::reannealing) {
      cost = gained ? standing_.cost : HUGE_VAL;
      if (gained) members_.keep_heat();
    }
    own_cost_ = std::min(own_cost_, gained ? standing_.cost : arm.improves() ? HUGE_VAL : cost);
    arm.effort = std::min(arm.effort * kGrowth, 1e15);
    arm.last = meter_.now() - began;
    arm.spent += arm.last;
    arm.cost = std::min(arm.cost, cost);
    arm.failures = gained ? 0 : arm.failures + 1;
    board_.add(arm.member, {1, watch.seconds(), cost}, members_.evaluations() - evaluated);
  }

  void take(const Permutation& found, double cost) {
    Permutation mixed = recombine(problem_, best_, found);
    double mixed_cost = problem_.cost(mixed);
    if (cost < mixed_cost) {  // Possible, since `recombine` works in single precision.
      mixed = found;
      mixed_cost = cost;
    }
    if (mixed_cost > standing_.cost) return;
    best_ = std::move(mixed);
    if (mixed_cost == standing_.cost) return;
    improved_at_ = meter_.now();
    standing_ = {mixed_cost, mixed_cost <= plan_.target ? meter_.work() : HUGE_VAL, plan_.number};
    board_.offer(standing_, best_);
  }

  const SparseProblem& problem_;
  const SearchPlan& plan_;
  Meter& meter_;
  Board& board_;
  Members members_;
  Random random_;
  std::vector<Arm> arms_;
  Permutation best_;
  Standing standing_;
  double own_cost_ = HUGE_VAL;  ///< The least cost that this search has reached by its own trials.
  double improved_at_ = 0;
  double judging_ = 0;  ///< The time that a result takes to be judged and recombined.
};

}  // namespace

bool run_search(const Portfolio& portfolio, const Device& device, const SearchPlan& plan,
                const Permutation& start, Meter& meter, Board& board) {
  Search search(portfolio, device, plan, start, meter, board);
  const bool stalled = search.run();
  board.sign_off(search.own_cost());
  return stalled;
}

}  // namespace qapx::qap::detail
