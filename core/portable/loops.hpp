// Flat loops, reductions and atomic operations, for the files that hold kernels.
//
// A function in a header that defines a KOKKOS_LAMBDA must be static. nvcc keeps a lambda's host
// functions in variables of each file, and a program crashes if the linker mixes two files' copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "qapx/core/portable/launch.hpp"

namespace qapx {

/// Whether a kernel has one thread, so that nothing needs to be atomic.
#if defined(KOKKOS_ENABLE_SERIAL)
inline constexpr bool kOneThread = std::is_same_v<Space, Kokkos::Serial>;
#else
inline constexpr bool kOneThread = false;
#endif

namespace detail {

inline auto range(const Device& device, std::size_t count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::size_t>>(device.instance().space, 0,
                                                                    count);
}

/// Where a reduction leaves its result. A GPU writes it to pinned memory, so that the launch
/// returns at once and the wait needs no lock.
template <class T>
class Reduced {
  static constexpr bool kPinned = kOnGpu && sizeof(T) <= Device::Instance::kResultBytes;

 public:
  using Memory = std::conditional_t<kPinned, PinnedSpace, Kokkos::HostSpace>;

  explicit Reduced(const Device& device) : device_(device) {}

  [[nodiscard]] Kokkos::View<T, Memory> view() { return Kokkos::View<T, Memory>(place()); }

  [[nodiscard]] T wait() {
    device_.fence();
    return *place();
  }

 private:
  T* place() { return kPinned ? static_cast<T*>(device_.instance().result.get()) : &local_; }

  const Device& device_;
  T local_ = 0;
};

}  // namespace detail

/// Queues body(i) for each i below `count`.
template <class Body>
void for_each(const Device& device, const char* label, std::size_t count, const Body& body) {
  const auto lock = detail::lock_launches();
  Kokkos::parallel_for(label, detail::range(device, count), body);
}

/// The sum of term(i), once the device has computed it.
template <class T, class Term>
static T sum_of(const Device& device, const char* label, std::size_t count, const Term& term) {
  detail::Reduced<T> total(device);
  {
    const auto lock = detail::lock_launches();
    Kokkos::parallel_reduce(
        label, detail::range(device, count),
        KOKKOS_LAMBDA(std::size_t i, T & sum) { sum += term(i); }, total.view());
  }
  return total.wait();
}

template <class T, class Term>
static T least_of(const Device& device, const char* label, std::size_t count, const Term& term) {
  detail::Reduced<T> result(device);
  {
    const auto lock = detail::lock_launches();
    Kokkos::parallel_reduce(
        label, detail::range(device, count),
        KOKKOS_LAMBDA(std::size_t i, T & low) { low = least<T>(low, term(i)); },
        Kokkos::Min<T, typename detail::Reduced<T>::Memory>(result.view()));
  }
  return result.wait();
}

/// Queues emit(i, position) for each i that `keep` accepts, with positions 0, 1, ... in order.
template <class Keep, class Emit>
static void select(const Device& device, const char* label, std::size_t count, const Keep& keep,
                   const Emit& emit) {
  const auto lock = detail::lock_launches();
  Kokkos::parallel_scan(
      label, detail::range(device, count),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & before, bool final) {
        if (!keep(i)) return;
        if (final) emit(i, before);
        ++before;
      });
}

/// Queues emit(i, sum) with the sum of amount(j) over all j below i.
template <class Amount, class Emit>
static void exclusive_scan(const Device& device, const char* label, std::size_t count,
                           const Amount& amount, const Emit& emit) {
  const auto lock = detail::lock_launches();
  Kokkos::parallel_scan(
      label, detail::range(device, count),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & before, bool final) {
        if (final) emit(i, before);
        before += amount(i);
      });
}

/// The first position in the sorted values[0, count) that holds at least `value`.
template <class T>
QAPX_INLINE std::size_t lower_bound(const T* values, std::size_t count, T value) {
  std::size_t low = 0;
  while (count > 0) {
    const std::size_t half = count / 2;
    const bool above = values[low + half] < value;
    low += above ? half + 1 : 0;
    count = above ? count - half - 1 : half;
  }
  return low;
}

/// Each function returns what the word held before.
namespace atomic {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T plain_swap(T* word, T value) {
  exchange(*word, value);
  return value;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T swap(T* word, T value) {
  return kOneThread ? plain_swap(word, value) : Kokkos::atomic_exchange(word, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T compare_exchange(T* word, T expected, T value) {
  if (kOneThread) return *word == expected ? plain_swap(word, value) : *word;
  return Kokkos::atomic_compare_exchange(word, expected, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T add(T* word, T amount) {
  return kOneThread ? plain_swap(word, *word + amount) : Kokkos::atomic_fetch_add(word, amount);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T fetch_min(T* word, T value) {
  return kOneThread ? plain_swap(word, least(*word, value)) : Kokkos::atomic_fetch_min(word, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T set_bits(T* word, T bits) {
  return kOneThread ? plain_swap(word, *word | bits) : Kokkos::atomic_fetch_or(word, bits);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T clear_bits(T* word, T bits) {
  return kOneThread ? plain_swap(word, *word & ~bits) : Kokkos::atomic_fetch_and(word, ~bits);
}

}  // namespace atomic
}  // namespace qapx

#include "qapx/core/compat/loops.hpp"
