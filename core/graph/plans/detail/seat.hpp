#pragma once

#include <cstddef>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::graph::detail {

/// A thread's place among all warps of a launch.
struct Seat {
  int lane;
  std::size_t warp;
  std::size_t warps;

  template <class Team>
  QAPX_INLINE Seat(const Team& team, int index, int teams)
      : lane(team.rank() % kWarpSize),
        warp((index * team.size() + team.rank()) / kWarpSize),
        warps(teams * team.size() / kWarpSize) {}

  /// Calls body(i) with all lanes together; in the last call some have an i beyond `count`.
  template <class Body>
  QAPX_INLINE void each(std::size_t count, const Body& body) const {
    constexpr std::size_t kRun = kWarpSize > 1 ? kWarpSize : 512;
    for (std::size_t run = warp * kRun; run < count; run += warps * kRun) {
      const std::size_t end = least(run + kRun, count);
      for (std::size_t first = run; first < end; first += kWarpSize) body(first + lane);
    }
  }
};

}  // namespace qapx::graph::detail
