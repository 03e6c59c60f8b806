// One search of the portfolio. It tries each member once, and then shares its time among them by
// how they do. A member's trials double in length, so the last trials of any search are a fair
// share of its time. Each result is recombined with the best so far.
#pragma once

#include "qapx/core/qap/sparse/detail/members.hpp"

namespace qapx::qap::detail {

struct SearchPlan {
  std::int64_t number = 0;
  std::uint64_t seed = 0;
  double target = -HUGE_VAL;  ///< A cost of the problem.
  double end = HUGE_VAL;      ///< The meter's reading at which the search ends.
  /// Once the meter is past this, the search ends when two thirds of its time have brought nothing.
  double patience = HUGE_VAL;
  bool shares = true;      ///< Whether it builds on what other searches have put on the board.
  std::size_t memory = 0;  ///< Bytes that it may take on its device.
};

/// Returns whether the search ended because it stalled, or had no members left to try.
bool run_search(const Portfolio& portfolio, const Device& device, const SearchPlan& plan,
                const Permutation& start, Meter& meter, Board& board);

}  // namespace qapx::qap::detail
