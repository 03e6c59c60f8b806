// A large array is filled faster, and read with fewer misses, if its memory comes in huge pages.
#pragma once

#include <cstddef>
#include <memory>

namespace qapx::detail {

/// Asks the kernel for huge pages. Call it before the memory is touched. It does nothing unless the
/// range covers a whole huge page.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>&) {}

  T* allocate(std::size_t count) {
    T* const memory = std::allocator<T>().allocate(count);
    prefer_huge_pages(memory, count * sizeof(T));
    return memory;
  }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }
  bool operator==(const HugePageAllocator&) const = default;
};

/// Like `reserve`, but with huge pages. The vector or string must still be empty.
template <class Container>
void reserve_huge(Container& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(*values.data()));
}

}  // namespace qapx::detail
