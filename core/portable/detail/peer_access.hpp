// A device's use of memory that is not its own.
#pragma once

#include <cstddef>
#include <memory>

#include "qapx/core/portable/device.hpp"

namespace qapx::detail {

/// Lets the kernels of `device` read the memory of the GPU `other`, and says whether they can.
bool open_peer(const Device& device, int other);

/// Queues a copy into the memory of `device`, from that of any device of this process.
void copy_between(const Device& device, void* to, const void* from, std::size_t bytes);

/// Pins host memory for as long as the result lives. If that fails, copies are only slower.
std::shared_ptr<void> pin(const Device& device, void* memory, std::size_t bytes);

/// Whether device memory comes from a stream's pool, which other processes cannot map.
bool allocates_asynchronously();

}  // namespace qapx::detail
