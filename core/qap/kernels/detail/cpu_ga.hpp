// The genetic algorithm of ga.hpp with one subpopulation on each CPU core. It takes the same
// course, but rates a child by the swaps that made it: see simd/detail/breed_body.hpp.
#pragma once

#include "qapx/core/qap/kernels/detail/generations.hpp"
#include "qapx/core/qap/search/strings.hpp"
#include "qapx/core/qap/simd/detail/population.hpp"

namespace qapx::qap::detail {

template <class Value, class Allele>
struct CpuGaKernel {
  using Parts = Population<Value, Allele>;

  Slice slice;
  Params params;
  Tables<Value> tables;
  Workspace workspace;
  Cost* kept_costs;  ///< Of all individuals, between launches.
  Breed<Value, Allele> breed = nullptr;
  Digits digits{};

  void operator()(Team<Alone>& team, int index, std::byte* scratch) const {
    const int walker = slice.first + index;
    Arena arena = workspace.template open<false>(index, scratch);
    Parts population(tables, params.population, arena);
    population.digits = digits;
    LiveWalker me{};
    const Generations<Permutations<Allele>> generations{
        slice, params, tables.n, walker, me, population.parents, population.costs};

    bool stepped = false;
    bool all_new = slice.walkers[walker].built == 0;
    run_slice(team, slice, walker, me, [&](int) {
      // A launch may be a single generation of a large population, so loading it would dominate.
      if (!stepped && (all_new || *population.holder != walker)) {
        generations.load(team, kept_costs, tables.n, [&](Allele* p) { return evaluate(p); });
        invert_all(population.parents);
        *population.holder = walker;
      }
      stepped = true;
      const bool fresh = generations.fresh();
      all_new = all_new || fresh;
      const Cost lowest = fresh ? start_afresh(generations, population)
                                : breed(population, params, generations.key());
      generations.end(team, fresh, lowest);
      return 1;
    });
    if (!stepped) return;
    // Between restarts, an individual changes only for a better one.
    const Cost* const before = kept_costs + std::int64_t{walker} * params.population;
    generations.store(team, kept_costs,
                      [&](int x) { return all_new || population.costs[x] != before[x]; });
  }

 private:
  /// Returns the lowest cost.
  [[nodiscard]] Cost start_afresh(const Generations<Permutations<Allele>>& generations,
                                  const Parts& population) const {
    Cost lowest = kNoCost;
    for (int x = 0; x < params.population; ++x) {
      generations.draw(population.parents[x], generations.key(), x);
      population.costs[x] = evaluate(population.parents[x]);
      lowest = least(lowest, population.costs[x]);
    }
    invert_all(population.parents);
    return lowest;
  }

  void invert_all(const Permutations<Allele> permutations) const {
    const int n = tables.n;
    for (int x = 0; x < params.population; ++x) {
      Allele* const p = permutations[x];
      for (int g = 0; g < n; ++g) p[permutations.pitch() + p[g]] = g;
    }
  }

  [[nodiscard]] Cost evaluate(Allele* p) const {
    const String<Allele> string{reinterpret_cast<Pack<Allele, 4>*>(p), 1};
    return cost_of(string, tables, tables.distances, tables.pitch, tables.pitch);
  }
};

}  // namespace qapx::qap::detail
