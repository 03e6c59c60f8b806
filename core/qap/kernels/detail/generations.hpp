// What the genetic algorithm's two kernels share: how a subpopulation is kept between launches,
// how it starts afresh, and what is recorded after each generation.
#pragma once

#include "qapx/core/qap/kernels/run_slice.hpp"
#include "qapx/core/qap/search/params.hpp"

namespace qapx::qap::detail {

/// One team's subpopulation. `parents[x][g]` is gene g of individual x, whose cost is `costs[x]`.
template <class Parents>
struct Generations {
  const Slice& slice;
  const Params& params;
  int n;
  int walker;
  LiveWalker& me;
  const Parents& parents;
  Cost* costs;

  /// Fills the parents with the last launch's, and pads each with zeros to `length`. A checkpoint
  /// holds no costs, so after one `evaluate(string)` finds them again.
  template <class Team, class Evaluate>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team& team, const Cost* kept_costs, int length,
                                        Evaluate&& evaluate) const {
    const int size = params.population;
    const Gene* const stored = stored_genes();
    const bool started = slice.walkers[walker].iterations > 0;
    const bool has_costs = slice.walkers[walker].built != 0;
    team.barrier();
    team.each(size, [&](int x) {
      const auto string = parents[x];
      for (int g = 0; g < length; ++g) string[g] = started && g < n ? stored[g * size + x] : 0;
      costs[x] = has_costs ? kept_costs[std::int64_t{walker} * size + x]
                 : started ? evaluate(string)
                           : kNoCost;
    });
  }

  /// Keeps the individuals for which `changed(x)` holds.
  template <class Team, class Changed>
  KOKKOS_FORCEINLINE_FUNCTION void store(Team& team, Cost* kept_costs, Changed&& changed) const {
    const int size = params.population;
    Gene* const stored = stored_genes();
    team.each(size, [&](int x) {
      if (!changed(x)) return;
      const auto string = parents[x];
      for (int g = 0; g < n; ++g) stored[g * size + x] = string[g];
      kept_costs[std::int64_t{walker} * size + x] = costs[x];
    });
  }

  /// Whether the next generation is drawn at random instead of being bred.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool fresh() const {
    return me.iterations == 0 || me.restart_due() != 0;
  }

  /// The key of the next generation's random numbers.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key() const {
    return slice.key(walker, me.iterations);
  }

  /// Writes individual x of a fresh generation.
  template <class String>
  KOKKOS_FORCEINLINE_FUNCTION void draw(const String& string, std::uint64_t key, int x) const {
    if (x == 0 && me.iterations == 0 && slice.starts_warm(walker)) {
      for (int g = 0; g < n; ++g) string[g] = slice.start[g];
    } else {
      Random(subkey(key, x)).permute(string, n);
    }
  }

  /// Counts a generation whose lowest cost is `lowest`, and decides whether the next is fresh.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void end(Team& team, bool was_fresh, Cost lowest) const {
    const bool record = me.improves(lowest);
    if (record) keep_best(team, lowest);
    // The paper numbers the first random generation 0, and does not count later ones.
    const std::int64_t bred = me.iterations - me.restarts;
    const int interval = params.restart_interval;
    const bool due = !was_fresh && interval > 0 && bred % interval == 0;
    const bool restart = due && converged(team, lowest);
    team.once([&] {
      me.restarts += me.restart_due();
      me.restart_due() = restart ? 1 : 0;
      me.built = 1;
      me.evaluations += params.population;
      ++me.iterations;
      if (record) {
        me.best_cost = lowest;
        me.best_iteration = me.iterations;
      }
    });
  }

 private:
  /// As [gene][individual], after the walker's best permutation.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Gene* stored_genes() const {
    return slice.genes_of(walker) + n;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void keep_best(Team& team, Cost lowest) const {
    std::int64_t first = params.population;
    team.each(params.population, [&](int x) {
      if (costs[x] == lowest) first = least<std::int64_t>(first, x);
    });
    const auto best = parents[static_cast<int>(team.min(first))];
    team.each(n, [&](int g) { slice.genes_of(walker)[g] = best[g]; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool converged(Team& team, Cost lowest) const {
    std::int64_t equal = 0;
    team.each(params.population, [&](int x) { equal += costs[x] == lowest ? 1 : 0; });
    // As in the paper's code, the share is rounded to a whole count: 77 of 128.
    return static_cast<double>(team.sum(equal)) > params.population * params.restart_share + 0.5;
  }
};

}  // namespace qapx::qap::detail
