// Whether the constraints leave any layout, and which of them conflict if they do not.
#pragma once

#include <functional>

#include "qapx/core/qap/constrained/detail/problem.hpp"

namespace qapx::qap::detail {

/// Throws InputError if counting shows that some facilities do not fit the locations that they may
/// have. The message names those facilities.
void require_room(const ConstrainedInstance& instance);

/// A layout that keeps the constraints, or an empty one if a fixed amount of backtracking cannot
/// decide. If there is none, throws an InputError that names a set of constraints that conflict.
Assignment find_layout(const ConstrainedInstance& instance, const ConstrainedProblem& problem,
                       const std::function<bool()>& stopped);

}  // namespace qapx::qap::detail
