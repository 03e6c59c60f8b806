// One device's use of another's memory, within a process.
#pragma once

#include <cstddef>

#include "qapx/core/portable/device.hpp"

namespace qapx::detail {

/// Lets the kernels of `device` read the memory of the GPU `other`, and says whether they can.
bool open_peer(const Device& device, int other);

/// Queues a copy into the memory of `device`, from that of any device of this process.
void copy_between(const Device& device, void* to, const void* from, std::size_t bytes);

/// Whether device memory comes from a stream's pool, which other processes cannot map.
bool allocates_asynchronously();

}  // namespace qapx::detail
