// Uses a relaxation that did not prune its node to choose the branching, and to round to a
// permutation.
#pragma once

#include "qapx/core/qap/exact/detail/enumeration.hpp"
#include "qapx/core/qap/exact/detail/node.hpp"

namespace qapx::qap::detail {

class Branching {
 public:
  explicit Branching(const Subproblem& part);

  /// The line whose children should be the easiest to close.
  [[nodiscard]] Line choose(std::span<const PairingBound> pairings) const;

  /// Returns one child for each orbit on the line. The children inherit `parent`'s warm start.
  [[nodiscard]] std::vector<Node> children(const Node& parent, Line line) const;

 private:
  /// The orbits of the other side: those of the locations for a facility's line, and the reverse.
  [[nodiscard]] const std::vector<int>& orbits_across(Side side) const {
    return side == Side::facilities ? location_orbits_ : facility_orbits_;
  }

  const Subproblem& part_;
  std::vector<int> facility_orbits_;
  std::vector<int> location_orbits_;
};

/// Rounds the relaxation to the nearest permutation of the whole problem, and improves that by
/// swaps.
Permutation round_relaxation(const Problem& whole, const Relaxation& relaxation);

}  // namespace qapx::qap::detail
