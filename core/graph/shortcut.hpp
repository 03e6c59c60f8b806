#pragma once

#include <span>

#include "qapx/core/graph/edge_list.hpp"
#include "qapx/core/peers.hpp"

namespace qapx::graph {

/// Where a vertex's label has fallen from `before` to `now`, both labels name one component. This
/// makes the new label the parent of the old, finds the roots by pointer jumping, and replaces each
/// label in `now` by its root. Labels thus cross any number of parts in about log n rounds.
/// Collective.
void shortcut(Peers& peers, std::span<const Id> before, std::span<Id> now);

}  // namespace qapx::graph
