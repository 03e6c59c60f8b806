// The linear assignment problem, by shortest augmenting paths.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// An optimal matching of the rows added so far. The columns' prices prove it: each row has a
/// column at which its cost minus the price is least. There may be more columns than rows.
template <class Value>
class Matching {
 public:
  explicit Matching(const Matrix<Value>& costs)
      : costs_(costs),
        column_of_(costs.rows(), kNobody),
        row_at_(costs.columns(), kNobody),
        reached_from_(costs.columns()),
        order_(costs.columns()),
        price_(costs.columns()),
        length_(costs.columns()) {}

  void add(int row) {
    const int settled = search_from(row);
    int column = order_[settled - 1];
    const Value path = length_[column];
    for (int k = 0; k < settled; ++k) price_[order_[k]] += length_[order_[k]] - path;
    while (column != kNobody) {
      row_at_[column] = reached_from_[column];
      std::swap(column, column_of_[row_at_[column]]);
    }
  }

  /// Matches all rows anew, after the costs have changed.
  void solve() {
    std::ranges::fill(column_of_, kNobody);
    std::ranges::fill(row_at_, kNobody);
    std::ranges::fill(price_, 0);
    for (int row = 0; row < costs_.rows(); ++row) add(row);
  }

  [[nodiscard]] const Permutation& columns() const { return column_of_; }
  [[nodiscard]] const std::vector<Value>& prices() const { return price_; }

 private:
  /// Dijkstra's search to the nearest vacant column. Returns the number of columns it settled,
  /// which stand at the front of `order_` with the vacant one last.
  int search_from(int row) {
    const int n = costs_.columns();
    std::iota(order_.begin(), order_.end(), 0);
    length_.assign(n, std::numeric_limits<Value>::max());
    Value offset = 0;
    for (int settled = 0;; ++settled) {
      const std::span<const Value> costs = costs_.row(row);
      int nearest = settled;
      Value least = std::numeric_limits<Value>::max();
      for (int k = settled; k < n; ++k) {
        const int column = order_[k];
        if (const Value via = offset + (costs[column] - price_[column]); via < length_[column]) {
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

  const Matrix<Value>& costs_;
  std::vector<int> column_of_;
  std::vector<int> row_at_;
  std::vector<int> reached_from_;
  std::vector<int> order_;
  std::vector<Value> price_;
  std::vector<Value> length_;
};

}  // namespace qapx::qap::detail
