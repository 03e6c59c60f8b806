// Depth-first branch and bound under the Gilmore-Lawler bound, in exact integers. Its nodes take
// microseconds, so it finishes small subproblems, and sparse ones, sooner than one DNN bound would.
// The branching rule is Mautor and Roucairol's (1994).
#pragma once

#include "qapx/core/qap/exact/detail/orbits.hpp"
#include "qapx/core/qap/exact/detail/root.hpp"

namespace qapx::qap::detail {

/// A facility to try at each location, or a location to give to each facility.
struct Line {
  Side side = Side::facilities;
  int index = 0;

  [[nodiscard]] Pairing with(int other) const {
    return side == Side::facilities ? Pairing{index, other} : Pairing{other, index};
  }
};

/// Work is counted in the seconds that a typical core would take, so it does not follow the clock.
struct Effort {
  double most = 0;
  double sure = 0;  ///< Beyond this, it goes on only at a pace that might finish within the most.
};

struct Enumerated {
  bool finished = false;  ///< Then it has missed nothing that costs the cutoff or less.
  bool found = false;     ///< Whether anything does.
  Permutation best;
  Cost bound = 0;  ///< The Gilmore-Lawler bound of the whole.
  Line line;       ///< On which the whole is best divided.
  std::int64_t nodes = 0;
};

/// The problem has a linear term and zero diagonals, and its costs differ by multiples of `step`.
Enumerated enumerate(const Problem& problem, Cost cutoff, Cost step, Effort effort,
                     const GiveUp& give_up);

}  // namespace qapx::qap::detail
