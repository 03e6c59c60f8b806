#pragma once

#include <span>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// The facility at each location.
inline Permutation inverse(std::span<const int> permutation) {
  Permutation result(permutation.size());
  for (int i = 0; i < std::ssize(permutation); ++i) result[permutation[i]] = i;
  return result;
}

}  // namespace qapx::qap::detail
