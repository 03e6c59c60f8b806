#include "qapx/core/portable/detail/peer_access.hpp"

#include "qapx/core/portable/detail/vendor.hpp"

namespace qapx::detail {

bool open_peer(const Device& device, int other) {
  const int own = device.traits().index;
  if (other == own) return true;
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  if (!vendor::kAllocatesAsynchronously && vendor::can_access_peer(own, other)) {
    vendor::set_device(own);
    return vendor::enable_peer_access(other);
  }
#endif
  return false;
}

void copy_between(const Device& device, void* to, const void* from, std::size_t bytes) {
  const Space& space = device.instance().space;
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  vendor::set_device(device.traits().index);
  vendor::copy_async(to, from, bytes, vendor::stream_of(space));
#else
  using Memory = Space::memory_space;
  using Byte = unsigned char;
  Kokkos::deep_copy(space, Kokkos::View<Byte*, Memory>(static_cast<Byte*>(to), bytes),
                    Kokkos::View<const Byte*, Memory>(static_cast<const Byte*>(from), bytes));
#endif
}

std::shared_ptr<void> pin(const Device& device, [[maybe_unused]] void* memory,
                          [[maybe_unused]] std::size_t bytes) {
  device.make_current();
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  if (vendor::try_pin(memory, bytes)) return {memory, vendor::unpin};
#endif
  return nullptr;
}

bool allocates_asynchronously() { return vendor::kAllocatesAsynchronously; }

}  // namespace qapx::detail
