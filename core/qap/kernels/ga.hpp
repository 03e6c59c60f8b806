// The genetic algorithm of Tsutsui and Fujimoto (2010): one subpopulation a team, one individual a
// thread. Each individual crosses with a random partner by PMX, the child may get one swap, and it
// replaces its parent if it is better. A converged subpopulation starts afresh.
// One generation, a fresh one included, is one iteration. detail/cpu_ga.hpp is the CPU's kernel.
#pragma once

#include "qapx/core/qap/kernels/detail/generations.hpp"
#include "qapx/core/qap/kernels/run_slice.hpp"
#include "qapx/core/qap/search/detail/mating.hpp"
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
    const int walker = slice.first + index;
    Arena arena = workspace.template open<AllScratch>(index, scratch);
    const Parts parts(tables, params.population, arena);
    const Generations generations{slice,     params,        tables.n,   walker,
                                  *parts.me, parts.parents, parts.costs};

    if constexpr (AllScratch) copy_distances(team, parts);
    generations.load(team, kept_costs, round_up(tables.n, 4),
                     [&](const String<Allele>& string) { return evaluate(parts, string); });
    run_slice(team, slice, walker, *parts.me,
              [&](int) { return generation(team, generations, parts); });
    generations.store(team, kept_costs, [](int) { return true; });
  }

 private:
  using Generations = detail::Generations<Strings<Allele>>;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void copy_distances(Team& team, const Parts& parts) const {
    for (int row = 0; row < tables.terms * tables.n; ++row) {
      team.copy(parts.copy + row * parts.pitch, tables.distance(row / tables.n, row % tables.n),
                tables.n);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int generation(Team& team, const Generations& generations,
                                             const Parts& parts) const {
    const int size = params.population;
    const bool fresh = generations.fresh();
    const std::uint64_t key = generations.key();

    Cost lowest = kNoCost;
    team.each(size, [&](int x) {
      const auto child = parts.children[x];
      child.assign(parts.parents[x], tables.n);
      if (fresh) {
        generations.draw(child, key, x);
      } else {
        vary(parts, x, detail::draw_mating(params, tables.n, key, x));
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
    generations.end(team, fresh, lowest);
    return 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION void vary(const Parts& parts, int x,
                                        const detail::Mating& mating) const {
    const auto child = parts.children[x];
    pmx(child, parts.parents[mating.partner], parts.places[x], tables.n, mating.begin, mating.end);
    if (mating.mutated != mating.mutated_with) {
      exchange(child[mating.mutated], child[mating.mutated_with]);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cost evaluate(const Parts& parts,
                                                          const String<Allele>& string) const {
    return AllScratch ? cost_of(string, tables, parts.copy, parts.pitch, tables.n)
                      : cost_of(string, tables, tables.distances, tables.pitch, tables.pitch);
  }
};

}  // namespace qapx::qap
