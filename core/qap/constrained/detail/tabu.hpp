// Iterated tabu search under constraints, by one team. A step makes the best of all shifts and
// swaps. It may break constraints at a penalty. A phase starts from a kick of the best layout since
// the last restart, which is called home.
//
// The table `gains` holds what each facility would cost at each location, with the others in place.
// So a move's change takes O(1), and a step O(mn).
#pragma once

#include <cmath>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/constrained/detail/penalties.hpp"

namespace qapx::qap::detail {

template <class Team>
class ConstrainedTabu : Penalties {
 public:
  QAPX_INLINE ConstrainedTabu(Team& team, const ConstrainedTables& tables, const TabuPlan& plan,
                              std::int64_t search, ConstrainedWalker& me, const TabuMemory& memory,
                              int* best)
      : Penalties(tables, me, memory), team_(team), plan_(plan), search_(search), best_(best) {}

  /// Takes O(mn) time, and ends with a barrier.
  QAPX_INLINE void step() {
    if (me_.steps_left == 0) {
      begin_phase();
    } else if (me_.built < t_.m) {
      build();
    } else {
      move();
    }
    team_.barrier();
  }

 private:
  static constexpr std::uint64_t kNoMove = ~std::uint64_t{0};

  /// A row goes to a warp, and its columns to the lanes. A cell always goes to the same thread.
  [[nodiscard]] QAPX_INLINE int first_row() const { return team_.rank() / kWarpSize; }
  [[nodiscard]] QAPX_INLINE int row_step() const { return team_.size() / kWarpSize; }
  [[nodiscard]] QAPX_INLINE int lane() const { return team_.rank() % kWarpSize; }

  QAPX_INLINE void begin_phase() {
    team_.once([&] { choose_start(); });
    for (int i = first_row(); i < t_.m; i += row_step()) {
      for (int cell = t_.cell(i, lane()); cell < t_.cell(i + 1, 0); cell += kWarpSize) {
        gains[cell] = t_.linear[cell];
        tabu_until[cell] = INT32_MAX;
      }
    }
    team_.each(t_.reference_count, [&](int r) {
      differences[r] = 0;
      for (int i = 0; i < t_.m; ++i) differences[r] += at[i] != t_.reference(r)[i] ? 1 : 0;
    });
    team_.once([&] { count_violations(); });
  }

  QAPX_INLINE void choose_start() {
    Random random(subkey(subkey(plan_.seed, search_), me_.phases));
    const bool is_first = me_.phases++ == 0;
    if (is_first) {
      me_.best_violation = INT64_MAX;
      me_.best_cost = HUGE_VAL;
      for (int kind = 0; kind < Violation::kKinds; ++kind) me_.weights[kind] = par(kind);
    }
    const int* source = home;
    if (is_first || ++me_.idle_phases > plan_.patience || me_.home_cost == HUGE_VAL) {
      me_.restarts += is_first ? 0 : 1;
      me_.idle_phases = 0;
      me_.home_cost = HUGE_VAL;
      // A limit on moves keeps layouts near the origin, and alternatives often lie near each other.
      const bool near_reference =
          t_.limits_moves || (t_.reference_count > 0 && random.below(2) == 0);
      source = near_reference ? t_.reference(random.below(t_.reference_count)) : nullptr;
    }
    const bool warm = is_first && plan_.start != nullptr && search_ % 2 == 0;
    if (warm) source = plan_.start;
    for (int l = 0; l < t_.n; ++l) room[l] = t_.capacities[l];
    for (int i = 0; i < t_.m; ++i) {
      at[i] = source != nullptr ? source[i] : random_location(i, random);
      room[at[i]] -= t_.sizes[i];
    }
    if (!warm) kick(random);
    me_.tenure = random.between(plan_.tenure_min, plan_.tenure_max);
    me_.steps_left = plan_.phase;
    me_.built = 0;
    me_.cost = 0;
  }

  /// Draws a location, if possible one that has room for the facility and is not banned to it.
  QAPX_INLINE int random_location(int facility, Random& random) const {
    int chosen = 0;
    std::uint64_t highest = 0;
    for (int l = 0; l < t_.n; ++l) {
      const std::uint64_t merit =
          (room[l] >= t_.sizes[facility] ? 2 : 0) + 1 - t_.banned[t_.cell(facility, l)];
      const std::uint64_t draw = merit << 62 | random.bits() >> 2;
      if (draw >= highest) chosen = l;
      highest = greatest(highest, draw);
    }
    return chosen;
  }

  /// Perturbs the layout by random moves that break no further ban.
  QAPX_INLINE void kick(Random& random) {
    constexpr int kTries = 8;
    int moves = random.between(plan_.kick_min, plan_.kick_max);
    if (t_.limits_moves) moves = least(moves, random.between(1, t_.differences[0].most / 2 + 1));
    for (int tries = kTries * moves; moves > 0 && tries > 0; --tries) {
      const int i = random.below(t_.m);
      const int to = random.below(t_.n);
      const int j = room[to] >= t_.sizes[i] ? kNobody : random.below(t_.m);
      const Move move{i, j, at[i], j == kNobody ? to : at[j]};
      if (move.to == move.from || ban_change(move) > 0) continue;
      relocate(move);
      --moves;
    }
  }

  /// Adds one facility to `gains`. Adding all in one step would delay a request to stop too long.
  QAPX_INLINE void build() {
    const int j = me_.built;
    const Move arrival{j, kNobody, kNobody, at[j]};
    team_.once([&] {
      me_.cost += gains[t_.cell(j, at[j])];
      me_.is_new_home = me_.is_new_best = false;
      if (++me_.built == t_.m) take_stock();
    });
    update_gains(arrival);
    keep_records();
  }

  QAPX_INLINE void move() {
    const Choice own = scan();
    const std::uint64_t rank = team_.min(own.rank);
    const std::uint64_t code = team_.min(own.rank == rank ? own.code : kNoMove);
    if (code == kNoMove) return team_.once([&] { me_.steps_left = 0; });
    const auto i = static_cast<int>(code / (t_.n + t_.m));
    const auto column = static_cast<int>(code % (t_.n + t_.m));
    const int j = column < t_.n ? kNobody : column - t_.n;
    const Move chosen{i, j, at[i], j == kNobody ? column : at[j]};
    team_.once([&] { commit(chosen); });
    update_gains(chosen);
    keep_records();
  }

  /// The best move that a thread has seen. Moves that reach a new home rank before all others.
  struct Choice {
    std::uint64_t rank = kNoMove;
    std::uint64_t code = kNoMove;
    double score = HUGE_VAL;
    double penalty = 0;      ///< The penalty of the current layout.
    double to_new_home = 0;  ///< A change of cost below this gives a new home.
  };

  QAPX_INLINE Choice scan() const {
    constexpr double kRounding = 1 + 1e-9;
    const bool is_feasible = me_.violation.total() == 0;
    team_.each(t_.m, [&](int i) { blame[i] = is_feasible ? 0 : kRounding * blame_of(i); });
    team_.barrier();
    const bool shifts = t_.has_room || me_.violation.of[Violation::overload] > 0;
    Choice choice{.penalty = penalty_of(me_.violation),
                  .to_new_home = me_.home_cost - t_.margin - me_.cost};
    for (int i = first_row(); i < t_.m; i += row_step()) {
      const int from = at[i];
      for (int to = lane(); to < (shifts ? t_.n : 0); to += kWarpSize) {
        if (to != from && (room[to] > 0 || !t_.unit_sizes))
          consider({i, kNobody, from, to}, blame[i], choice);
      }
      for (int j = lane(); j < i; j += kWarpSize) {
        if (at[j] != from) consider({i, j, from, at[j]}, blame[i] + blame[j], choice);
      }
    }
    return choice;
  }

  /// `relief` is the most that the move can lower the penalty. Most moves lose even with all of it,
  /// so their constraints need not be evaluated.
  QAPX_INLINE void consider(const Move& move, double relief, Choice& choice) const {
    const double change = cost_change(move);
    const bool may_aspire = relief >= choice.penalty && change < choice.to_new_home;
    if (change - relief <= choice.score || may_aspire) rate(move, change, may_aspire, choice);
  }

  QAPX_INLINE void rate(const Move& move, double change, bool may_aspire, Choice& choice) const {
    const bool is_tabu =
        tabu_until[t_.cell(move.facility, move.to)] < me_.steps_left &&
        (move.partner == kNobody || tabu_until[t_.cell(move.partner, move.from)] < me_.steps_left);
    if (is_tabu && !may_aspire) return;
    const Violation more = violation_change(move);
    const bool aspires = may_aspire && me_.violation.total() + more.total() == 0;
    const double score = change + penalty_of(more);
    // A move that changes nothing, such as a swap of twins, would be made for ever.
    if (!aspires && (is_tabu || (change == 0 && score == 0))) return;
    const std::uint64_t bits = bits_of(score);
    constexpr std::uint64_t kTop = std::uint64_t{1} << 63;
    const std::uint64_t rank =
        ((bits & kTop) != 0 ? ~bits : bits | kTop) >> 1 | (aspires ? 0 : kTop);
    if (rank >= choice.rank) return;
    choice.rank = rank;
    choice.code = std::uint64_t(move.facility) * (t_.n + t_.m) +
                  (move.partner == kNobody ? move.to : t_.n + move.partner);
    choice.score = score;
  }

  [[nodiscard]] QAPX_INLINE double cost_change(const Move& move) const {
    const auto [i, j, from, to] = move;
    const double own = gains[t_.cell(i, to)] - gains[t_.cell(i, from)];
    if (j == kNobody) return own;
    return own + (gains[t_.cell(j, from)] - gains[t_.cell(j, to)]) + t_.swap_correction(move);
  }

  QAPX_INLINE void commit(const Move& move) {
    me_.cost += cost_change(move);
    apply(move);
    --me_.steps_left;
    tabu_until[t_.cell(move.facility, move.from)] = me_.steps_left - me_.tenure;
    if (move.partner != kNobody)
      tabu_until[t_.cell(move.partner, move.to)] = me_.steps_left - me_.tenure;
    take_stock();
  }

  /// Counts the layout as an iteration, and notes whether it is a record.
  QAPX_INLINE void take_stock() {
    const std::int64_t violation = me_.violation.total();
    ++me_.iterations;
    me_.is_new_home = violation == 0 && me_.cost < me_.home_cost - t_.margin;
    me_.is_new_best =
        violation < me_.best_violation || (violation == 0 && me_.cost < me_.best_cost - t_.margin);
    if (me_.is_new_home) {
      me_.home_cost = me_.cost;
      me_.idle_phases = 0;
    }
    if (!me_.is_new_best) return;
    me_.best_cost = me_.cost;
    me_.best_violation = violation;
    me_.best_iteration = me_.iterations;
  }

  QAPX_INLINE void keep_records() {
    if (me_.is_new_home) team_.copy(home, at, t_.m);
    if (me_.is_new_best) team_.copy(best_, at, t_.m);
  }

  /// Updates `gains` after a move. If `move.from` is kNobody, the facility is added to the table.
  QAPX_INLINE void update_gains(const Move& move) {
    const double left = move.from == kNobody ? 0 : 1;
    for (int term = 0; term < t_.terms; ++term) {
      const double* const to = t_.distance_row(term, move.to);
      const double* const from = t_.distance_row(term, greatest(move.from, 0));
      for (int i = first_row(); i < t_.m; i += row_step()) {
        const double flow = t_.flow_row(term, move.facility)[i] -
                            (move.partner == kNobody ? 0 : t_.flow_row(term, move.partner)[i]);
        if (flow == 0) continue;
        double* __restrict__ const row = gains + t_.cell(i, 0);
        for (int l = lane(); l < t_.n; l += kWarpSize) row[l] += flow * (to[l] - left * from[l]);
      }
    }
  }

  Team& team_;
  const TabuPlan& plan_;
  std::int64_t search_;
  int* best_;
};

}  // namespace qapx::qap::detail
