// The Gilmore-Lawler bound. Facility i at location k costs at least its own terms plus the least
// scalar product of its flows and that location's distances. The best linear assignment under
// these estimates costs no more than any permutation.
#pragma once

#include <functional>
#include <optional>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// The bound for a valid problem, in O(n^3) time and two n x n matrices of memory. Empty if
/// `give_up`, which is asked every O(n^2) steps, returns true.
std::optional<Cost> gilmore_lawler_bound(
    const Problem& problem, const std::function<bool()>& give_up = [] { return false; });

/// The estimates themselves, of each facility at each location.
std::optional<Matrix<Cost>> gilmore_lawler_costs(const Problem& problem,
                                                 const std::function<bool()>& give_up);

}  // namespace qapx::qap
