// Tabu search in phases, one walker a team. A phase starts somewhere, then makes the best allowed
// swap again and again; a pair that was swapped is barred for the phase's tenure (as in
// Misevicius's iterated tabu search, 2012). Each permutation visited is one iteration.
//
// `Deltas` is Tiles on a GPU and Lanes on a CPU. They choose the same swaps.
#pragma once

#include "qapx/core/qap/kernels/run_slice.hpp"
#include "qapx/core/qap/search/params.hpp"
#include "qapx/core/qap/search/tabu_phases.hpp"

namespace qapx::qap {

template <class Deltas, bool AlwaysScratch>
struct TabuSearchKernel {
  Slice slice;
  Params params;
  typename Deltas::Setup setup;
  typename Deltas::Word* words;
  std::size_t words_each;
  Workspace workspace;

  /// The pieces of a team's workspace.
  struct Parts {
    QAPX_INLINE Parts(const typename Deltas::Setup& setup, typename Deltas::Word* words,
                      Arena& arena)
        : me(arena.take<LiveWalker>(1)),
          p(arena.take<Gene>(setup.tables.pitch)),
          marks(arena.take<Gene>(setup.tables.n)),
          deltas(setup, words, arena) {}

    LiveWalker* me;
    Gene* p;
    Gene* marks;
    Deltas deltas;
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    const int n = setup.tables.n;
    const int walker = slice.first + index;
    TabuGenes genes{slice.genes_of(walker), n};
    if constexpr (detail::kIsCluster<Team>)
      genes.first = team.own_genes(genes.first, slice.genes_each);
    Arena arena = workspace.template open<AlwaysScratch>(index, scratch);
    Parts parts(setup, words + walker * words_each, arena);
    LiveWalker& me = *parts.me;

    team.each(setup.tables.pitch, [&](int i) { parts.p[i] = i < n ? genes.current()[i] : i; });
    run_slice(team, slice, walker, me, [&](int budget) {
      if (me.iterations == me.phase_end) return start_phase(team, walker, genes, parts);
      if (me.built <= n) return build(team, genes, parts, budget);
      return descend(team, genes, parts, budget);
    });
    team.copy(genes.current(), parts.p, n);
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int start_phase(Team& team, int walker, const TabuGenes& genes,
                                              Parts& parts) const {
    LiveWalker& me = *parts.me;
    Random random(slice.key(walker, me.iterations));
    const int tenure = random.between(params.tenure_min, params.tenure_max);
    const bool continued = slice.members > 1 ? breed(team, walker, parts, random)
                                             : kick_home(team, genes, parts, random);
    if (!continued) restart(team, walker, parts, random);

    const Cost cost = setup.tables.cost(team, parts.p);
    const bool record = me.improves(cost);
    team.copy(genes.phase_best(), parts.p, genes.n);
    if (record) team.copy(genes.best(), parts.p, genes.n);
    team.each(tenure, [&](int slot) { genes.ring()[slot] = {}; });
    team.once([&] {
      me.phase_end = me.iterations + params.phase;
      me.cost = me.phase_cost = cost;
      me.tenure() = tenure;
      me.built = 0;
      ++me.evaluations;
      ++me.iterations;
      if (record) {
        me.best_cost = cost;
        me.best_iteration = me.iterations;
      }
    });
    return 2;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void restart(Team& team, int walker, Parts& parts,
                                           Random& random) const {
    LiveWalker& me = *parts.me;
    const bool warm = me.iterations == 0 && slice.starts_warm(walker);
    if (warm) team.copy(parts.p, slice.start, setup.tables.n);
    team.once([&] {
      if (!warm) random.permute(parts.p, setup.tables.n);
      if (me.iterations > 0 && walker % slice.members == 0) ++me.restarts;
      me.home_cost = kNoCost;
      me.idle_phases() = 0;
    });
  }

  /// Iterated tabu search: perturbs the best permutation since the restart, while that improves.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool kick_home(Team& team, const TabuGenes& genes, Parts& parts,
                                             Random& random) const {
    LiveWalker& me = *parts.me;
    const bool improved = me.phase_cost < me.home_cost;
    if (me.iterations == 0 || (improved ? 0 : me.idle_phases() + 1) >= params.patience)
      return false;
    if (me.phase_cost <= me.home_cost) team.copy(genes.home(), genes.phase_best(), genes.n);
    team.copy(parts.p, genes.home(), genes.n);
    team.once([&] {
      kick(parts.p, genes.n, random.between(params.kick_min, params.kick_max), random);
      me.home_cost = least(me.home_cost, me.phase_cost);
      me.idle_phases() = improved ? 0 : me.idle_phases() + 1;
    });
    return true;
  }

  /// Memetic search: crosses this walker's member with a random partner. Only selection writes the
  /// members, so reading another walker's is no race.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool breed(Team& team, int walker, Parts& parts,
                                         Random& random) const {
    if (Epoch(parts.me->iterations / params.phase, params.epoch).age == 0) return false;
    const int member = walker % slice.members;
    const int partner = walker - member + random.other_than(member, slice.members);
    const auto home = [&](int of) { return TabuGenes{slice.genes_of(of), setup.tables.n}.home(); };
    recombine(team, setup.tables, home(walker), home(partner), parts.p, parts.marks, random);
    return true;
  }

  /// Builds the deltas, a few facilities at a time, so that large problems can be interrupted.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int build(Team& team, const TabuGenes& genes, Parts& parts,
                                        int budget) const {
    LiveWalker& me = *parts.me;
    const int begin = me.built == 0 ? 0 : static_cast<int>(me.built) - 1;
    const int end = least(genes.n, begin + 2 * least(budget, kStepsPerPoll));
    if (me.built == 0) parts.deltas.reset(team, parts.p);
    parts.deltas.open(team);
    parts.deltas.add_facilities(team, parts.p, begin, end);
    if (end == genes.n) {  // After a checkpoint the phase may be under way, with pairs to bar.
      const auto barred = static_cast<int>(least(me.tenure(), moves_made(me)));
      for (int slot = 0; slot < barred; ++slot) parts.deltas.toggle(team, ring_pair(genes, slot));
    }
    parts.deltas.close(team);
    team.once([&] { me.built = end + 1; });
    return divide_up(end - begin, 2);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int descend(Team& team, const TabuGenes& genes, Parts& parts,
                                          int budget) const {
    LiveWalker& me = *parts.me;
    const auto tenure = static_cast<int>(me.tenure());
    const auto planned = static_cast<int>(least<std::int64_t>(
        least(budget, kStepsPerPoll), least(me.phase_end, me.horizon) - me.iterations));
    int slot = static_cast<int>(moves_made(me)) % tenure;
    Cost phase_cost = me.phase_cost;
    Cost cost = me.cost;
    int improved_at = 0;
    int done = 0;

    parts.deltas.open(team);
    auto move = parts.deltas.best(team);
    while (done < planned && phase_cost > slice.target) {
      const Pair made = move.pair;
      cost += move.delta();
      ++done;
      // The barriers inside `apply` separate every thread's read of the ring's slot from the
      // leader's write. They also separate that write from the slot's next read, unless the tenure
      // is 1, which needs the barrier below.
      move = parts.deltas.apply(team, parts.p, made, ring_pair(genes, slot));
      if (team.leads()) genes.ring()[slot] = {{Gene(first_of(made)), Gene(second_of(made))}};
      if (tenure == 1) team.barrier();
      slot = slot + 1 == tenure ? 0 : slot + 1;
      if (cost < phase_cost) {
        phase_cost = cost;
        improved_at = done;
        team.copy(genes.phase_best(), parts.p, genes.n);
      }
    }
    parts.deltas.close(team);

    const bool record = phase_cost < me.best_cost;
    if (record) team.copy(genes.best(), genes.phase_best(), genes.n);
    team.once([&] {
      if (record) {
        me.best_cost = phase_cost;
        me.best_iteration = me.iterations + improved_at;
      }
      me.cost = cost;
      me.phase_cost = phase_cost;
      me.iterations += done;
      me.evaluations += std::int64_t{done} * (genes.n * (genes.n - 1) / 2);
    });
    return done;
  }

  [[nodiscard]] QAPX_INLINE std::int64_t moves_made(const Walker& me) const {
    return params.phase - 1 - (me.phase_end - me.iterations);
  }

  QAPX_INLINE static Pair ring_pair(const TabuGenes& genes, int slot) {
    const Pack<Gene, 2> pair = genes.ring()[slot];
    return make_pair(pair.at[0], pair.at[1]);
  }

  static constexpr int kStepsPerPoll = kOnGpu ? 48 : 1024;
};

}  // namespace qapx::qap
