// The projected eigenvalue bound of Hadley, Rendl and Wolkowicz (1992).
//
// The means of the rows and columns of both matrices make a linear term. What remains of the cost
// is at least the least scalar product of the eigenvalues of their symmetric parts, less the
// greatest one of the singular values of their skew parts.
#pragma once

#include "qapx/core/qap/exact/detail/assignment_bound.hpp"

namespace qapx::qap::detail {

/// The bound without the problem's constant, lowered by an allowance for rounding. It takes O(n^3)
/// time. The problem has a linear term and at least two facilities.
AssignmentBound projection_bound(const Problem& problem, const GiveUp& give_up);

/// About how long it takes on one core.
double projection_seconds(int size);

}  // namespace qapx::qap::detail
