#include "qapx/core/qap/model/lower_bound.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/qap/model/linear_assignment.hpp"

namespace qapx::qap {
namespace {

/// A row without its diagonal entry, sorted.
template <class Order>
std::vector<Cost> sorted_row(const Matrix<Cost>& matrix, int index, Order order) {
  std::vector<Cost> row(matrix.row(index).begin(), matrix.row(index).end());
  row.erase(row.begin() + index);
  std::ranges::sort(row, order);
  return row;
}

}  // namespace

std::optional<Matrix<Cost>> gilmore_lawler_costs(const Problem& problem,
                                                 const std::function<bool()>& give_up) {
  const int n = problem.size();
  std::vector<std::vector<Cost>> distances;
  for (int k = 0; k < n; ++k) {
    if (give_up()) return std::nullopt;
    distances.push_back(sorted_row(problem.distance, k, std::greater()));
  }

  Matrix<Cost> estimates = problem.linear.empty() ? Matrix<Cost>(n, n) : problem.linear;
  for (int i = 0; i < n; ++i) {
    if (give_up()) return std::nullopt;
    // Opposite orders give the least product, whatever the signs. Sparse flows skip their zeros.
    const std::vector<Cost> flows = sorted_row(problem.flow, i, std::less());
    const auto [zeros, positives] = std::equal_range(flows.begin(), flows.end(), Cost{0});
    for (int k = 0; k < n; ++k) {
      const auto far_first = distances[k].begin();
      const Cost own = problem.flow(i, i) * problem.distance(k, k);
      estimates(i, k) += std::inner_product(flows.begin(), zeros, far_first, own) +
                         std::inner_product(positives, flows.end(),
                                            far_first + (positives - flows.begin()), Cost{0});
    }
  }
  return estimates;
}

std::optional<Cost> gilmore_lawler_bound(const Problem& problem,
                                         const std::function<bool()>& give_up) {
  const std::optional<Matrix<Cost>> estimates = gilmore_lawler_costs(problem, give_up);
  if (!estimates) return std::nullopt;
  const std::optional<Cost> least = linear_assignment_cost(*estimates, give_up);
  if (!least) return std::nullopt;
  return problem.constant + *least;
}

}  // namespace qapx::qap
