// Moves open nodes to the ranks that have run out of them.
#pragma once

#include "qapx/core/qap/exact/detail/frontier.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::qap::detail {

struct RankLoad {
  Frontier::Load nodes;
  std::int64_t capacity = 0;  ///< The nodes that its workers can have at once.
};

struct Theft {
  int victim;
  int thief;
  std::int64_t count;
};

/// A rank with no node waiting evens its load with the rank that has most waiting.
std::vector<Theft> plan_thefts(std::vector<RankLoad> loads);

/// Collective, with the same thefts on all ranks. Nodes travel with their warm starts, and none is
/// under way when it returns.
void carry_out(const parallel::Communicator& ranks, const Root& root, Frontier& frontier,
               std::span<const Theft> thefts);

}  // namespace qapx::qap::detail
