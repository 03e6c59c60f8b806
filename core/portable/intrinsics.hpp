// Warp and packed-arithmetic instructions, each with a portable twin in which a warp is one thread.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "qapx/core/portable/macros.hpp"

#if defined(QAPX_EMULATED_WARP)
#include "qapx/core/portable/detail/emulation.hpp"
#endif

namespace qapx {

/// The lanes of a warp in the code being compiled. Host code that sizes a launch needs
/// kDeviceWarpSize instead.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__)
inline constexpr int kWarpSize = 64;
#elif defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
inline constexpr int kWarpSize = 32;
#elif defined(QAPX_EMULATED_WARP)
inline constexpr int kWarpSize = QAPX_EMULATED_WARP;
#else
inline constexpr int kWarpSize = 1;
#endif

/// N values that move together, in the widest loads and stores that their size allows.
template <class T, int N>
struct __attribute__((may_alias)) Pack {
  alignas(N * sizeof(T) % 16 == 0 ? 16 : N * sizeof(T) % 8 == 0 ? 8 : 4) T at[N];
};

/// The packs that start at `values`, which must be aligned for them.
template <int N, class T>
QAPX_INLINE const Pack<T, N>* packs(const T* values) {
  return reinterpret_cast<const Pack<T, N>*>(values);
}

template <int N, class T>
QAPX_INLINE Pack<T, N>* packs(T* values) {
  return reinterpret_cast<Pack<T, N>*>(values);
}

template <class T>
QAPX_INLINE constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
QAPX_INLINE constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

template <class T>
QAPX_INLINE constexpr void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}

template <class T>
QAPX_INLINE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
QAPX_INLINE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The bit pattern of a double. For values that are not negative, it sorts as they do.
QAPX_INLINE std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// 1 / sqrt(value). On a GPU it costs as much as one division, and is as accurate.
QAPX_INLINE double reciprocal_sqrt(double value) {
#if defined(__CUDA_ARCH__)
  return ::rsqrt(value);
#else
  return 1 / std::sqrt(value);
#endif
}

/// The first 16-byte boundary in a team's level-0 scratch. It also tells CUDA's compiler which
/// memory that is, and that a block of threads holds one team. HIP's compiler infers the memory
/// from the pointer.
QAPX_INLINE std::byte* align_scratch(void* memory) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(blockDim.z == 1);
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(memory));
  return static_cast<std::byte*>(__cvta_shared_to_generic(round_up(address, 16U)));
#else
  return static_cast<std::byte*>(memory) + (-reinterpret_cast<std::uintptr_t>(memory) & 15);
#endif
}

namespace detail {

/// The value of the lane whose number differs from this one's in the bits of `mask`.
template <class Word>
QAPX_INLINE Word shuffle_xor(Word value, [[maybe_unused]] int mask) {
#if defined(__CUDA_ARCH__)
  return __shfl_xor_sync(~0U, value, mask);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl_xor(value, mask, kWarpSize);
#elif defined(QAPX_EMULATED_WARP)
  const int lane = emulation::Member::team_rank() % kWarpSize;
  return static_cast<Word>(emulation::share(value)[lane ^ mask]);
#else
  return value;
#endif
}

}  // namespace detail

/// The least value in the warp. All its threads must call.
QAPX_INLINE std::uint32_t warp_min(std::uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  value = __reduce_min_sync(~0U, value);
#else
  for (int step = 1; step < kWarpSize; step *= 2) {
    value = least(value, detail::shuffle_xor(value, step));
  }
#endif
  return value;
}

QAPX_INLINE std::uint64_t warp_min(std::uint64_t value) {
  const auto own_high = static_cast<std::uint32_t>(value >> 32);
  const std::uint32_t high = warp_min(own_high);
  const std::uint32_t low = warp_min(own_high == high ? static_cast<std::uint32_t>(value) : ~0U);
  return std::uint64_t{high} << 32 | low;
}

/// The sum over the warp, modulo the type's range. All its threads must call.
QAPX_INLINE std::uint64_t warp_sum(std::uint64_t value) {
  for (int step = 1; step < kWarpSize; step *= 2) value += detail::shuffle_xor(value, step);
  return value;
}

QAPX_INLINE std::uint32_t warp_sum(std::uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int step = 1; step < kWarpSize; step *= 2) value += detail::shuffle_xor(value, step);
  return value;
#endif
}

/// `sum` plus the dot product of four unsigned bytes with four signed 16-bit values, two a word.
QAPX_INLINE std::uint32_t dot_bytes(std::uint32_t bytes, std::uint32_t first_halves,
                                    std::uint32_t last_halves, std::uint32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(first_halves), "r"(bytes));
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(last_halves), "r"(bytes));
#else
  const std::uint64_t halves = std::uint64_t{last_halves} << 32 | first_halves;
  for (int i = 0; i < 4; ++i) {
    sum += (bytes >> 8 * i & 0xff) * static_cast<std::int16_t>(halves >> 16 * i);
  }
#endif
  return sum;
}

}  // namespace qapx
