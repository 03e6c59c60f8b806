// Symmetries of a subproblem. Of the children that one maps to each other, one is enough.
#pragma once

#include <vector>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

enum class Side { facilities, locations };

/// For each facility or location, the lowest one to which a symmetry of that side alone takes it.
/// The search for symmetries is limited, so it may miss some, but it never claims a false one.
std::vector<int> orbits(const Problem& problem, Side side);

/// The same for symmetries that exchange just two. Those survive any pins on the others.
std::vector<int> twins(const Problem& problem, Side side);

}  // namespace qapx::qap::detail
