// How far a search's layout breaks the constraints, and what that costs it. A penalty's weight
// rises while its constraints are broken and falls while they hold: the strategic oscillation of
// Gendreau, Hertz and Laporte (1994).
#pragma once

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
  int* tabu_until;     ///< A cell is tabu while the phase has more steps left than this.
  double* blame;       ///< For each facility, the most that moving it can lower the penalty.
  std::int64_t* room;  ///< Negative where a location is overloaded.
  int* at;
  int* home;
  int* differences;  ///< For each reference layout, how many facilities differ from it.
  int* near;         ///< The references whose limits one move can reach.
};

/// Tracks the violations and their weights. All threads may call the const members at once, but
/// only one thread at a time the others.
class Penalties : protected TabuMemory {
 protected:
  QAPX_INLINE Penalties(const ConstrainedTables& tables, ConstrainedWalker& me,
                        const TabuMemory& memory)
      : TabuMemory(memory), t_(tables), me_(me) {}

  /// The weight at which one typical breach of that kind costs as much as a typical move.
  [[nodiscard]] QAPX_INLINE double par(int kind) const {
    return t_.typical_change / (kind == Violation::overload      ? t_.typical_size
                                : kind == Violation::separations ? ConstrainedTables::kBrokenTether
                                                                 : 1);
  }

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

  [[nodiscard]] QAPX_INLINE int ban_change(const Move& move) const {
    const auto [i, j, from, to] = move;
    const int own = t_.banned[t_.cell(i, to)] - t_.banned[t_.cell(i, from)];
    return j == kNobody ? own : own + t_.banned[t_.cell(j, from)] - t_.banned[t_.cell(j, to)];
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

  /// Keeps only the layout and the room up to date.
  QAPX_INLINE void relocate(const Move& move) {
    room[move.to] -= carried(move);
    room[move.from] += carried(move);
    at[move.facility] = move.to;
    if (move.partner != kNobody) at[move.partner] = move.from;
  }

  /// Makes the move, updates the violations and adapts the weights.
  QAPX_INLINE void apply(const Move& move) {
    const Violation change = violation_change(move);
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

  const ConstrainedTables t_;
  ConstrainedWalker& me_;

 private:
  // A weight changes by these factors in a step, and stays within these multiples of `par`.
  static constexpr double kRise = 1.2;
  static constexpr double kFall = 1.3;
  static constexpr double kMostKept = 8;  ///< The upper limit while the constraints hold.
  static constexpr double kLeastWeight = 1e-2;
  static constexpr double kMostWeight = 1e9;

  QAPX_INLINE static std::int64_t overload(std::int64_t left) { return left < 0 ? -left : 0; }

  [[nodiscard]] QAPX_INLINE std::int64_t carried(const Move& move) const {
    return t_.sizes[move.facility] - (move.partner == kNobody ? 0 : t_.sizes[move.partner]);
  }

  [[nodiscard]] QAPX_INLINE int difference_change(const Move& move, int index) const {
    const auto [i, j, from, to] = move;
    const int* const reference = t_.reference(index);
    const int own = int{reference[i] == from} - int{reference[i] == to};
    return j == kNobody ? own : own + int{reference[j] == to} - int{reference[j] == from};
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
};

}  // namespace qapx::qap::detail
