// Where each phase of tabu search starts: the part in which `tabu` and `memetic` differ.
#pragma once

#include <cstdint>

#include "qapx/core/qap/search/slice.hpp"

namespace qapx::qap {

/// The parts of a walker's genes. Each has n genes, except the ring of tabu pairs, which has 2 n.
struct TabuGenes {
  static constexpr int kParts = 6;

  Gene* first;
  int n;

  [[nodiscard]] QAPX_INLINE Gene* best() const { return first; }
  [[nodiscard]] QAPX_INLINE Gene* current() const { return first + n; }
  [[nodiscard]] QAPX_INLINE Gene* phase_best() const { return first + 2 * n; }
  [[nodiscard]] QAPX_INLINE Gene* home() const { return first + 3 * n; }
  [[nodiscard]] QAPX_INLINE Pack<Gene, 2>* ring() const { return packs<2>(first + 4 * n); }
};

/// The epoch, or span between two restarts of a subpopulation, in which a generation lies. Each
/// epoch is 1.5 times as long as the one before, so the last epoch of any run is a fair share of
/// that run.
struct Epoch {
  std::int64_t age;
  std::int64_t length;

  QAPX_INLINE Epoch(std::int64_t generation, int first_length)
      : age(generation), length(first_length) {
    while (age >= length) {
      age -= length;
      length += length / 2;
    }
  }
};

/// Swaps `count` random pairs.
QAPX_INLINE void kick(Gene* p, int n, int count, Random& random) {
  for (int swap = 0; swap < count; ++swap) {
    const int i = random.below(n);
    exchange(p[i], p[random.other_than(i, n)]);
  }
}

/// Makes `child` from `a` for some facilities and from `b` for the rest. Where the location is
/// taken it tries the other parent's, and then a random free one. What the parents share is kept.
///
/// The facilities from `a` are, with equal chance: a random half; those with the least flow from a
/// random facility; or those nearest to it in `a`. The last two keep a cluster whole (Drezner's
/// cohesive merging, 2003), whichever of the matrices holds the distances.
template <class Team, class Value>
QAPX_INLINE void recombine(Team& team, const Tables<Value>& tables, const Gene* a, const Gene* b,
                           Gene* child, Gene* taken, Random& random) {
  constexpr Gene kHole = 0xffff;
  const int n = tables.n;
  const int kind = random.below(3);
  const int pivot = random.below(n);
  const int edge = random.other_than(pivot, n);
  const std::uint64_t coins = random.bits();
  const auto from_a = [&](int i) {
    const Value* const row = kind == 1 ? tables.flow(0, pivot) : tables.distance(0, a[pivot]);
    const Value own = kind == 0 ? 0 : row[kind == 1 ? i : a[i]];
    const Value limit = kind == 0 ? 0 : row[kind == 1 ? edge : a[edge]];
    return own == limit ? (mix(coins + i) & 1) != 0 : own < limit;
  };
  // One parent's locations are distinct, so threads in one pass never claim the same.
  const auto claim = [&](const Gene* parent, auto wanted) {
    team.barrier();
    team.each(n, [&](int i) {
      if (child[i] != kHole || taken[parent[i]] != 0 || !wanted(i)) return;
      child[i] = parent[i];
      taken[parent[i]] = 1;
    });
  };
  team.each(n, [&](int i) {
    child[i] = kHole;
    taken[i] = 0;
  });
  claim(a, from_a);
  claim(b, [](int) { return true; });
  claim(a, [](int) { return true; });
  team.once([&] {
    int free = 0;  // The list of free locations overwrites the marks that have been read.
    for (int location = 0; location < n; ++location) {
      if (taken[location] == 0) taken[free++] = location;
    }
    for (int i = 0; free > 0; ++i) {
      if (child[i] != kHole) continue;
      const int pick = random.below(free);
      child[i] = taken[pick];
      taken[pick] = taken[--free];
    }
  });
}

}  // namespace qapx::qap
