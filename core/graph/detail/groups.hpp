// Groups of vertices that span parts. The part that owns a group's id keeps its figures, and both
// functions are collective.
#pragma once

#include <cstdint>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// `groups` has, by local index, the id of some member of each own vertex's group. This replaces it
/// by the least id in the group.
void name_by_least(const Graph& graph, const Buffer<Id>& groups);

struct GroupCount {
  std::int64_t groups;
  std::int64_t largest;  ///< The size of the largest group.
};

/// Counts the distinct ids among all parts' `groups`. They need not be those of members.
GroupCount count_groups(const Graph& graph, const Buffer<Id>& groups);

}  // namespace qapx::graph::detail
