// A solve under constraints, or for several layouts. What the unconstrained solvers can take goes
// to them; the rest, and every layout after the first, goes to a LayoutFinder.
#pragma once

#include "qapx/parallel/detail/call.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// Collective. The instance is rank 0's, and the result is complete only there.
Result solve_constrained(const Executor& executor, const ConstrainedInstance& instance,
                         const Options& options, parallel::detail::Call& call,
                         const Stopwatch& began);

}  // namespace qapx::qap::detail
