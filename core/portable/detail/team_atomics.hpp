// Atomic operations on memory that only one team uses, such as its scratch. They are plain ones
// where a team is one thread.
#pragma once

#include <cstdint>

#include "qapx/core/portable/loops.hpp"

namespace qapx::detail::team_atomic {

/// Returns what the word held before.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T add(T* word, T amount) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicAdd(word, amount);
#else
  return kWideTeams ? atomic::add(word, amount) : atomic::plain_swap(word, *word + amount);
#endif
}

/// A GPU's scratch memory has only a 32-bit atomic add instruction, so the halves are added one
/// after the other. The sum is complete once the team has passed a barrier.
KOKKOS_FORCEINLINE_FUNCTION void add(std::uint64_t* word, std::uint64_t amount) {
#if defined(__CUDA_ARCH__)
  auto* const halves = reinterpret_cast<std::uint32_t*>(word);
  const auto low = static_cast<std::uint32_t>(amount);
  const std::uint32_t carry = add(halves, low) > ~low ? 1 : 0;
  const std::uint32_t high = static_cast<std::uint32_t>(amount >> 32) + carry;
  if (high != 0) add(halves + 1, high);
#else
  kWideTeams ? atomic::add(word, amount) : * word += amount;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void set_bits(std::uint32_t* word, std::uint32_t bits) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  atomicOr(word, bits);
#else
  kWideTeams ? atomic::set_bits(word, bits) : * word |= bits;
#endif
}

/// Returns what the word held before.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T compare_exchange(T* word, T expected, T value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return static_cast<T>(atomicCAS(reinterpret_cast<Bits*>(word), static_cast<Bits>(expected),
                                  static_cast<Bits>(value)));
#else
  if (kWideTeams) return atomic::compare_exchange(word, expected, value);
  return *word == expected ? atomic::plain_swap(word, value) : *word;
#endif
}

}  // namespace qapx::detail::team_atomic
