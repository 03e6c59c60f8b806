// What is left of a problem once some facilities have their locations.
#pragma once

#include <span>
#include <vector>

#include "qapx/core/qap/model/instance.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

struct Subproblem {
  /// The pinned facilities are in its linear term and its constant, so its costs are the whole's.
  Problem problem;
  std::vector<int> facilities;  ///< Each facility's index in the whole problem, ascending.
  std::vector<int> locations;   ///< The same for the locations.
  Permutation pinned;           ///< For each of the whole's facilities, its pin or kNobody.

  /// Extends a permutation of the subproblem to one of the whole problem.
  [[nodiscard]] Permutation complete(std::span<const int> permutation) const;
};

/// No pin may contradict another.
Subproblem subproblem(const Problem& whole, std::span<const Pairing> pins);

/// The indices below `count` that are not among `taken`.
std::vector<int> others(std::span<const int> taken, int count);

}  // namespace qapx::qap::detail
