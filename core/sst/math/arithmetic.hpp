// The arithmetic that this folder's code shares. That code is written once for two shapes: a team
// of threads that solves one problem in scalars, and one thread with a problem in each lane of a
// vector.
//
// Lanes cannot branch apart, so a lane that has finished keeps its values by `mask ? new : old`.
// Its result therefore never depends on its neighbours, nor on how rows were cut into batches.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include "qapx/core/portable/fold.hpp"

// Unlike QAPX_UNROLL it acts on CPUs too, whose compilers would give up on nested loops.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define QAPX_FLATTEN QAPX_UNROLL
#else
#define QAPX_FLATTEN _Pragma("GCC unroll 16")
#endif

namespace qapx::sst {

/// The most warps in a team. A host uses the same bound.
inline constexpr int kMostWarps = 16;

template <class Real>
QAPX_INLINE Real root(Real x) {
  if constexpr (std::is_same_v<Real, float>) {
    return ::sqrtf(x);
  } else if constexpr (std::is_same_v<Real, double>) {
    return ::sqrt(x);
  } else {
    QAPX_FLATTEN
    for (unsigned lane = 0; lane < sizeof x / sizeof x[0]; ++lane) x[lane] = root(x[lane]);
    return x;
  }
}

template <class Real>
QAPX_INLINE Real inverse_root(Real x) {
  if constexpr (std::is_same_v<Real, double>) {
    return reciprocal_sqrt(x);
  } else {
    return 1 / root(x);
  }
}

template <class Real>
QAPX_INLINE Real magnitude(Real x) {
  return x < 0 ? -x : x;
}

template <class Mask>
QAPX_INLINE bool any(Mask mask) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return mask;
  } else {
    auto all = mask[0];
    for (unsigned lane = 1; lane < sizeof mask / sizeof all; ++lane) all |= mask[lane];
    return all != 0;
  }
}

/// N numbers or vectors that a thread takes at once. On a GPU that is one 16-byte load.
template <class Real, int N>
struct __attribute__((may_alias)) Block {
  alignas(sizeof(Real) > 16 ? sizeof(Real) : 16) Real at[N];

  QAPX_INLINE Real operator[](int k) const { return at[k]; }

  QAPX_INLINE static Block* of(Real* values) { return reinterpret_cast<Block*>(values); }
  QAPX_INLINE static const Block* of(const Real* values) {
    return reinterpret_cast<const Block*>(values);
  }
};

// With these, a block can stand in for a CPU's vector.
template <class Real, int N>
QAPX_INLINE Block<Real, N> operator+(Block<Real, N> a, const Block<Real, N>& b) {
  QAPX_FLATTEN
  for (int k = 0; k < N; ++k) a.at[k] += b[k];
  return a;
}

template <class Real, int N>
QAPX_INLINE Block<Real, N> operator*(Block<Real, N> a, const Block<Real, N>& b) {
  QAPX_FLATTEN
  for (int k = 0; k < N; ++k) a.at[k] *= b[k];
  return a;
}

template <class Real, int N>
QAPX_INLINE Block<Real, N> operator*(Block<Real, N> a, Real factor) {
  QAPX_FLATTEN
  for (int k = 0; k < N; ++k) a.at[k] *= factor;
  return a;
}

/// The pairwise sum of the `Count` entries of a block or a vector from `first` on.
template <int Count, class Piece>
QAPX_INLINE auto sum_of_entries(const Piece& piece, int first = 0) {
  if constexpr (Count == 1) {
    return piece[first];
  } else {
    return sum_of_entries<Count / 2>(piece, first) +
           sum_of_entries<Count - Count / 2>(piece, first + Count / 2);
  }
}

/// A team's memory. Arrays go to its fast scratch while they fit, in the order of the requests, and
/// else to a slab of device memory, so a larger problem slows down gradually. If the arenas have no
/// memory, it only counts the bytes.
struct Workspace {
  std::size_t room = 0;  ///< Bytes of scratch.
  Arena scratch = Arena();
  Arena slab = Arena();

  template <class T>
  QAPX_INLINE T* take(std::size_t count) {
    if constexpr (alignof(T) > 16) slab.take<std::byte>(-slab.used() % alignof(T));  // A vector.
    const bool fits = scratch.used() + round_up<std::size_t>(count * sizeof(T), 16) <= room;
    return fits ? scratch.take<T>(count) : slab.take<T>(count);
  }
};

}  // namespace qapx::sst
