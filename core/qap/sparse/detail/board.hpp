// What the searches of one rank share: the best answer, and how each member of the portfolio does.
#pragma once

#include <array>
#include <cmath>
#include <mutex>
#include <string_view>
#include <tuple>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// The portfolio's algorithms, in the order in which a search first tries them.
enum class Member {
  embedding,
  growth,
  spectral,
  softassign,
  bisection,
  clusters,
  reannealing,
  tabu,
  annealing
};

inline constexpr std::array<std::string_view, 9> kMemberNames{
    "embedding", "growth",      "spectral", "softassign", "bisection",
    "clusters",  "reannealing", "tabu",     "annealing"};

struct MemberScore {
  std::int64_t trials = 0;
  double seconds = 0;
  double cost = HUGE_VAL;  ///< The best that it found on its own.

  void add(const MemberScore& more) {
    *this = {trials + more.trials, seconds + more.seconds, std::min(cost, more.cost)};
  }
};

using MemberScores = std::array<MemberScore, kMemberNames.size()>;

struct Standing {
  double cost = HUGE_VAL;
  double hit_at = HUGE_VAL;  ///< The work after which its search reached the target.
  std::int64_t search = 0;

  /// The order that picks the winner, which depends on no timing.
  [[nodiscard]] bool beats(const Standing& other) const {
    return std::tie(hit_at, cost, search) < std::tie(other.hit_at, other.cost, other.search);
  }
};

/// The least cost that any search has found by its own work, and how many have.
struct Leaders {
  double cost = HUGE_VAL;
  std::int64_t count = 0;

  void add(const Leaders& more) {
    if (more.cost <= cost) *this = {more.cost, more.count + (more.cost == cost ? count : 0)};
  }
};

/// The shared record of a rank's searches. It is thread-safe.
class Board {
 public:
  struct Summary {
    Standing best;
    MemberScores scores{};
    std::int64_t evaluations = 0;
    Leaders leaders{};
  };

  [[nodiscard]] Summary summary() const {
    const std::scoped_lock lock(mutex_);
    return summary_;
  }

  /// Copies the best answer if it beats `own`.
  void update(Standing& own, Permutation& permutation) const {
    const std::scoped_lock lock(mutex_);
    if (!summary_.best.beats(own)) return;
    own = summary_.best;
    permutation = permutation_;
  }

  /// Records that a search has ended, with the least cost that it found itself.
  void sign_off(double cost) {
    const std::scoped_lock lock(mutex_);
    summary_.leaders.add({cost, 1});
  }

  void offer(const Standing& standing, const Permutation& permutation) {
    const std::scoped_lock lock(mutex_);
    if (!standing.beats(summary_.best)) return;
    summary_.best = standing;
    permutation_ = permutation;
  }

  void add(Member member, const MemberScore& score, std::int64_t evaluations = 0) {
    const std::scoped_lock lock(mutex_);
    summary_.scores[static_cast<int>(member)].add(score);
    summary_.evaluations += evaluations;
  }

 private:
  mutable std::mutex mutex_;
  Summary summary_;
  Permutation permutation_;
};

}  // namespace qapx::qap::detail
