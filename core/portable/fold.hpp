// Floating-point reductions. They combine values in a fixed order, so every thread gets exactly the
// same result.
#pragma once

#include "qapx/core/portable/team.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx {

/// The warps of a team. Tests specialise it, to run a GPU's warps on a host.
template <class Member>
struct Warp {
  static constexpr int kSize = kWarpSize;

  template <class T>
  QAPX_INLINE static T read(T value, int from) {
    return warp_read(value, from);
  }
};

/// Reduces each group of `Width` neighbouring lanes with `join`. All threads of the warp must call.
template <int Width, class Member, class T, class Join>
QAPX_INLINE T warp_fold(const Team<Member>& team, T value, Join join) {
  QAPX_UNROLL
  for (int step = Width / 2; step > 0; step /= 2) {
    value = join(value, Warp<Member>::read(value, team.rank() ^ step));
  }
  return value;
}

/// The most slots that team_fold uses where each thread is a warp.
inline constexpr int kFoldSlots = 16;

/// Reduces the values of a team with `join`, and includes a barrier. `slots` holds a value for each
/// warp, or kFoldSlots values if each thread is a warp.
template <class Member, class T, class Join>
QAPX_INLINE T team_fold(const Team<Member>& team, T* slots, T value, Join join) {
  constexpr int kLanes = Warp<Member>::kSize;
  value = warp_fold<kLanes>(team, value, join);
  const int warps = team.size() / kLanes;
  if constexpr (kLanes == 1) {
    const T own = value;
    for (int first = 0; warps > 1 && first < warps; first += kFoldSlots) {
      const int end = least(first + kFoldSlots, warps);
      if (first > 0) team.barrier();  // All have read the last round.
      if (team.rank() >= first && team.rank() < end) slots[team.rank() - first] = own;
      team.barrier();
      for (int warp = first; warp < end; ++warp) {
        value = warp == 0 ? slots[0] : join(value, slots[warp - first]);
      }
    }
  } else if (warps > 1) {
    if (team.rank() % kLanes == 0) slots[team.rank() / kLanes] = value;
    team.barrier();
    value = slots[0];
    QAPX_ROLLED
    for (int warp = 1; warp < warps; ++warp) value = join(value, slots[warp]);
  }
  team.barrier();
  return value;
}

struct Plus {
  template <class T>
  QAPX_INLINE T operator()(T a, T b) const {
    return a + b;
  }
};

struct Greatest {
  template <class T>
  QAPX_INLINE T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

}  // namespace qapx
