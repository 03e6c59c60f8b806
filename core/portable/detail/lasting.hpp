// Kokkos and its instances, kept from one library call to the next. Kokkos cannot start twice, and
// opening a GPU takes longer than a small job.
#pragma once

#include "qapx/core/portable/device.hpp"

namespace qapx::detail {

/// The process's instance number `copy` on this GPU. The first call starts Kokkos until the process
/// ends, unless the caller has started it. The arguments are then those of Runtime.
Device lasting_device(int gpu, int copy, int threads);

}  // namespace qapx::detail
