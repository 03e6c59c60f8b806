#include "qapx/core/qap/model/linear_assignment.hpp"

#include "qapx/core/qap/model/detail/matching.hpp"

namespace qapx::qap {

std::optional<Permutation> linear_assignment(const Matrix<Cost>& costs,
                                             const std::function<bool()>& give_up) {
  detail::Matching matching(costs);
  for (int row = 0; row < costs.rows(); ++row) {
    if (give_up()) return std::nullopt;
    matching.add(row);
  }
  return matching.columns();
}

std::optional<Cost> linear_assignment_cost(const Matrix<Cost>& costs,
                                           const std::function<bool()>& give_up) {
  const std::optional<Permutation> columns = linear_assignment(costs, give_up);
  if (!columns) return std::nullopt;
  Cost total = 0;
  for (int row = 0; row < costs.rows(); ++row) total += costs(row, (*columns)[row]);
  return total;
}

}  // namespace qapx::qap
