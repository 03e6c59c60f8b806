// Completing a permutation, and mixing two.
#include <algorithm>
#include <numeric>

#include <boost/pending/disjoint_sets.hpp>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"

namespace qapx::qap::detail {
namespace {

class Completion {
 public:
  Completion(const SparseProblem& problem, Partial partial, Random& random)
      : problem_(problem), p_(std::move(partial)), holders_(problem.size(), kNobody) {
    const int n = problem.size();
    p_.resize(std::min<std::size_t>(p_.size(), problem.facilities()));
    p_.resize(n, kNobody);
    for (int i = 0; i < n; ++i) {
      const bool kept = p_[i] != kNobody && holders_[p_[i]] == kNobody && problem.allows(i, p_[i]);
      if (kept) holders_[p_[i]] = i;
      if (!kept) p_[i] = kNobody;
    }
    std::vector<int> shuffled(n);
    random.permute(shuffled, n);
    vacant_.resize(std::max(1, problem.class_members.size()));
    for (const int l : shuffled) {
      if (holders_[l] == kNobody) vacant_[class_at(l)].push_back(l);
    }
  }

  Permutation finish() && {
    int i = 0;
    for (; i < problem_.facilities(); ++i) {
      if (p_[i] == kNobody) place(i);
    }
    for (const std::vector<int>& spare : vacant_) {
      for (const int l : spare) p_[i++] = l;
    }
    return std::move(p_);
  }

 private:
  [[nodiscard]] int class_at(int location) const {
    return problem_.location_classes.empty() ? 0 : problem_.location_classes[location];
  }

  bool take_vacant(int facility, std::vector<int>& vacant) {
    const auto found = std::find_if(vacant.rbegin(), vacant.rend(),
                                    [&](int l) { return problem_.allows(facility, l); });
    if (found == vacant.rend()) return false;
    holders_[p_[facility] = *found] = facility;
    *found = vacant.back();
    vacant.pop_back();
    return true;
  }

  /// If bans are in the way, a shortest chain of facilities moves up to make room.
  void place(int facility) {
    const int own = problem_.facility_classes.empty() ? 0 : problem_.facility_classes[facility];
    if (take_vacant(facility, vacant_[own])) return;
    std::vector<int> unseen;
    for (int l = 0; l < problem_.size(); ++l) {
      if (holders_[l] != kNobody && class_at(l) == own) unseen.push_back(l);
    }
    // Each entry is a facility, and the index of the entry that would take its location.
    std::vector<std::pair<int, int>> chain{{facility, 0}};
    for (int next = 0; next < std::ssize(chain); ++next) {
      const int mover = chain[next].first;
      if (int left = p_[mover]; take_vacant(mover, vacant_[own])) {
        for (int link = next; link > 0; link = chain[link].second) {
          const int follower = chain[chain[link].second].first;
          holders_[left] = follower;
          std::swap(left, p_[follower]);
        }
        return;
      }
      std::erase_if(unseen, [&](int l) {
        const bool reached = problem_.allows(mover, l);
        if (reached) chain.emplace_back(holders_[l], next);
        return reached;
      });
    }
    throw InputError(
        "no solution: facility {} and {} more have only {} locations that their pins, bans and "
        "groups allow",
        problem_.instance.facility_name(facility), chain.size() - 1, chain.size() - 1);
  }

  const SparseProblem& problem_;
  Permutation p_;
  std::vector<int> holders_;
  std::vector<std::vector<int>> vacant_;  ///< The vacant locations of each class.
};

/// What a facility costs, with half of each flow that it shares with another that may move.
double share_of_cost(const SparseProblem& problem, const Permutation& p, int i,
                     const auto& may_move) {
  const Rows& flows = problem.flows;
  double sum = 0;
  for (const auto arc : flows.arcs(i)) {
    const int j = flows.to[arc];
    double term = 1.0 * flows.out[arc] * problem.distance(p[i], p[j]);
    if (!flows.in.empty()) term += 1.0 * flows.in[arc] * problem.distance(p[j], p[i]);
    sum += may_move(j) ? term / 2 : term;
  }
  return problem.factor * sum + problem.host.own_cost(i, p[i]);
}

}  // namespace

Permutation complete(const SparseProblem& problem, Partial partial, Random& random) {
  return Completion(problem, std::move(partial), random).finish();
}

Permutation recombine(const SparseProblem& problem, Permutation one, const Permutation& other) {
  const int n = problem.size();
  const auto differs = [&](int i) { return one[i] != other[i]; };
  const Permutation holders = inverse(one);
  boost::disjoint_sets_with_storage<> pieces(n);
  for (int i = 0; i < n; ++i) {
    if (!differs(i)) continue;
    pieces.union_set(i, holders[other[i]]);
    for (const int j : problem.flows[i]) {
      if (differs(j)) pieces.union_set(i, j);
    }
  }
  std::vector<double> gains(n);
  for (int i = 0; i < n; ++i) {
    if (!differs(i)) continue;
    gains[pieces.find_set(i)] +=
        share_of_cost(problem, one, i, differs) - share_of_cost(problem, other, i, differs);
  }
  for (int i = 0; i < n; ++i) {
    if (gains[pieces.find_set(i)] >= 0) one[i] = other[i];
  }
  return one;
}

}  // namespace qapx::qap::detail
