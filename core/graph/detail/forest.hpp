#pragma once

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// Gives each own vertex the least index in its component of `block`, which must be symmetric.
void find_roots(const Device& device, const Block& block, const Buffer<Index>& roots);

}  // namespace qapx::graph
