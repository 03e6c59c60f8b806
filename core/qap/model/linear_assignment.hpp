#pragma once

#include <functional>
#include <optional>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// The least sum of one entry from each row and each column of a square matrix, by shortest
/// augmenting paths in O(n^3) time. No such sum of magnitudes may exceed kMaxCost. Empty if
/// `give_up`, which is polled once for each row, returns true.
std::optional<Cost> linear_assignment_cost(const Matrix<Cost>& costs,
                                           const std::function<bool()>& give_up);

/// The column of each row in that sum.
std::optional<Permutation> linear_assignment(const Matrix<Cost>& costs,
                                             const std::function<bool()>& give_up);

}  // namespace qapx::qap
