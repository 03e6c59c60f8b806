#pragma once

#include "qapx/core/portable/launch.hpp"

namespace qapx::detail {

/// Rounds a team's size up to whole warps. A back end without warp instructions still runs its
/// threads in groups, so it gets a multiple of 32 too.
constexpr int whole_warps(int threads) {
  return round_up(threads, kDeviceWarpSize > 32 ? kDeviceWarpSize : 32);
}

}  // namespace qapx::detail
