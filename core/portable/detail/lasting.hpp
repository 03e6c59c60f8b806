// Kokkos and its instances, kept from one library call to the next. Kokkos cannot start twice, and
// opening a GPU takes longer than a small job.
#pragma once

#include "qapx/core/portable/device.hpp"

namespace qapx::detail {

/// Returns the process's execution-space instance number `copy` on this GPU. Unless the caller has
/// initialised Kokkos, the first call does so, with `gpu` and `threads` as for Runtime. Kokkos then
/// stays initialised until the process ends.
Device lasting_device(int gpu, int copy, int threads);

}  // namespace qapx::detail
