// Depth-first branch and bound under the Gilmore-Lawler bound, in exact integers. Its nodes take
// microseconds, so it finishes small subproblems, and sparse ones, sooner than one DNN bound would.
// The branching rule is Mautor and Roucairol's (1994).
#pragma once

#include "qapx/core/qap/exact/detail/orbits.hpp"
#include "qapx/core/qap/exact/detail/root.hpp"

namespace qapx::qap::detail {

/// A row or column of the assignment matrix to branch on: one facility with a child for each
/// location, or one location with a child for each facility.
struct Line {
  Side side = Side::facilities;
  int index = 0;

  [[nodiscard]] Pairing with(int other) const {
    return side == Side::facilities ? Pairing{index, other} : Pairing{other, index};
  }
};

/// The budget of an enumeration. Work is counted in the seconds that a typical core would take, so
/// the result does not depend on the clock.
struct Effort {
  double most = 0;
  double sure = 0;  ///< After this much work, it continues only if it may finish within `most`.
};

struct Enumerated {
  bool finished = false;  ///< If so, no permutation of at most the cutoff was missed.
  bool found = false;     ///< Whether some permutation costs at most the cutoff.
  Permutation best;
  Cost bound = 0;  ///< The Gilmore-Lawler bound of the whole.
  Line line;       ///< The best line on which to branch at the top.
  std::int64_t nodes = 0;
};

/// The problem has a linear term and zero diagonals, and its costs differ by multiples of `step`.
Enumerated enumerate(const Problem& problem, Cost cutoff, Cost step, Effort effort,
                     const GiveUp& give_up);

}  // namespace qapx::qap::detail
