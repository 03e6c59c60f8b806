// The genetic algorithm of Tsutsui and Fujimoto (2010): one subpopulation a team, one individual a
// thread. Each individual crosses with a random partner by PMX, the child may get one swap, and it
// replaces its parent if it is better. A converged subpopulation starts afresh.
// One generation, a fresh one included, is one iteration.
#pragma once

#include "qapx/core/qap/kernels/run_slice.hpp"
#include "qapx/core/qap/search/params.hpp"
#include "qapx/core/qap/search/strings.hpp"

namespace qapx::qap {

/// If `AllScratch`, the strings and a copy of the distances lie in scratch memory.
template <class Value, class Allele, bool AllScratch>
struct GaKernel {
  Slice slice;
  Params params;
  Tables<Value> tables;
  Workspace workspace;
  Cost* kept_costs;  ///< Of all individuals, between launches.

  struct Parts {
    QAPX_INLINE Parts(const Tables<Value>& tables, int population, Arena& arena)
        : me(arena.take<LiveWalker>(1)),
          costs(arena.take<Cost>(population)),
          replaced(arena.take<bool>(population)),
          parents(tables.n, population, arena),
          children(tables.n, population, arena),
          places(tables.n, population, arena),
          // An odd pitch spreads a column over the banks.
          pitch(AllScratch ? tables.n | 1 : tables.pitch),
          copy(arena.take<Value>(AllScratch ? tables.terms * tables.n * pitch : 0)) {}

    LiveWalker* me;
    Cost* costs;
    bool* replaced;
    Strings<Allele> parents;
    Strings<Allele> children;
    Strings<Allele> places;
    int pitch;
    Value* copy;
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    const int n = tables.n;
    const int size = params.population;
    const int walker = slice.first + index;
    Gene* const stored = slice.genes_of(walker) + n;  // [gene][individual]
    Cost* const costs = kept_costs + std::int64_t{walker} * size;
    Arena arena = workspace.template open<AllScratch>(index, scratch);
    const Parts parts(tables, size, arena);

    if constexpr (AllScratch) copy_distances(team, parts);
    const bool started = slice.walkers[walker].iterations > 0;
    const bool has_costs = slice.walkers[walker].built != 0;
    team.barrier();
    team.each(size, [&](int x) {
      const auto string = parts.parents[x];
      for (int g = 0; g < round_up(n, 4); ++g)
        string[g] = started && g < n ? stored[g * size + x] : 0;
      parts.costs[x] = has_costs ? costs[x] : started ? evaluate(parts, string) : kNoCost;
    });
    run_slice(team, slice, walker, *parts.me, [&](int) { return generation(team, walker, parts); });
    team.each(size, [&](int x) {
      for (int g = 0; g < n; ++g) stored[g * size + x] = parts.parents[x][g];
      costs[x] = parts.costs[x];
    });
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void copy_distances(Team& team, const Parts& parts) const {
    for (int row = 0; row < tables.terms * tables.n; ++row) {
      team.copy(parts.copy + row * parts.pitch, tables.distance(row / tables.n, row % tables.n),
                tables.n);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int generation(Team& team, int walker, const Parts& parts) const {
    LiveWalker& me = *parts.me;
    const int size = params.population;
    const bool fresh = me.iterations == 0 || me.restart_due() != 0;
    const std::uint64_t key = slice.key(walker, me.iterations);

    Cost lowest = kNoCost;
    team.each(size, [&](int x) {
      Random random(subkey(key, x));
      const auto child = parts.children[x];
      child.assign(parts.parents[x], tables.n);
      if (!fresh) {
        vary(parts, x, key, random);
      } else if (x == 0 && me.iterations == 0 && slice.starts_warm(walker)) {
        for (int g = 0; g < tables.n; ++g) child[g] = slice.start[g];
      } else {
        random.permute(child, tables.n);
      }
      const Cost cost = evaluate(parts, child);
      parts.replaced[x] = fresh || cost < parts.costs[x];
      if (parts.replaced[x]) parts.costs[x] = cost;
      lowest = least(lowest, parts.costs[x]);
    });
    lowest = team.min(lowest);  // Its barrier ends all reading of partners.
    team.each(size, [&](int x) {
      if (parts.replaced[x]) parts.parents[x].assign(parts.children[x], tables.n);
    });

    const bool record = me.improves(lowest);
    if (record) keep_best(team, walker, parts, lowest);
    // The paper numbers the first random generation 0, and does not count later ones.
    const std::int64_t bred = me.iterations - me.restarts;
    const bool due = !fresh && params.restart_interval > 0 && bred % params.restart_interval == 0;
    const bool restart = due && converged(team, parts, lowest);
    team.once([&] {
      me.restarts += me.restart_due();
      me.restart_due() = restart ? 1 : 0;
      me.built = 1;
      me.evaluations += size;
      ++me.iterations;
      if (record) {
        me.best_cost = lowest;
        me.best_iteration = me.iterations;
      }
    });
    return 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION void vary(const Parts& parts, int x, std::uint64_t key,
                                        Random& random) const {
    const int n = tables.n;
    const auto child = parts.children[x];
    const auto partner = parts.parents[random.other_than(x, params.population)];
    // With shared cuts all threads loop alike, so none waits for another's longer segment.
    Random cuts(params.crossover == Crossover::shared_pmx ? key : random.bits());
    const int one = cuts.below(n);
    const int other = cuts.other_than(one, n);
    pmx(child, partner, parts.places[x], n, least(one, other), one + other - least(one, other));
    if (random.unit() < params.mutation) {
      const int i = random.below(n);
      exchange(child[i], child[random.other_than(i, n)]);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cost evaluate(const Parts& parts,
                                                          const String<Allele>& string) const {
    return AllScratch ? cost_of(string, tables, parts.copy, parts.pitch, tables.n)
                      : cost_of(string, tables, tables.distances, tables.pitch, tables.pitch);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void keep_best(Team& team, int walker, const Parts& parts,
                                             Cost lowest) const {
    std::int64_t first = params.population;
    team.each(params.population, [&](int x) {
      if (parts.costs[x] == lowest) first = least<std::int64_t>(first, x);
    });
    const auto best = parts.parents[static_cast<int>(team.min(first))];
    team.each(tables.n, [&](int g) { slice.genes_of(walker)[g] = best[g]; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool converged(Team& team, const Parts& parts, Cost lowest) const {
    std::int64_t equal = 0;
    team.each(params.population, [&](int x) { equal += parts.costs[x] == lowest ? 1 : 0; });
    // As in the paper's code, the share is rounded to a whole count: 77 of 128.
    return static_cast<double>(team.sum(equal)) > params.population * params.restart_share + 0.5;
  }
};

}  // namespace qapx::qap
