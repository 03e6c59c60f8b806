// Symmetries of a subproblem. If one maps a child to another, only one of the two need be explored.
#pragma once

#include <vector>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

enum class Side { facilities, locations };

/// For each facility or location, the lowest one to which a symmetry of that side alone takes it.
/// The search for symmetries is limited, so it may miss some, but it never claims a false one.
std::vector<int> orbits(const Problem& problem, Side side);

/// The same, but only for symmetries that exchange two and fix the rest. These still hold when any
/// of the others are pinned.
std::vector<int> twins(const Problem& problem, Side side);

}  // namespace qapx::qap::detail
