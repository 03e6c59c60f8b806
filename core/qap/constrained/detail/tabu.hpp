// Iterated tabu search under constraints, by one team. A step makes the best of all shifts and
// swaps. It may break constraints at a penalty, whose weight rises while they are broken and falls
// while they hold: the strategic oscillation of Gendreau, Hertz and Laporte (1994).
//
// The table `gains` holds what each facility would cost at each location, with the others in place.
// So a move's change takes O(1), and a step O(mn).
#pragma once

#include <cmath>
#include <cstring>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/constrained/detail/tables.hpp"
#include "qapx/core/qap/constrained/detail/walker.hpp"

namespace qapx::qap::detail {

/// One search's arrays.
struct TabuMemory {
  QAPX_INLINE TabuMemory(Arena& arena, const ConstrainedShape& shape, int references)
      : gains(arena.take<double>(std::size_t(shape.m) * shape.n)),
        tabu_until(arena.take<int>(std::size_t(shape.m) * shape.n)),
        blame(arena.take<double>(shape.m)),
        room(arena.take<std::int64_t>(shape.n)),
        at(arena.take<int>(shape.m)),
        home(arena.take<int>(shape.m)),
        differences(arena.take<int>(references)),
        near(arena.take<int>(references)) {}

  double* gains;
  int* tabu_until;
  double* blame;
  std::int64_t* room;  ///< Negative where a location is overloaded.
  int* at;
  int* home;
  int* differences;  ///< From each reference.
  int* near;         ///< The references whose limits one move can reach.
};

template <class Team>
class ConstrainedTabu : TabuMemory {
 public:
  QAPX_INLINE ConstrainedTabu(Team& team, const ConstrainedTables& tables, const TabuPlan& plan,
                              std::int64_t search, ConstrainedWalker& me, const TabuMemory& memory,
                              int* best)
      : TabuMemory(memory),
        team_(team),
        t_(tables),
        plan_(plan),
        search_(search),
        me_(me),
        best_(best) {}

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
  // A weight changes by these factors in a step, and stays within these multiples of its par.
  static constexpr double kRise = 1.2;
  static constexpr double kFall = 1.3;
  static constexpr double kMostKept = 8;  ///< While its constraints hold.
  static constexpr double kLeastWeight = 1e-2;
  static constexpr double kMostWeight = 1e9;

  /// A row goes to a warp, and its columns to the lanes. A cell always goes to the same thread.
  [[nodiscard]] QAPX_INLINE int first_row() const { return team_.rank() / kWarpSize; }
  [[nodiscard]] QAPX_INLINE int row_step() const { return team_.size() / kWarpSize; }
  [[nodiscard]] QAPX_INLINE int lane() const { return team_.rank() % kWarpSize; }

  /// The weight at which one typical breach of that kind costs as much as a typical move.
  [[nodiscard]] QAPX_INLINE double par(int kind) const {
    return t_.typical_change / (kind == Violation::overload      ? t_.typical_size
                                : kind == Violation::separations ? ConstrainedTables::kBrokenTether
                                                                 : 1);
  }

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

  /// One with room for the facility, and allowed to it, if that can be had.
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

  /// Random moves that keep the bans.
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

  QAPX_INLINE void count_violations() {
    Violation& violation = me_.violation = {};
    for (int i = 0; i < t_.m; ++i) {
      violation.of[Violation::bans] += t_.banned[t_.cell(i, at[i])];
      violation.of[Violation::separations] += t_.breaches(at, i, at[i]);
    }
    violation.of[Violation::separations] /= 2;
    for (int l = 0; l < t_.n; ++l) violation.of[Violation::overload] += overload(room[l]);
    for (int r = 0; r < t_.reference_count; ++r)
      violation.of[Violation::references] += t_.differences[r].excess(differences[r]);
    list_near_references();
  }

  QAPX_INLINE void list_near_references() {
    me_.near_count = 0;
    for (int r = 0; r < t_.reference_count; ++r) {
      const Differences allowed = t_.differences[r];
      if (allowed.excess(greatest(0, differences[r] - 2)) > 0 ||
          allowed.excess(least(t_.m, differences[r] + 2)) > 0)
        near[me_.near_count++] = r;
    }
  }

  /// Adds one facility to `gains`. All of them at once would take too long between stops.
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
    double penalty = 0;      ///< Of the layout as it is.
    double to_new_home = 0;  ///< A change below this reaches one.
  };

  /// The most that the penalty can fall by moving this facility.
  [[nodiscard]] QAPX_INLINE double blame_of(int i) const {
    int references = 0;
    for (int k = 0; k < me_.near_count; ++k) {
      const int r = near[k];
      const bool differs = at[i] != t_.reference(r)[i];
      references += differs ? differences[r] > t_.differences[r].most
                            : differences[r] < t_.differences[r].least;
    }
    return penalty_of({{t_.banned[t_.cell(i, at[i])], least(t_.sizes[i], overload(room[at[i]])),
                        t_.breaches(at, i, at[i]), references}});
  }

  [[nodiscard]] QAPX_INLINE double penalty_of(const Violation& violation) const {
    double penalty = 0;
    for (int kind = 0; kind < Violation::kKinds; ++kind)
      penalty += me_.weights[kind] * static_cast<double>(violation.of[kind]);
    return penalty;
  }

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

  /// Most moves are too dear whatever they mend, and their constraints go unread.
  QAPX_INLINE void consider(const Move& move, double relief, Choice& choice) const {
    const double change = cost_change(move);
    const bool may_aspire = (change < choice.to_new_home) & (relief >= choice.penalty);
    if (may_aspire | (change - relief <= choice.score)) rate(move, change, may_aspire, choice);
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
    std::uint64_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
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

  QAPX_INLINE static std::int64_t overload(std::int64_t left) { return left < 0 ? -left : 0; }

  [[nodiscard]] QAPX_INLINE std::int64_t carried(const Move& move) const {
    return t_.sizes[move.facility] - (move.partner == kNobody ? 0 : t_.sizes[move.partner]);
  }

  [[nodiscard]] QAPX_INLINE int ban_change(const Move& move) const {
    const auto [i, j, from, to] = move;
    const int own = t_.banned[t_.cell(i, to)] - t_.banned[t_.cell(i, from)];
    return j == kNobody ? own : own + t_.banned[t_.cell(j, from)] - t_.banned[t_.cell(j, to)];
  }

  [[nodiscard]] QAPX_INLINE int difference_change(const Move& move, int index) const {
    const auto [i, j, from, to] = move;
    const int* const reference = t_.reference(index);
    const int own = int{reference[i] == from} - int{reference[i] == to};
    return j == kNobody ? own : own + int{reference[j] == to} - int{reference[j] == from};
  }

  [[nodiscard]] QAPX_INLINE Violation violation_change(const Move& move) const {
    const auto [i, j, from, to] = move;
    const std::int64_t size = carried(move);
    Violation change{{ban_change(move),
                      overload(room[to] - size) - overload(room[to]) + overload(room[from] + size) -
                          overload(room[from]),
                      t_.breaches(at, i, to, j) - t_.breaches(at, i, from, j), 0}};
    if (j != kNobody)
      change.of[Violation::separations] += t_.breaches(at, j, from, i) - t_.breaches(at, j, to, i);
    for (int k = 0; k < me_.near_count; ++k) {
      const int r = near[k];
      change.of[Violation::references] +=
          t_.differences[r].excess(differences[r] + difference_change(move, r)) -
          t_.differences[r].excess(differences[r]);
    }
    return change;
  }

  QAPX_INLINE void relocate(const Move& move) {
    room[move.to] -= carried(move);
    room[move.from] += carried(move);
    at[move.facility] = move.to;
    if (move.partner != kNobody) at[move.partner] = move.from;
  }

  QAPX_INLINE void commit(const Move& move) {
    const Violation change = violation_change(move);
    me_.cost += cost_change(move);
    relocate(move);
    for (int r = 0; r < t_.reference_count; ++r) differences[r] += difference_change(move, r);
    list_near_references();
    for (int kind = 0; kind < Violation::kKinds; ++kind) {
      me_.violation.of[kind] += change.of[kind];
      double& weight = me_.weights[kind];
      weight = me_.violation.of[kind] > 0 ? least(weight * kRise, kMostWeight * par(kind))
                                          : greatest(least(weight, kMostKept * par(kind)) / kFall,
                                                     kLeastWeight * par(kind));
    }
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

  /// A move from nowhere adds its facility.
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
  const ConstrainedTables t_;
  const TabuPlan& plan_;
  std::int64_t search_;
  ConstrainedWalker& me_;
  int* best_;
};

}  // namespace qapx::qap::detail
