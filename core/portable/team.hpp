// The threads that share one search, and the memory they share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx {

/// Hands out 16-byte-aligned pieces of one block. Without a block it only counts, so the code that
/// lays a workspace out also sizes it.
class Arena {
 public:
  QAPX_INLINE explicit Arena(std::byte* base = nullptr) : base_(base) {}

  template <class T>
  QAPX_INLINE T* take(std::size_t count) {
    // A null test would hide from the GPU compiler that the piece lies in scratch memory.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    T* const piece = reinterpret_cast<T*>(base_ + used_);
#else
    T* const piece = base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + used_);
#endif
    used_ += round_up<std::size_t>(count * sizeof(T), 16);
    return piece;
  }

  [[nodiscard]] QAPX_INLINE std::size_t used() const { return used_; }

 private:
  std::byte* base_;
  std::size_t used_ = 0;
};

/// Loops and reductions over a Kokkos team member, or anything else with `team_rank`, `team_size`
/// and `team_barrier`. On a GPU the size must be a multiple of the warp's.
template <class Member>
class Team {
 public:
  /// `slots` is shared by the team, and holds two words for each warp.
  QAPX_INLINE Team(const Member& member, std::uint64_t* slots) : member_(member), slots_(slots) {}

  [[nodiscard]] QAPX_INLINE int rank() const { return member_.team_rank(); }
  [[nodiscard]] QAPX_INLINE int size() const { return member_.team_size(); }
  [[nodiscard]] QAPX_INLINE bool leads() const { return rank() == 0; }
  QAPX_INLINE void barrier() const { member_.team_barrier(); }

  /// Spreads body(0 .. count - 1) over the threads, with no barrier. An index always goes to the
  /// same thread.
  template <class Body>
  QAPX_INLINE void each(int count, Body&& body) const {
    QAPX_ROLLED
    for (int i = rank(); i < count; i += size()) body(i);
  }

  template <class To, class From>
  QAPX_INLINE void copy(To* to, const From* from, int count) const {
    each(count, [&](int i) { to[i] = static_cast<To>(from[i]); });
  }

  /// Runs `body` on one thread, between two barriers.
  template <class Body>
  QAPX_INLINE void once(Body&& body) const {
    barrier();
    if (leads()) body();
    barrier();
  }

  /// The least of all threads' values. Includes a barrier, as do the reductions below.
  QAPX_INLINE std::uint64_t min(std::uint64_t value) {
    return reduce(
        value, ~std::uint64_t{0}, [](std::uint64_t a, std::uint64_t b) { return least(a, b); },
        [](std::uint64_t a) { return warp_min(a); });
  }

  QAPX_INLINE std::int64_t min(std::int64_t value) {
    constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
    return static_cast<std::int64_t>(min(static_cast<std::uint64_t>(value) ^ kSign) ^ kSign);
  }

  /// The sum of all threads' integers, wrapping.
  template <class Integer>
  QAPX_INLINE Integer sum(Integer value) {
    using Word = std::make_unsigned_t<Integer>;
    return static_cast<Integer>(reduce(
        static_cast<Word>(value), 0, [](std::uint64_t a, std::uint64_t b) { return a + b; },
        [](std::uint64_t a) { return warp_sum(static_cast<Word>(a)); }));
  }

 private:
  template <class Join, class OverWarp>
  QAPX_INLINE std::uint64_t reduce(std::uint64_t value, std::uint64_t identity, Join join,
                                   OverWarp over_warp) {
    value = over_warp(value);
    const unsigned warps = static_cast<unsigned>(size()) / kWarpSize;
    if (warps == 1) {
      barrier();
      return value;
    }
    // Reductions alternate between two sets of slots, so the next one cannot overwrite what a slow
    // thread has yet to read.
    turn_ = warps - turn_;
    const auto thread = static_cast<unsigned>(rank());
    if (thread % kWarpSize == 0) slots_[turn_ + thread / kWarpSize] = value;
    barrier();
    if constexpr (kWarpSize >= 32) {  // A team has at most 32 warps.
      value = thread % kWarpSize < warps ? slots_[turn_ + thread % kWarpSize] : identity;
    } else {
      value = identity;
      for (unsigned warp = 0; warp < warps; ++warp) value = join(value, slots_[turn_ + warp]);
    }
    return over_warp(value);
  }

  const Member& member_;
  std::uint64_t* slots_;
  unsigned turn_ = 0;
};

/// The member of a team of one, whose loops the compiler can vectorise.
struct Alone {
  static constexpr int team_rank() { return 0; }
  static constexpr int team_size() { return 1; }
  static constexpr void team_barrier() {}
};

}  // namespace qapx
