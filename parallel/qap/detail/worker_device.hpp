// The device of a worker thread.
#pragma once

#include "qapx/core/portable/device.hpp"

namespace qapx::parallel::detail {

/// The Serial back end runs one kernel at a time, so there a worker bypasses Kokkos and takes a
/// core of its own. A rank's `first` worker stays on `shared` if a profiling tool is loaded, which
/// would otherwise see no kernels.
inline Device worker_device(const Device& shared, bool first) {
  const bool direct = backend() == "Serial" && !(first && Region::observed());
  return direct ? Device::one_core() : shared;
}

}  // namespace qapx::parallel::detail
