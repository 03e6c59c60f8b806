// Parallel tempering. A search is a ladder of replicas, one a team, each making Metropolis swaps at
// its own temperature; after each phase, neighbours on the ladder may trade places. A trial costs
// O(n) and a replica keeps nothing but its permutation. n trials are one iteration.
#include <algorithm>
#include <cmath>

#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/kernels/run_slice.hpp"
#include "qapx/core/qap/search/layout.hpp"
#include "qapx/core/qap/search/method.hpp"

namespace qapx::qap {
namespace {

constexpr int kThreads = 256;
constexpr int kTeams = 4;

/// The change in cost if r and s were swapped, on every thread of the team.
template <class Team, class Value>
QAPX_INLINE Value swap_delta(Team& team, const Tables<Value>& tables, const Gene* p, int r, int s) {
  using Word = typename Swap<Value>::Word;
  Word sum = team.leads() ? tables.initial_word(p, r, s) : 0;
  for (int term = 0; term < tables.terms; ++term) {
    const Value* const flow_r = tables.flow(term, r);
    const Value* const flow_s = tables.flow(term, s);
    const Value* const distance_r = tables.distance(term, p[r]);
    const Value* const distance_s = tables.distance(term, p[s]);
    team.each(tables.n, [&](int k) {
      sum += (Word(flow_r[k]) - flow_s[k]) * (Word(distance_s[p[k]]) - distance_r[p[k]]);
    });
  }
  return Swap<Value>{team.sum(sum) % Swap<Value>::kBarred, 0}.delta();
}

template <class Value>
struct Anneal {
  Slice slice;
  Tables<Value> tables;
  Workspace workspace;
  const float* temperatures;
  int phase;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    const int walker = slice.first + index;
    Arena arena = workspace.open<kWideTeams>(index, scratch);
    LiveWalker& me = *arena.take<LiveWalker>(1);
    Gene* const p = arena.take<Gene>(tables.n);
    Gene* const current = slice.genes_of(walker) + tables.n;
    team.copy(p, current, tables.n);
    run_slice(team, slice, walker, me, [&](int) { return iterate(team, walker, me, p); });
    team.copy(current, p, tables.n);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int iterate(Team& team, int walker, LiveWalker& me, Gene* p) const {
    const int n = tables.n;
    const bool first = me.iterations == 0;
    Random random(slice.key(walker, me.iterations));
    Cost cost = me.cost;
    Cost best = first ? kNoCost : me.best_cost;
    if (first) {
      const bool warm = slice.starts_warm(walker);
      if (warm) team.copy(p, slice.start, n);
      team.once([&] {
        if (!warm) Random(random).permute(p, n);
        me.temperature_index() = walker % slice.members;
      });
      best = cost = tables.cost(team, p);
      team.copy(slice.genes_of(walker), p, n);
    }
    const float temperature = temperatures[me.temperature_index()];
    // r is fixed for the iteration, so its rows stay in cache.
    const int r = static_cast<int>(me.iterations % n);
    for (int s = 0; s < (first ? 0 : n); ++s) {
      if (s == r) continue;
      const Value delta = swap_delta(team, tables, p, r, s);
      if (!accepts(static_cast<float>(delta), temperature, random)) continue;
      team.once([&] { exchange(p[r], p[s]); });
      cost += delta;
      if (cost < best) {
        best = cost;
        team.copy(slice.genes_of(walker), p, n);
      }
    }
    team.once([&] {
      if (me.iterations == me.phase_end) me.phase_end += phase;
      if (me.improves(best)) me.best_iteration = me.iterations + 1;
      me.best_cost = best;
      me.cost = me.phase_cost = cost;
      me.evaluations += first ? 1 : n - 1;
      ++me.iterations;
    });
    return 1;
  }

  /// The Metropolis rule. No draw of 24 bits accepts a rise of 17 temperatures.
  QAPX_INLINE static bool accepts(float rise, float temperature, Random& random) {
    if (rise <= 0) return true;
    if (rise > 17 * temperature) return false;
    return rise < -temperature * logf(static_cast<float>((random.bits() >> 40) + 1) * 0x1p-24F);
  }
};

/// Replica exchange. Each replica finds its neighbour on the ladder, and both draw the same random
/// number to decide whether they swap temperatures.
struct Exchange {
  Slice slice;
  const float* temperatures;
  int phase;
  int* next_levels;
  bool commit;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int walker, std::byte*) const {
    Walker& me = slice.walkers[walker];
    if (me.iterations != me.phase_end) return;  // It stopped at the horizon, and may be resumed.
    if (commit) {
      if (!team.leads()) return;
      me.temperature_index() = next_levels[walker];
      me.phase_cost = kNoCost;
      return;
    }
    const auto level = static_cast<int>(me.temperature_index());
    const int other_level = level + ((level + me.iterations / phase) % 2 == 0 ? 1 : -1);
    const int base = walker - walker % slice.members;
    team.once([&] { next_levels[walker] = level; });
    team.each(slice.members, [&](int k) {
      Walker& other = slice.walkers[base + k];
      if (other.temperature_index() != other_level || other.iterations != me.iterations) return;
      const float rise = static_cast<float>(other.cost - me.cost) *
                         (1 / temperatures[level] - 1 / temperatures[other_level]);
      Random random(subkey(slice.key(base, -me.iterations), least(level, other_level)));
      if (Anneal<std::int32_t>::accepts(rise, 1, random)) next_levels[walker] = other_level;
    });
  }
};

/// A geometric ladder from cold to hot, in units of the mean change that a random swap makes.
std::vector<float> ladder(const Model& model, const Params& params) {
  constexpr int kSamples = 512;
  const int n = model.size();
  Random random(0);
  Permutation p(n);
  double total = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    random.permute(p, n);
    const int r = random.below(n);
    const int s = random.other_than(r, n);
    const auto change = [](Cost from, Cost to) { return static_cast<double>(to - from); };
    double delta = 0;
    for (int k = 0; k < n; ++k) {
      delta += model.terms * change(model.flow(s, k), model.flow(r, k)) *
               change(model.distance(p[r], p[k]), model.distance(p[s], p[k]));
    }
    if (!model.linear.empty()) delta += change(model.linear(r, p[r]), model.linear(r, p[s]));
    total += std::abs(delta);
  }
  std::vector<float> temperatures(params.population);
  for (int level = 0; level < params.population; ++level) {
    temperatures[level] =
        static_cast<float>(std::max(1.0, total / kSamples) * params.cold *
                           std::pow(params.hot / params.cold, level / (params.population - 1.0)));
  }
  return temperatures;
}

TeamPlan plan(const MethodRequest& request) {
  const int n = request.model.size();
  // TeamChoice::on_chip does not apply: a replica has no delta table, and the kernel assumes that
  // its workspace is in scratch.
  return {request.device, team_threads(request.teams, divide_up(n, 8), kThreads), kThreads * kTeams,
          round_up<std::size_t>(sizeof(LiveWalker), 16) + n * sizeof(Gene), true};
}

template <class Value>
class Tempering final : public Method {
 public:
  Tempering(const MethodRequest& request, const Device& device, int walkers)
      : device_(device),
        phase_(request.params.phase),
        teams_(plan(request)),
        tables_(device, request.model),
        spill_(teams_.allocate_spill(device, walkers)),
        temperatures_(device, "qapx::qap::temperatures", ladder(request.model, request.params)),
        next_levels_(device, "qapx::qap::next_levels", walkers) {}

  void advance(const Slice& slice, int count) override {
    detail::launch<kThreads, kTeams>(
        device_, "qapx::qap::anneal", count, teams_.shape,
        Anneal<Value>{
            slice, tables_.view(), {spill_.data(), teams_.bytes}, temperatures_.data(), phase_});
  }

  void regroup(const Slice& slice, int walkers) override {
    constexpr int kOneWarp = qapx::detail::whole_warps(1);
    for (const bool commit : {false, true}) {
      detail::launch<kOneWarp, 1>(
          device_, "qapx::qap::exchange", walkers, {kWideTeams ? kOneWarp : 1, 0},
          Exchange{slice, temperatures_.data(), phase_, next_levels_.data(), commit});
    }
  }

 private:
  Device device_;
  int phase_;
  TeamPlan teams_;
  DeviceTables<Value> tables_;
  Buffer<std::byte> spill_;
  Buffer<float> temperatures_;
  Buffer<int> next_levels_;
};

}  // namespace

Footprint tempering_footprint(const MethodRequest& request) {
  const TeamPlan teams = plan(request);
  return {request.params.population, 2 * request.model.size(), sizeof(int) + teams.spill_each(),
          teams.resident};
}

std::unique_ptr<Method> make_tempering(const MethodRequest& request, const Device& device,
                                       int walkers) {
  if (request.model.narrow) {
    return std::make_unique<Tempering<std::int32_t>>(request, device, walkers);
  }
  return std::make_unique<Tempering<std::int64_t>>(request, device, walkers);
}

}  // namespace qapx::qap
