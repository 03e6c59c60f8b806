#pragma once

#include <numeric>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// With fewer than two useful swaps, the identity or its one useful neighbour is optimal.
inline Permutation trivial_optimum(const Problem& problem) {
  Permutation identity(problem.size());
  std::iota(identity.begin(), identity.end(), 0);
  const Permutation swapped{1, 0};
  return problem.size() == 2 && cost(problem, swapped) < cost(problem, identity) ? swapped
                                                                                 : identity;
}

}  // namespace qapx::qap::detail
