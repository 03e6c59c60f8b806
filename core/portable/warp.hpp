// Moving values between the threads of a warp, all of which must call, and hints for loads. Without
// warp instructions a warp is one thread.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx {

/// A bit for each lane of a warp. HIP's host code must agree with its kernels, so it has 64 bits
/// there even for a GPU whose warps have 32 lanes.
#if defined(__HIPCC__)
using LaneMask = std::uint64_t;
#else
using LaneMask = std::conditional_t<(kWarpSize > 32), std::uint64_t, std::uint32_t>;
#endif

/// Returns a mask whose bit i is set if lane i passed true.
QAPX_INLINE LaneMask warp_ballot(bool yes) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, yes);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __ballot(yes);
#elif defined(QAPX_EMULATED_WARP)
  const std::uint64_t* const votes = emulation::share(yes ? 1 : 0);
  LaneMask mask = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) mask |= static_cast<LaneMask>(votes[lane] << lane);
  return mask;
#else
  return yes ? 1 : 0;
#endif
}

namespace detail {

QAPX_INLINE std::uint32_t shuffle(std::uint32_t word, [[maybe_unused]] int from) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, word, from);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl(word, from & (kWarpSize - 1), kWarpSize);
#elif defined(QAPX_EMULATED_WARP)
  return static_cast<std::uint32_t>(emulation::share(word)[from & (kWarpSize - 1)]);
#else
  return word;
#endif
}

}  // namespace detail

/// The value of the lane `from`, modulo the warp's size.
template <class T>
QAPX_INLINE T warp_read(T value, [[maybe_unused]] int from) {
  if constexpr (kWarpSize > 1) {
    std::uint32_t words[divide_up(sizeof(T), sizeof(std::uint32_t))] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    QAPX_UNROLL
    for (std::uint32_t& word : words) word = detail::shuffle(word, from);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  }
  return value;
}

/// The sum over this lane and those below it.
QAPX_INLINE std::uint64_t warp_prefix(std::uint64_t value, int lane) {
  for (int step = 1; step < kWarpSize; step *= 2) {
    const std::uint64_t lower = warp_read(value, lane - step);
    if (lane >= step) value += lower;
  }
  return value;
}

/// The position of the lowest set bit, of which there must be one.
QAPX_INLINE int lowest_bit(std::uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// The same for 64 bits. It is a template so that narrower arguments choose the one above.
template <class Bits>
requires(std::is_integral_v<Bits> && sizeof(Bits) == 8) QAPX_INLINE int lowest_bit(Bits bits) {
#if defined(__CUDA_ARCH__)
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// The number of set bits.
QAPX_INLINE int popcount(std::uint32_t bits) {
#if defined(__CUDA_ARCH__)
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

QAPX_INLINE int popcount(std::uint64_t bits) {
#if defined(__CUDA_ARCH__)
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

/// Loads a number that will not be needed again, so that the caches keep others.
template <class T>
QAPX_INLINE T load_once(const T* value) {
#if defined(__CUDA_ARCH__)
  return __ldcs(value);
#else
  return *value;
#endif
}

/// On a CPU, prefetches memory that will soon be read.
QAPX_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  __builtin_prefetch(address);
#endif
}

/// On a CPU, prefetches the memory one kilobyte ahead. The hardware prefetcher loses track of a
/// sequential stream among scattered reads.
QAPX_INLINE void read_ahead(const void* here) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the array.
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(here) + 1024));
}

}  // namespace qapx
