// A GPU's driver takes longer to allocate and to free a block than a small kernel runs, and freeing
// waits for all queues. So a device keeps freed blocks for its later requests.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx {

/// A block may be handed out while kernels of its last user are still queued. That is harmless, as
/// the new user's work joins the same queue. Copies share their blocks.
class Recycler {
 public:
  static constexpr std::size_t kLargestBlock = std::size_t{128} << 20;
  static constexpr std::size_t kMostIdleBytes = std::size_t{256} << 20;

  /// A block of at least `bytes`. allocate(size) makes one if none is idle.
  template <class Allocate>
  std::shared_ptr<void> take(std::size_t bytes, const Allocate& allocate) const {
    if (bytes > kLargestBlock) return allocate(bytes);
    const std::size_t size =
        round_up(bytes, std::max<std::size_t>(4096, std::bit_floor(bytes) / 8));
    std::shared_ptr<void> block = shelf_->remove(size);
    if (!block) block = allocate(size);
    return {block.get(), [shelf = shelf_, size, block](void*) { shelf->add(size, block); }};
  }

 private:
  class Shelf {
   public:
    std::shared_ptr<void> remove(std::size_t size) {
      const std::scoped_lock lock(mutex_);
      auto entry = blocks_.extract(size);
      if (!entry) return nullptr;
      bytes_ -= size;
      return std::move(entry.mapped());
    }

    void add(std::size_t size, std::shared_ptr<void> block) {
      const std::scoped_lock lock(mutex_);
      // Emptying the cache drops blocks of sizes that only an earlier phase of the job needed.
      if (bytes_ + size > kMostIdleBytes) {
        blocks_.clear();
        bytes_ = 0;
      }
      blocks_.emplace(size, std::move(block));
      bytes_ += size;
    }

   private:
    std::mutex mutex_;
    std::multimap<std::size_t, std::shared_ptr<void>> blocks_;
    std::size_t bytes_ = 0;
  };

  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace qapx
