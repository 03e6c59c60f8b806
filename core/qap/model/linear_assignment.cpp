#include "qapx/core/qap/model/linear_assignment.hpp"

#include <limits>
#include <numeric>
#include <utility>

namespace qapx::qap {
namespace {

/// An optimal matching of the rows added so far. The columns' prices prove it: each row has a
/// column at which its cost minus the price is least.
class Matching {
 public:
  explicit Matching(const Matrix<Cost>& costs)
      : costs_(costs),
        column_of_(costs.rows(), kNobody),
        row_at_(costs.rows(), kNobody),
        reached_from_(costs.rows()),
        order_(costs.rows()),
        price_(costs.rows()),
        length_(costs.rows()) {}

  void add(int row) {
    const int settled = search_from(row);
    int column = order_[settled - 1];
    const Cost path = length_[column];
    for (int k = 0; k < settled; ++k) price_[order_[k]] += length_[order_[k]] - path;
    while (column != kNobody) {
      row_at_[column] = reached_from_[column];
      std::swap(column, column_of_[row_at_[column]]);
    }
  }

  [[nodiscard]] const Permutation& columns() const { return column_of_; }

 private:
  /// Dijkstra's search to the nearest vacant column. Returns the number of columns it settled,
  /// which stand at the front of `order_` with the vacant one last.
  int search_from(int row) {
    const int n = costs_.rows();
    std::iota(order_.begin(), order_.end(), 0);
    length_.assign(n, std::numeric_limits<Cost>::max());
    Cost offset = 0;
    for (int settled = 0;; ++settled) {
      const std::span<const Cost> costs = costs_.row(row);
      int nearest = settled;
      Cost least = std::numeric_limits<Cost>::max();
      for (int k = settled; k < n; ++k) {
        const int column = order_[k];
        if (const Cost via = offset + (costs[column] - price_[column]); via < length_[column]) {
          length_[column] = via;
          reached_from_[column] = row;
        }
        if (length_[column] < least || (length_[column] == least && row_at_[column] == kNobody)) {
          least = length_[column];
          nearest = k;
        }
      }
      std::swap(order_[settled], order_[nearest]);
      const int column = order_[settled];
      row = row_at_[column];
      if (row == kNobody) return settled + 1;
      offset = least - (costs_(row, column) - price_[column]);
    }
  }

  const Matrix<Cost>& costs_;
  std::vector<int> column_of_;
  std::vector<int> row_at_;
  std::vector<int> reached_from_;
  std::vector<int> order_;
  std::vector<Cost> price_;
  std::vector<Cost> length_;
};

}  // namespace

std::optional<Permutation> linear_assignment(const Matrix<Cost>& costs,
                                             const std::function<bool()>& give_up) {
  Matching matching(costs);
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
