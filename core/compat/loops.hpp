// The names of release 0.1 for what portable/loops.hpp defines.
#pragma once

#include "qapx/core/portable/loops.hpp"

namespace qapx {

template <class Amount, class Emit>
static void running_sum(const Device& device, const char* label, std::size_t count,
                        const Amount& amount, const Emit& emit) {
  exclusive_scan(device, label, count, amount, emit);
}

template <class T>
QAPX_INLINE std::size_t first_not_below(const T* values, std::size_t count, T value) {
  return lower_bound(values, count, value);
}

namespace atomic {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T swap_if(T* word, T expected, T value) {
  return compare_exchange(word, expected, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lower(T* word, T value) {
  return fetch_min(word, value);
}

}  // namespace atomic
}  // namespace qapx
