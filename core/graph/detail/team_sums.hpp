// Sums over the threads of a team, in a fixed order.
#pragma once

#include "qapx/core/graph/graph.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

/// A team of kTeamSize threads on a GPU, with scratch for each warp's T; one thread on a CPU.
template <class T>
TeamShape team_shape() {
  const std::size_t warps = qapx::detail::slot_count(kTeamSize) / 2;
  return {kWideTeams ? kTeamSize : 1,
          warps * (sizeof(T) > sizeof(double) ? sizeof(T) : sizeof(double))};
}

/// Reduces the values of each group of `lanes` threads. The group's first thread gets the result. A
/// group is the whole team, or lies within a warp.
template <class Team, class T, class Join>
QAPX_INLINE T join_lanes(Team& team, int lanes, std::byte* scratch, T value, const Join& join) {
  for (int step = least(lanes, kWarpSize) / 2; step > 0; step /= 2) {
    value = join(value, warp_read(value, team.rank() ^ step));
  }
  if (lanes <= kWarpSize) return value;
  T* const slots = reinterpret_cast<T*>(scratch);
  if (team.rank() % kWarpSize == 0) slots[team.rank() / kWarpSize] = value;
  team.once([&] {
    for (int warp = 1; warp < lanes / kWarpSize; ++warp) value = join(value, slots[warp]);
  });
  return value;
}

/// Stores the team's sum of each of `sums` at out[k * stride].
template <int N, class Team>
QAPX_INLINE void store_sums(Team& team, std::byte* scratch, const double* sums, double* out,
                            std::size_t stride) {
  QAPX_UNROLL
  for (int k = 0; k < N; ++k) {
    const double sum =
        join_lanes(team, team.size(), scratch, sums[k], [](double a, double b) { return a + b; });
    if (team.leads()) out[k * stride] = sum;
  }
}

/// The loads that each GPU thread keeps in flight, to hide latency when one team reads a long row.
inline constexpr int kLoadsAtOnce = kWarpSize > 1 ? 16 : 1;

/// This thread's share of the sum of values[0, count).
template <class Team>
QAPX_INLINE double share_of_sum(const Team& team, const double* values, std::size_t count) {
  double sum = 0;
  for (std::size_t first = team.rank(); first < count; first += kLoadsAtOnce * team.size()) {
    double loaded[kLoadsAtOnce];
    QAPX_UNROLL
    for (int k = 0; k < kLoadsAtOnce; ++k) {
      loaded[k] = values[least(first + k * team.size(), count - 1)];
    }
    QAPX_UNROLL
    for (int k = 0; k < kLoadsAtOnce; ++k) sum += first + k * team.size() < count ? loaded[k] : 0;
  }
  return sum;
}

}  // namespace qapx::graph::detail
