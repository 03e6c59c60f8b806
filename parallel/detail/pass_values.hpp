#pragma once

#include <span>
#include <vector>

#include "qapx/core/peers.hpp"

namespace qapx::parallel::detail {

/// Returns on part `to` the values of part `from`. Only those two call, and they may be the same.
template <class T>
std::vector<T> pass_values(Peers& peers, int from, int to, std::span<const T> values) {
  if (from == to) return {values.begin(), values.end()};
  if (peers.self() == to) return peers.receive<T>(from);
  peers.send(to, values);
  return {};
}

}  // namespace qapx::parallel::detail
