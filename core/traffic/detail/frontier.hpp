// The frontier of a search in a team's kernel. This header holds device code.
#pragma once

#include <type_traits>

#include "qapx/core/portable/loops.hpp"
#include "qapx/core/traffic/planners/band.hpp"
#include "qapx/core/traffic/planners/heap.hpp"

namespace qapx::traffic::detail {

/// Atomic operations on a GPU, and plain ones where a team is a single thread.
struct TeamAtomics {
  template <class T>
  QAPX_INLINE static T add(T* word, T amount) {
    return kOnGpu ? atomic::add(word, amount) : atomic::plain_swap(word, *word + amount);
  }
  template <class T>
  QAPX_INLINE static T lower(T* word, T value) {
    return kOnGpu ? atomic::fetch_min(word, value) : atomic::plain_swap(word, least(*word, value));
  }
  template <class T>
  QAPX_INLINE static T clear_bits(T* word, T bits) {
    return kOnGpu ? atomic::clear_bits(word, bits) : atomic::plain_swap(word, *word & ~bits);
  }
};

using Frontier = std::conditional_t<kWideTeams, Band<TeamAtomics>, Heap>;

}  // namespace qapx::traffic::detail
