#include "qapx/parallel/detail/shared_buffers.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <string>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qapx/core/portable/detail/peer_access.hpp"

namespace qapx::parallel::detail {
namespace {

/// Null if it fails. The pages are reserved here, or a full file system would be a SIGBUS later.
std::shared_ptr<void> map_segment(const std::string& name, int flags, std::size_t bytes) {
  const int file = shm_open(name.c_str(), O_RDWR | flags, 0600);
  if (file < 0) return nullptr;
  void* const memory = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

/// Memory that all ranks of `node` map, or null on all. An MPI window would not do: freeing one is
/// collective, and Open MPI hangs if it cannot make one.
std::shared_ptr<void> share_memory(const Communicator& node, std::size_t bytes) {
  std::string name = fmt::format("/qapx-{}-{:x}", getpid(), std::random_device()());
  std::shared_ptr<void> memory;
  if (node.is_root()) memory = map_segment(name, O_CREAT | O_EXCL, bytes);
  node.broadcast_resized(name);
  if (!node.is_root()) memory = map_segment(name, 0, bytes);
  const bool all_have_it = std::ranges::min(node.all_gather(memory ? 1 : 0)) == 1;
  if (node.is_root()) shm_unlink(name.c_str());
  return all_have_it ? memory : nullptr;
}

}  // namespace

SharedBuffers::SharedBuffers(const Communicator& ranks, int slots, const Device& device)
    : slots_(slots) {
  // Containers often have only 64 MiB of shared memory.
  constexpr std::size_t kNodeBytes = std::size_t{32} << 20;
  constexpr std::size_t kMostBytesEach = std::size_t{4} << 20;
  // Sending half a buffer costs a fence and a handshake, which does not pay for smaller buffers.
  constexpr std::size_t kLeastBytesEach = std::size_t{128} << 10;
  const Communicator node = ranks.node();
  node_ranks_ = node.all_gather(ranks.rank());
  const std::size_t parts = node_ranks_.size() * slots;
  bytes_each_ = std::min(kMostBytesEach, std::bit_floor(kNodeBytes / (parts * parts)));
  if (node.size() == 1 || bytes_each_ < kLeastBytesEach) return;
  memory_ = share_memory(node, parts * parts * bytes_each_);
  if (memory_) pinned_ = qapx::detail::pin(device, memory_.get(), parts * parts * bytes_each_);
}

std::span<std::byte> SharedBuffers::between(int from, int to) const {
  const std::size_t parts = node_ranks_.size() * slots_;
  const auto place_of = [&](int part) -> std::size_t {
    const auto rank = std::ranges::lower_bound(node_ranks_, part / slots_);
    if (rank == node_ranks_.end() || *rank != part / slots_) return parts;
    return (rank - node_ranks_.begin()) * slots_ + part % slots_;
  };
  if (memory_ == nullptr || place_of(from) == parts || place_of(to) == parts) return {};
  return {static_cast<std::byte*>(memory_.get()) +
              (place_of(from) * parts + place_of(to)) * bytes_each_,
          bytes_each_};
}

}  // namespace qapx::parallel::detail
