// The frame around every algorithm's kernel: the found flag, the slice's budget and the status.
#pragma once

#include <algorithm>

#include "qapx/core/portable/detail/whole_warps.hpp"
#include "qapx/core/portable/launch.hpp"
#include "qapx/core/qap/search/detail/cluster.hpp"
#include "qapx/core/qap/search/method.hpp"
#include "qapx/core/qap/search/slice.hpp"

namespace qapx::qap {

/// A walker's counters while its team runs. Only the team's leader writes them, inside `once`.
struct LiveWalker : Walker {
  std::int64_t horizon;

  [[nodiscard]] QAPX_INLINE bool improves(Cost found) const {
    return iterations == 0 || found < best_cost;
  }

  /// Whether a phase has ended and Method::regroup has yet to process it.
  [[nodiscard]] QAPX_INLINE bool phase_pending() const {
    return iterations > 0 && iterations == phase_end && phase_cost != kNoCost;
  }
};

/// Where a team's workspace lies: in its scratch, or else in its share of one buffer.
struct Workspace {
  std::byte* spill;
  std::size_t bytes;

  template <bool AlwaysScratch>
  [[nodiscard]] QAPX_INLINE Arena open(int team, std::byte* scratch) const {
    return Arena(AlwaysScratch || spill == nullptr ? scratch : spill + team * bytes);
  }
};

/// A team's size: `items` times the choice's factor, at most `most`, rounded up to whole warps.
inline int team_threads(const TeamChoice& choice, int items, int most) {
  return qapx::detail::whole_warps(
      static_cast<int>(std::clamp(choice.size * items, 1.0, 1.0 * most)));
}

/// Places the workspaces of a kernel's teams.
struct TeamPlan {
  TeamPlan(const DeviceTraits& device, int gpu_threads, int unit_threads, std::size_t workspace,
           bool on_chip)
      : bytes(round_up<std::size_t>(workspace, 128)),  // Host threads share no cache line.
        spills(!on_chip || bytes > device.team_scratch),
        shape{kWideTeams ? gpu_threads : 1, spills ? 0 : bytes},
        resident(shape.resident(device, unit_threads)) {}

  [[nodiscard]] std::size_t spill_each() const { return spills ? bytes : 0; }

  [[nodiscard]] Buffer<std::byte> allocate_spill(const Device& device, int walkers) const {
    Buffer<std::byte> spill(device, "qapx::qap::workspace",
                            spill_each() * least(walkers, resident));
    spill.zero();
    return spill;
  }

  std::size_t bytes;
  bool spills;
  TeamShape shape;
  int resident;
};

/// Calls `step(budget)`, which returns the budget that it used, until the slice is spent, the
/// horizon is reached or the walker has to wait for its group. The found flag is read and raised
/// between calls, so each should take a few tens of microseconds.
template <class Team, class Step>
KOKKOS_FORCEINLINE_FUNCTION void run_slice(Team& team, const Slice& slice, int walker,
                                           LiveWalker& me, Step&& step) {
  std::int64_t* const horizon = slice.own_horizons != nullptr
                                    ? slice.own_horizons + walker / slice.members
                                    : &slice.status->horizon;
  const auto waits = [&] { return slice.members > 1 && me.phase_pending(); };
  if (team.leads()) static_cast<Walker&>(me) = slice.walkers[walker];
  for (int budget = slice.steps;; budget -= step(budget)) {
    team.once([&] {
      if (me.iterations > 0 && me.best_cost <= slice.target) {
        Kokkos::atomic_fetch_min(horizon, slice.exact ? me.best_iteration : 0);
      }
      me.horizon = load_fresh(horizon);
    });
    if constexpr (detail::kIsCluster<Team>) {
      // The first team writes the walker back only after this exchange, by which time the other
      // teams have read it.
      const auto agreed = static_cast<std::int64_t>(team.min_of_all(me.horizon));
      team.once([&] { me.horizon = agreed; });
    }
    if (me.iterations >= me.horizon || waits() || budget <= 0) break;
  }
  if constexpr (detail::kIsCluster<Team>) {
    if (team.part() != 0) return;
  }
  if (!team.leads()) return;
  slice.walkers[walker] = me;
  if (me.iterations > 0 && me.best_cost < load_fresh(&slice.status->best_cost)) {
    Kokkos::atomic_fetch_min(&slice.status->best_cost, me.best_cost);
  }
  if (me.iterations < me.horizon) {
    Kokkos::atomic_add(waits() ? &slice.status->waiting : &slice.status->busy, std::int64_t{1});
  }
}

}  // namespace qapx::qap
