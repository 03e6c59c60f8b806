#pragma once

#include <algorithm>
#include <map>

#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::graph {

/// The most frequent value in a sample of `values`, which must not be empty.
template <class T>
static T commonest(const Device& device, const Buffer<T>& values) {
  constexpr std::size_t kPolled = 256;
  const Buffer<T> polled(device, "qapx::graph::polled", kPolled);
  const T* const value = values.data();
  const std::size_t count = values.size();
  T* const answer = polled.data();
  for_each(
      device, "qapx::graph::poll", kPolled,
      KOKKOS_LAMBDA(std::size_t i) { answer[i] = value[mix(i) % count]; });
  std::map<T, int> votes;
  for (const T vote : polled.read()) ++votes[vote];
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace qapx::graph
