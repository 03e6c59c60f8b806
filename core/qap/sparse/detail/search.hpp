// One search of the portfolio. It tries each member once, and then shares its time among them by
// how they do. A member's trials get ever longer, so that a search of any length ends with trials
// of about its own scale. Each result is recombined with the best so far.
#pragma once

#include "qapx/core/qap/sparse/detail/members.hpp"

namespace qapx::qap::detail {

struct SearchPlan {
  std::int64_t number = 0;
  std::uint64_t seed = 0;
  double target = -HUGE_VAL;  ///< A cost of the problem.
  double end = HUGE_VAL;      ///< On the meter.
  /// Once the meter is past this, the search ends when two thirds of its time have brought nothing.
  double patience = HUGE_VAL;
  bool shares = true;      ///< Whether it builds on what other searches have put on the board.
  std::size_t memory = 0;  ///< Bytes that it may take on its device.
};

/// Returns whether it ended for want of progress, or of members.
bool run_search(const Portfolio& portfolio, const Device& device, const SearchPlan& plan,
                const Permutation& start, Meter& meter, Board& board);

}  // namespace qapx::qap::detail
