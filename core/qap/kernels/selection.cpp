// A candidate's crowding is the amount by which its distance to the nearest better candidate falls
// short of a threshold. The least crowded survive, and among those the best. The threshold falls to
// 1 over an epoch, so the subpopulation explores first and converges last (after Segura and others'
// replacement, 2016, but with all candidates judged at once).
#include "qapx/core/qap/kernels/selection.hpp"

#include "qapx/core/portable/launch.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/search/tabu_phases.hpp"

namespace qapx::qap {
namespace {

/// Candidate 2 w is the member of walker w, and 2 w + 1 its child.
struct Candidates {
  Slice slice;
  int n;
  int* crowding;
  Gene* next_genes;
  Cost* next_costs;

  [[nodiscard]] QAPX_INLINE int group_size() const { return 2 * slice.members; }
  [[nodiscard]] QAPX_INLINE int first_rival(int c) const { return c - c % group_size(); }

  [[nodiscard]] QAPX_INLINE Cost cost(int c) const {
    return c % 2 == 0 ? slice.walkers[c / 2].home_cost : slice.walkers[c / 2].phase_cost;
  }

  [[nodiscard]] QAPX_INLINE Gene* genes(int c) const {
    const TabuGenes all{slice.genes_of(c / 2), n};
    return c % 2 == 0 ? all.home() : all.phase_best();
  }

  [[nodiscard]] QAPX_INLINE bool better(int a, int b) const {
    return cost(a) != cost(b) ? cost(a) < cost(b) : a > b;
  }

  /// The number of facilities placed differently. Counting may stop at `enough`.
  [[nodiscard]] QAPX_INLINE int distance(int a, int b, int enough) const {
    constexpr int kRun = 16;
    const Gene* const x = genes(a);
    const Gene* const y = genes(b);
    int count = 0;
    int i = 0;
    for (; i + kRun <= n && count < enough; i += kRun) {
      QAPX_UNROLL
      for (int k = 0; k < kRun; ++k) count += x[i + k] != y[i + k] ? 1 : 0;
    }
    for (; i < n && count < enough; ++i) count += x[i] != y[i] ? 1 : 0;
    return count;
  }
};

struct MeasureCrowding {
  Candidates all;
  Params params;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int c, std::byte*) const {
    const Epoch epoch((all.slice.walkers[c / 2].iterations - 1) / params.phase, params.epoch);
    const auto widest = static_cast<std::int64_t>(params.diversity * all.n);
    const auto threshold = static_cast<int>(1 + widest * (epoch.length - epoch.age) / epoch.length);
    const bool absent = all.cost(c) == kNoCost;
    int nearest = absent ? -1 : threshold;
    team.each(absent ? 0 : all.group_size(), [&](int k) {
      const int rival = all.first_rival(c) + k;
      if (all.better(rival, c)) nearest = least(nearest, all.distance(rival, c, nearest));
    });
    nearest = static_cast<int>(team.min(std::int64_t{nearest}));
    if (team.leads()) all.crowding[c] = threshold - nearest;
  }
};

struct KeepSurvivors {
  Candidates all;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int c, std::byte*) const {
    std::int64_t ahead = 0;
    team.each(all.group_size(), [&](int k) {
      const int rival = all.first_rival(c) + k;
      const int margin = all.crowding[c] - all.crowding[rival];
      if (margin > 0 || (margin == 0 && all.better(rival, c))) ++ahead;
    });
    ahead = team.sum(ahead);
    if (ahead >= all.slice.members) return;
    const std::int64_t walker = all.first_rival(c) / 2 + ahead;
    team.copy(all.next_genes + walker * all.n, all.genes(c), all.n);
    if (team.leads()) all.next_costs[walker] = all.cost(c);
  }
};

struct InstallSurvivors {
  Candidates all;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int walker, std::byte*) const {
    Walker& me = all.slice.walkers[walker];
    if (me.iterations != me.phase_end) return;  // It stopped at the horizon, and may be resumed.
    team.copy(all.genes(2 * walker), all.next_genes + std::int64_t{walker} * all.n, all.n);
    if (!team.leads()) return;
    me.home_cost = all.next_costs[walker];
    me.phase_cost = kNoCost;
  }
};

}  // namespace

Selection::Selection(const Device& device, const Params& params, int n, int walkers)
    : device_(device),
      params_(params),
      n_(n),
      crowding_(device, "qapx::qap::crowding", std::size_t{2} * walkers),
      next_genes_(device, "qapx::qap::next_genes", static_cast<std::size_t>(walkers) * n),
      next_costs_(device, "qapx::qap::next_costs", walkers) {}

void Selection::run(const Slice& slice, int walkers) const {
  constexpr int kThreads = 64;
  const TeamShape shape{kWideTeams ? kThreads : 1, 0};
  const Candidates all{slice, n_, crowding_.data(), next_genes_.data(), next_costs_.data()};
  detail::launch<kThreads, 1>(device_, "qapx::qap::measure_crowding", 2 * walkers, shape,
                              MeasureCrowding{all, params_});
  detail::launch<kThreads, 1>(device_, "qapx::qap::keep_survivors", 2 * walkers, shape,
                              KeepSurvivors{all});
  detail::launch<kThreads, 1>(device_, "qapx::qap::install_survivors", walkers, shape,
                              InstallSurvivors{all});
}

}  // namespace qapx::qap
