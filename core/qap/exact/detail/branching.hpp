// What a relaxation that could not close its node is still good for.
#pragma once

#include "qapx/core/qap/exact/detail/enumeration.hpp"
#include "qapx/core/qap/exact/detail/node.hpp"

namespace qapx::qap::detail {

class Branching {
 public:
  explicit Branching(const Subproblem& part);

  /// The line whose children should be the easiest to close.
  [[nodiscard]] Line choose(std::span<const PairingBound> pairings) const;

  /// One for each orbit on the line. They have `parent`'s warm start.
  [[nodiscard]] std::vector<Node> children(const Node& parent, Line line) const;

 private:
  /// Of the side across a line.
  [[nodiscard]] const std::vector<int>& orbits_across(Side side) const {
    return side == Side::facilities ? location_orbits_ : facility_orbits_;
  }

  const Subproblem& part_;
  std::vector<int> facility_orbits_;
  std::vector<int> location_orbits_;
};

/// The permutation of the whole that is nearest to the relaxation, and then improved by swaps.
Permutation round_relaxation(const Problem& whole, const Relaxation& relaxation);

}  // namespace qapx::qap::detail
