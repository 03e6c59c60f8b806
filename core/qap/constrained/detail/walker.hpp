// What a constrained search is asked to do, and its state beside its arrays.
#pragma once

#include <cmath>
#include <cstdint>

#include "qapx/core/portable/macros.hpp"

namespace qapx::qap::detail {

/// By how much each kind of constraint is broken.
struct Violation {
  enum Kind { bans, overload, separations, references, kKinds };

  std::int64_t of[kKinds];

  [[nodiscard]] QAPX_INLINE std::int64_t total() const { return of[0] + of[1] + of[2] + of[3]; }
};

/// The state of one search. All zeros means that it has not begun.
struct ConstrainedWalker {
  std::int64_t iterations;
  std::int64_t restarts;
  std::int64_t best_iteration;
  double best_cost;
  std::int64_t best_violation;  ///< Until it is 0, the best layout is the one that breaks least.
  double home_cost;             ///< The best cost since the last restart.
  double cost;
  Violation violation;
  double weights[Violation::kKinds];
  int phases;
  int idle_phases;
  int steps_left;  ///< The steps left in this phase. The tabu table uses the same countdown.
  int built;       ///< Facilities that `gains` includes.
  int tenure;
  int near_count;
  bool is_new_home;
  bool is_new_best;
};

struct TabuPlan {
  std::uint64_t seed = 0;
  const int* start = nullptr;  ///< A layout for every second search to begin with, or null.
  double target = -HUGE_VAL;
  std::int64_t horizon = 0;  ///< The iteration at which searches stop.
  int phase = 0;
  int tenure_min = 0;
  int tenure_max = 0;
  int kick_min = 0;
  int kick_max = 0;
  int patience = 0;

  [[nodiscard]] QAPX_INLINE bool is_hit(const ConstrainedWalker& me) const {
    return me.iterations > 0 && me.best_violation == 0 && me.best_cost <= target;
  }
  [[nodiscard]] QAPX_INLINE bool is_over(const ConstrainedWalker& me) const {
    return me.iterations >= horizon || is_hit(me);
  }
};

}  // namespace qapx::qap::detail
