// Percolation matching (Yartseva and Grossglauser, 2013). A matched neighbour of a vertex is a
// witness for each neighbour of its own match. Each round builds a new and larger matching from the
// vertices whose best candidate has the clearest lead, so a wrong seed is soon dropped.
#include <algorithm>

#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kSeededRounds = 3;  ///< For this many rounds, seeds are kept without a witness.
constexpr int kIdleRounds = 6;
constexpr float kCertainLead = 5;

/// The smaller over the larger, or 0 if their signs differ.
float likeness(float a, float b) {
  const float product = a * b;
  const float larger = std::max(a * a, b * b) + std::numeric_limits<float>::min();
  return (product + std::abs(product)) / (2 * larger);
}

float mean_strength(const Rows& graph) {
  double sum = 0;
  for (std::uint32_t arc = 0; arc < graph.to.size(); ++arc) sum += graph.strength(arc);
  return static_cast<float>(sum / static_cast<double>(graph.to.size()));
}

class Growth {
 public:
  explicit Growth(const Trial& trial)
      : problem_(trial.problem),
        meter_(trial.meter),
        flows_(problem_.flows),
        links_(problem_.links),
        unit_(mean_strength(links_) / mean_strength(flows_)),
        p_(problem_.size(), kNobody),
        bids_(problem_.size()),
        stale_(problem_.size()),
        witnesses_(problem_.size()),
        alike_(problem_.size()),
        candidates_(problem_.size() + 1) {}

  Partial run(const Partial& seeds) && {
    adopt(seeds);
    auto matched = static_cast<std::size_t>(std::ranges::count_if(seeds, is_placed));
    double best = 0;
    for (int round = 0, idle = 0; idle < kIdleRounds && renew_bids(); ++round) {
      Partial next = award(2 * matched + 8, round < kSeededRounds ? seeds : Partial());
      if (next == p_) break;
      adopt(std::move(next));
      matched = std::ranges::count_if(p_, is_placed);
      double support = 0;
      for (int i = 0; i < problem_.facilities(); ++i)
        support += is_placed(p_[i]) ? bids_[i].score : 0;
      idle = support > best * (1 + 1e-3) ? 0 : idle + 1;
      best = std::max(best, support);
    }
    return award(problem_.size(), p_);
  }

 private:
  struct Bid {
    int location = kNobody;
    float score = 0;
    float lead = 0;  ///< The score's lead over the second-best candidate.

    /// Whether the lead is so large that the bid need not be computed again.
    [[nodiscard]] bool is_certain() const { return lead >= kCertainLead && 2 * lead >= score; }
  };

  static bool is_placed(int location) { return location != kNobody; }

  void adopt(Partial next) {
    for (int i = 0; i < problem_.size(); ++i) {
      if (next[i] == p_[i]) continue;
      for (const int j : flows_[i]) stale_[j] = true;
    }
    p_ = std::move(next);
  }

  /// Returns false if the meter ran out.
  bool renew_bids() {
    for (int i = 0; i < problem_.facilities() && !meter_.over(); ++i) {
      if (stale_[i] && !bids_[i].is_certain()) bids_[i] = bid_of(i);
      stale_[i] = false;
    }
    return meter_.spend(100.0 * problem_.size());
  }

  Bid bid_of(int i) {
    const bool directed = !flows_.in.empty();
    std::size_t count = 0;
    double operations = 0;
    for (const auto arc : flows_.arcs(i)) {
      const int there = p_[flows_.to[arc]];
      if (!is_placed(there)) continue;
      const float out = unit_ * flows_.out[arc];
      const float in = unit_ * flows_.back(arc);
      const std::span<const int> linked = links_[there];
      const float* const outs = links_.out.data() + links_.starts[there];
      const float* const ins = directed ? links_.in.data() + links_.starts[there] : nullptr;
      // These loops have no branches, and the first two vectorise.
      float* const alike = alike_.data();
      for (std::size_t k = 0; k < linked.size(); ++k) alike[k] = likeness(in, outs[k]);
      for (std::size_t k = 0; directed && k < linked.size(); ++k) alike[k] += likeness(out, ins[k]);
      for (std::size_t k = 0; k < linked.size(); ++k) {
        candidates_[count] = linked[k];
        count += static_cast<int>(witnesses_[linked[k]] == 0) & static_cast<int>(alike[k] > 0);
        witnesses_[linked[k]] += alike[k];
      }
      operations += 5.0 * links_.degree(there);
    }
    meter_.spend(operations);

    Bid bid;
    float second = 0;
    for (const int l : std::span(candidates_).first(count)) {
      float score = std::exchange(witnesses_[l], 0.0F);
      if (score <= second || !problem_.allows(i, l)) continue;
      // Otherwise the hubs would win by chance witnesses.
      score *= std::sqrt(likeness(flows_.degree(i), links_.degree(l)));
      second = std::max(second, std::min(score, bid.score));
      if (score > bid.score) bid = {l, score};
    }
    bid.lead = bid.score - second;
    return bid;
  }

  /// Builds a matching from the pins, then the best `count` bids and all certain ones, and then
  /// those `seeds` that are still free.
  [[nodiscard]] Partial award(std::size_t count, const Partial& seeds) const {
    Partial next(problem_.size(), kNobody);
    std::vector<bool> taken(problem_.size());
    const auto place = [&](int i, int location) {
      if (!is_placed(location) || is_placed(next[i]) || taken[location]) return false;
      next[i] = location;
      return static_cast<bool>(taken[location] = true);
    };
    for (const auto [facility, location] : problem_.instance.pins) place(facility, location);
    std::vector<std::pair<float, int>> bidders;
    for (int i = 0; i < problem_.facilities(); ++i) {
      if (bids_[i].score > 0) bidders.emplace_back(-bids_[i].lead - bids_[i].score / 16, i);
    }
    std::ranges::sort(bidders);
    for (const int i : bidders | std::views::values) {
      if (count == 0 && !bids_[i].is_certain()) continue;
      if (place(i, bids_[i].location) && count > 0) --count;
    }
    for (int i = 0; i < std::ssize(seeds); ++i) place(i, seeds[i]);
    return next;
  }

  const SparseProblem& problem_;
  Meter& meter_;
  const Rows& flows_;
  const Rows& links_;
  float unit_;  ///< Turns a flow into the links' unit.
  Partial p_;
  std::vector<Bid> bids_;
  std::vector<bool> stale_;
  std::vector<float> witnesses_;
  std::vector<float> alike_;
  std::vector<int> candidates_;
};

}  // namespace

std::optional<Partial> grow(const Trial& trial) {
  const std::vector<Pairing>& pins = trial.problem.instance.pins;
  // Later trials add guesses to the pins, which may have been too few.
  const bool guesses = pins.empty() || trial.effort > 1;
  Partial seeds = guesses ? guess_seeds(trial) : Partial(trial.problem.size(), kNobody);
  for (const auto [facility, location] : pins) seeds[facility] = location;
  return Growth(trial).run(seeds);
}

}  // namespace qapx::qap::detail
