#include "qapx/core/map/mapper.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "qapx/core/qap/model/detail/compressed.hpp"

namespace qapx::map {
namespace {

constexpr int kPatiencePerLeaf = 30;  // Steps without a gain that end a descent.
constexpr int kFruitlessDescents = 16;
constexpr int kMostPartners = 3;   // Domains that are cleared beside the first.
constexpr int kPartnerDraws = 16;  // Attempts to find one.
/// The first placement of a descent tries each split up to kMostTries times, and less often where
/// the tries together would visit more than kArcsForTries arcs.
constexpr std::size_t kMostTries = 16;
constexpr std::size_t kArcsForTries = 200'000;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

}  // namespace

class Mapper::Search {
 public:
  Search(const Mapper& mapper, const qap::Permutation& start, std::uint64_t seed,
         const std::function<bool()>& stop)
      : traffic_(mapper.traffic_),
        domains_(mapper.domains_),
        leaves_(domains_.leaves()),
        stop_(stop),
        random_(seed),
        is_cleared_(leaves_.size()),
        seated_(leaves_.size()),
        seats_(domains_.slots(Domains::kRoot)),
        position_(traffic_.size(), -1),
        detours_(domains_.size(), kUnknown) {
    std::vector<int> domain_of_location(seats_.size());
    for (const Leaf& leaf : leaves_) {
      for (int k = 0; k < leaf.slots; ++k) {
        domain_of_location[domains_.location(leaf.first_slot + k)] = leaf.domain;
      }
    }
    for (int rank = 0; rank < traffic_.size(); ++rank) {
      at_.push_back(domain_of_location[start[rank]]);
      seat(rank);
    }
    before_ = at_;
  }

  /// Fills the whole machine anew. Unless `forced`, the old placement stays if it is better.
  void begin(bool forced) {
    clear(Domains::kRoot);
    const auto tries =
        std::clamp<std::size_t>(kArcsForTries / (traffic_.arcs() + 1), 1, kMostTries);
    refill(static_cast<int>(tries), false, forced);
  }

  /// Returns whether the cost fell.
  bool step() {
    // Each level of the tree is drawn half as often as the one below, and so gets as much time.
    int domain = at_[random_.below(traffic_.size())];
    while (domain != Domains::kRoot && random_.below(2) == 0) domain = domains_[domain].parent;
    clear(domain);
    const int room = domains_.slots(domain);
    for (int k = random_.between(1, kMostPartners); k > 0; --k) {
      int partner = draw_partner();
      while (partner != Domains::kRoot && domains_.slots(domains_[partner].parent) <= room) {
        partner = domains_[partner].parent;
      }
      clear(partner);
    }
    return refill(1, random_.below(2) == 0, false);
  }

  [[nodiscard]] qap::Permutation permutation() const {
    qap::Permutation result(traffic_.size());
    for (int leaf = 0; leaf < std::ssize(leaves_); ++leaf) {
      for (int k = 0; k < leaves_[leaf].slots; ++k) {
        const int slot = leaves_[leaf].first_slot + k;
        (k < seated_[leaf] ? result[seats_[slot]] : result.emplace_back()) =
            domains_.location(slot);
      }
    }
    return result;
  }

 private:
  /// Ranks that share a domain, and are still to be spread over it.
  struct Group {
    int domain;
    std::vector<int> ranks;
  };

  [[nodiscard]] int leaf_of(int rank) const { return domains_[at_[rank]].first; }
  [[nodiscard]] bool is_loose(int rank) const { return is_cleared_[leaf_of(rank)] != 0; }

  void seat(int rank) {
    seats_[leaves_[leaf_of(rank)].first_slot + seated_[leaf_of(rank)]++] = rank;
  }

  /// The number of cleared slots in the domain.
  [[nodiscard]] int room(int domain) const {
    const auto before = [&](int leaf) {
      return room_before_[std::ranges::lower_bound(cleared_, leaf) - cleared_.begin()];
    };
    return before(domains_[domain].last) - before(domains_[domain].first);
  }

  /// The smallest domain that holds all the room of this one.
  [[nodiscard]] int narrowed(int domain) const {
    if (domains_[domain].is_leaf()) return domain;
    for (const int half : domains_[domain].halves) {
      if (room(half) == room(domain)) return narrowed(half);
    }
    return domain;
  }

  void clear(int domain) {
    for (int leaf = domains_[domain].first; leaf < domains_[domain].last; ++leaf) {
      if (std::exchange(is_cleared_[leaf], 1) != 0) continue;
      cleared_.push_back(leaf);
      const auto first = seats_.begin() + leaves_[leaf].first_slot;
      loose_.insert(loose_.end(), first, first + std::exchange(seated_[leaf], 0));
    }
  }

  /// Draws the leaf at the far end of a heavy edge of a loose rank, which is one in a cleared leaf.
  /// Sometimes it draws any leaf instead, since no edge leads to an empty one.
  int draw_partner() {
    int partner = leaves_[random_.below(static_cast<int>(leaves_.size()))].domain;
    if (random_.below(8) == 0) return partner;
    float heaviest = 0;
    for (int k = 0; k < kPartnerDraws; ++k) {
      const auto edges = traffic_[loose_[random_.below(static_cast<int>(loose_.size()))]];
      if (edges.empty()) continue;
      const Edge& edge = edges[random_.below(static_cast<int>(edges.size()))];
      if (is_loose(edge.to) || edge.weight <= heaviest) continue;
      heaviest = edge.weight;
      partner = at_[edge.to];
    }
    return partner;
  }

  /// The cost of all edges that have a loose rank at either end.
  [[nodiscard]] double loose_cost() const {
    double sum = 0;
    for (const int rank : loose_) {
      for (const auto [to, weight] : traffic_[rank]) {
        sum += domains_.leaf_distance(leaf_of(rank), leaf_of(to)) * weight * (is_loose(to) ? 1 : 2);
      }
    }
    return sum;
  }

  Bisection describe(const std::vector<int>& ranks, const int (&halves)[2]) {
    const int count = static_cast<int>(ranks.size());
    const auto mean = [&](int a, int b) { return domains_.mean_distance(a, b); };
    const double parting =
        mean(halves[0], halves[1]) - (mean(halves[0], halves[0]) + mean(halves[1], halves[1])) / 2;
    std::vector<int> visited;
    Bisection task{{},
                   std::vector<double>(count),
                   std::max(0, count - room(halves[1])),
                   std::min(count, room(halves[0]))};
    for (int k = 0; k < count; ++k) position_[ranks[k]] = k;
    for (int k = 0; k < count; ++k) {
      for (const auto [to, weight] : traffic_[ranks[k]]) {
        if (position_[to] >= 0) {
          task.graph.add(position_[to], weight * parting);
          continue;
        }
        double& detour = detours_[at_[to]];
        if (std::isnan(detour)) {
          detour = mean(halves[1], at_[to]) - mean(halves[0], at_[to]);
          visited.push_back(at_[to]);
        }
        task.tolls[k] += weight * detour;
      }
      task.graph.end_vertex();
    }
    for (const int rank : ranks) position_[rank] = -1;
    for (const int domain : visited) detours_[domain] = kUnknown;
    return task;
  }

  /// Spreads the loose ranks over the cleared leaves, level by level. If `warm`, each split also
  /// tries the sides that the ranks had before. Returns false if it was stopped.
  bool spread(int tries, bool warm) {
    std::deque<Group> groups;
    const auto enter = [&](Group group) {
      for (const int rank : group.ranks) at_[rank] = group.domain;
      if (group.ranks.empty() || domains_[group.domain].is_leaf()) return;
      groups.push_back(std::move(group));
    };
    for (enter({narrowed(Domains::kRoot), loose_}); !groups.empty(); groups.pop_front()) {
      if (stop_()) return false;
      const std::vector<int>& ranks = groups.front().ranks;
      const Domain& whole = domains_[groups.front().domain];
      const int halves[2]{narrowed(whole.halves[0]), narrowed(whole.halves[1])};
      Sides old_sides;
      for (std::size_t k = 0; warm && k < ranks.size(); ++k) {
        old_sides.push_back(domains_[before_[ranks[k]]].first < domains_[halves[0]].last ? 0 : 1);
      }
      const Sides sides = bisect(describe(ranks, halves), tries, old_sides, random_, stop_);
      if (sides.empty()) return false;
      Group parts[2]{{halves[0], {}}, {halves[1], {}}};
      for (std::size_t k = 0; k < ranks.size(); ++k) parts[sides[k]].ranks.push_back(ranks[k]);
      for (Group& part : parts) enter(std::move(part));
    }
    return true;
  }

  /// Returns whether the cost fell. An equal placement is kept too, to cross plateaus.
  bool refill(int tries, bool warm, bool forced) {
    std::ranges::sort(cleared_);
    room_before_.assign(1, 0);
    for (const int leaf : cleared_)
      room_before_.push_back(room_before_.back() + leaves_[leaf].slots);
    const double old_cost = loose_cost();
    const bool done = spread(tries, warm);
    const double new_cost = done ? loose_cost() : old_cost;
    const bool kept = done && (new_cost <= old_cost || forced);
    for (const int rank : loose_) {
      at_[rank] = before_[rank] = kept ? at_[rank] : before_[rank];
      seat(rank);
    }
    for (const int leaf : cleared_) is_cleared_[leaf] = 0;
    cleared_.clear();
    loose_.clear();
    return new_cost < old_cost * (1 - 1e-9);
  }

  const Adjacency& traffic_;
  const Domains& domains_;
  const std::vector<Leaf>& leaves_;
  const std::function<bool()>& stop_;
  Random random_;
  std::vector<int> at_;                   ///< Each rank's domain: a leaf, except during `spread`.
  std::vector<int> before_;               ///< The same, as it was before `spread`.
  std::vector<std::uint8_t> is_cleared_;  ///< A flag for each leaf.
  std::vector<int> cleared_;              ///< The cleared leaves.
  std::vector<int> room_before_;          ///< Prefix sums of the slots of the cleared leaves.
  std::vector<int> seated_;               ///< The number of ranks in each leaf.
  std::vector<int> seats_;                ///< Those ranks, in the leaf's first slots.
  std::vector<int> loose_;                ///< The ranks of the cleared leaves.
  std::vector<int> position_;  ///< Each rank's index in the group that is being split, or -1.
  /// How much farther each domain is from the second half than from the first.
  std::vector<double> detours_;
};

Mapper::Mapper(const qap::Problem& problem, int ranks)
    : cost_([&problem](const qap::Permutation& p) { return qap::cost(problem, p); }),
      domains_(problem.distance) {
  for (int i = 0; i < ranks; ++i) {
    for (int j = 0; j < ranks; ++j) {
      const qap::Cost both = problem.flow(i, j) + problem.flow(j, i);
      if (i != j && both > 0) traffic_.add(j, static_cast<double>(both));
    }
    traffic_.end_vertex();
  }
}

Mapper::Mapper(const qap::SparseInstance& instance)
    : cost_([&instance](const qap::Permutation& p) {
        return to_double(qap::objective(instance, std::span(p).first(instance.facilities())));
      }),
      domains_(instance.distance) {
  const qap::detail::Compressed sums(qap::detail::mirrored(instance.flow));
  for (int i = 0; i < instance.facilities(); ++i) {
    for (std::size_t k = 0; k < sums.columns(i).size(); ++k) {
      if (sums.columns(i)[k] != i) traffic_.add(sums.columns(i)[k], sums.values(i)[k]);
    }
    traffic_.end_vertex();
  }
}

qap::Permutation Mapper::improve(const qap::Permutation& start, std::uint64_t seed,
                                 std::int64_t steps, const std::function<bool()>& stop) const {
  const std::int64_t patience = kPatiencePerLeaf * std::ssize(domains_.leaves());
  const auto may_step = [&] { return steps-- > 0 && !stop(); };
  qap::Permutation best = start;
  Number least = cost_(best);
  Search search(*this, start, seed, stop);
  for (int descent = 0, gained = 0; descent - gained <= kFruitlessDescents && may_step();
       ++descent) {
    search.begin(descent > 0);
    for (std::int64_t idle = 0; idle < patience && may_step();) idle = search.step() ? 0 : idle + 1;
    // The search works with rounded sums of both directions, so the exact cost is computed here.
    qap::Permutation found = search.permutation();
    if (const Number cost = cost_(found); cost < least) {
      least = cost;
      best = std::move(found);
      gained = descent;
    }
  }
  return best;
}

}  // namespace qapx::map
