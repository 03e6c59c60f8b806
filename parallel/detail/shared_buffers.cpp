#include "qapx/parallel/detail/shared_buffers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "qapx/core/portable/detail/peer_access.hpp"

namespace qapx::parallel::detail {

SharedBuffers::SharedBuffers(const Communicator& ranks, int slots, const Device& device)
    : slots_(slots) {
  // Containers often have only 64 MiB of shared memory.
  constexpr std::size_t kNodeBytes = std::size_t{32} << 20;
  constexpr std::size_t kMostBytesEach = std::size_t{4} << 20;
  const Communicator node = ranks.node();
  if (node.size() == 1) return;
  node_ranks_ = node.all_gather(ranks.rank());
  const std::size_t parts = node_ranks_.size() * slots;
  bytes_each_ = std::min(kMostBytesEach, std::bit_floor(kNodeBytes / (parts * parts)));

  MPI_Comm_set_errhandler(node.handle(), MPI_ERRORS_RETURN);
  void* own = nullptr;
  int made =
      MPI_Win_allocate_shared(static_cast<MPI_Aint>(slots * parts * bytes_each_), 1, MPI_INFO_NULL,
                              node.handle(), static_cast<void*>(&own), &window_) == MPI_SUCCESS;
  MPI_Allreduce(MPI_IN_PLACE, &made, 1, MPI_INT, MPI_MIN, node.handle());
  if (made == 0) return;
  MPI_Aint size = 0;
  int unit = 0;
  MPI_Win_shared_query(window_, 0, &size, &unit, static_cast<void*>(&memory_));
  pinned_ = qapx::detail::pin(device, memory_, parts * parts * bytes_each_);
}

void SharedBuffers::free() {
  pinned_.reset();
  if (std::exchange(memory_, nullptr) != nullptr) MPI_Win_free(&window_);
}

std::span<std::byte> SharedBuffers::between(int from, int to) const {
  const std::size_t parts = node_ranks_.size() * slots_;
  const auto place_of = [&](int part) -> std::size_t {
    const auto rank = std::ranges::lower_bound(node_ranks_, part / slots_);
    if (rank == node_ranks_.end() || *rank != part / slots_) return parts;
    return (rank - node_ranks_.begin()) * slots_ + part % slots_;
  };
  if (memory_ == nullptr || place_of(from) == parts || place_of(to) == parts) return {};
  return {memory_ + (place_of(from) * parts + place_of(to)) * bytes_each_, bytes_each_};
}

}  // namespace qapx::parallel::detail
