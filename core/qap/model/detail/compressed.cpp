#include "qapx/core/qap/model/detail/compressed.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

Compressed::Compressed(const SparseMatrix& matrix, bool transposed)
    : starts_((transposed ? matrix.columns : matrix.rows) + 1) {
  qapx::detail::reserve_huge(columns_, matrix.entries.size());
  qapx::detail::reserve_huge(values_, matrix.entries.size());
  columns_.resize(matrix.entries.size());
  values_.resize(matrix.entries.size());
  for (const Entry& entry : matrix.entries) ++starts_[transposed ? entry.column : entry.row];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Entry& entry : matrix.entries | std::views::reverse) {
    const std::uint32_t at = --starts_[transposed ? entry.column : entry.row];
    columns_[at] = transposed ? entry.row : entry.column;
    values_[at] = entry.value;
  }

  std::uint32_t kept = 0;
  std::vector<std::pair<int, double>> row;
  for (std::size_t i = 0; i + 1 < starts_.size(); ++i) {
    row.clear();
    for (auto k = starts_[i]; k < starts_[i + 1]; ++k) row.emplace_back(columns_[k], values_[k]);
    // The rows of a table come in order, and those of a mirrored one in two such runs.
    const auto rest = std::ranges::is_sorted_until(row);
    if (!std::is_sorted(rest, row.end())) std::sort(rest, row.end());
    std::ranges::inplace_merge(row, rest);
    starts_[i] = kept;
    for (auto next = row.begin(); next != row.end();) {
      columns_[kept] = next->first;
      double sum = 0;
      for (; next != row.end() && next->first == columns_[kept]; ++next) sum += next->second;
      if (sum != 0) values_[kept++] = sum;
    }
  }
  starts_.back() = kept;
  columns_.resize(kept);
  values_.resize(kept);
}

double Compressed::operator()(int row, int column) const {
  const std::span<const int> listed = columns(row);
  const auto found = std::ranges::lower_bound(listed, column);
  return found != listed.end() && *found == column ? values(row)[found - listed.begin()] : 0;
}

SparseMatrix nonzeros(const Values& values) {
  SparseMatrix result{rows(values), columns(values)};
  const auto collect = [&](const auto& matrix) {
    qapx::detail::reserve_huge(result.entries,
                               matrix.values().size() - std::ranges::count(matrix.values(), 0));
    for (int i = 0; i < matrix.rows(); ++i) {
      for (int j = 0; j < matrix.columns(); ++j) {
        if (matrix(i, j) != 0) result.entries.push_back({i, j, static_cast<double>(matrix(i, j))});
      }
    }
  };
  std::visit(collect, values);
  return result;
}

Values whole_where_possible(Matrix<double> reals) {
  const auto fits = [](double x) { return x == std::rint(x) && std::abs(x) <= kMaxCost; };
  if (!std::ranges::all_of(reals.values(), fits)) return reals;
  Matrix<Cost> wholes(reals.rows(), reals.columns());
  std::ranges::copy(reals.values(), wholes.values().begin());
  return wholes;
}

Values filled(const SparseMatrix& matrix) {
  Matrix<double> result(matrix.rows, matrix.columns);
  for (const auto [row, column, value] : matrix.entries) result(row, column) += value;
  return whole_where_possible(std::move(result));
}

Matrix<double> as_reals(const Values& values) {
  Matrix<double> reals(rows(values), columns(values));
  std::visit([&](const auto& given) { std::ranges::copy(given.values(), reals.values().begin()); },
             values);
  return reals;
}

SparseMatrix mirrored(SparseMatrix matrix) {
  const std::size_t count = matrix.entries.size();
  matrix.entries.reserve(2 * count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto [row, column, value] = matrix.entries[k];
    if (row != column) matrix.entries.push_back({column, row, value});
  }
  return matrix;
}

SparseMatrix folded(SparseMatrix matrix) {
  for (Entry& entry : matrix.entries) {
    if (entry.row > entry.column) std::swap(entry.row, entry.column);
  }
  return matrix;
}

DistanceFunction::DistanceFunction(const Distances& distances) : distances_(distances) {
  if (const auto* graph = std::get_if<SparseMatrix>(&distances)) graph_ = Compressed(*graph);
}

double DistanceFunction::operator()(int from, int to) const {
  if (const auto* places = std::get_if<Coordinates>(&distances_)) {
    const bool manhattan = places->metric == Metric::manhattan;
    double sum = 0;
    for (int axis = 0; axis < places->points.columns(); ++axis) {
      const double gap = places->points(from, axis) - places->points(to, axis);
      sum += manhattan ? std::abs(gap) : gap * gap;
    }
    return manhattan ? sum : std::sqrt(sum);
  }
  if (const auto* tree = std::get_if<Hierarchy>(&distances_)) {
    const Matrix<int>& parts = tree->parts;
    int level = 0;
    while (level < parts.columns() && parts(from, level) == parts(to, level)) ++level;
    if (level == 0 && !tree->between.empty()) return tree->between(parts(from, 0), parts(to, 0));
    return from == to ? 0 : tree->costs[level];
  }
  if (const auto* table = std::get_if<Matrix<double>>(&distances_)) return (*table)(from, to);
  return graph_(from, to);
}

std::vector<int> hierarchy_order(const Hierarchy& tree) {
  std::vector<int> order(tree.parts.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) {
    return std::ranges::lexicographical_compare(tree.parts.row(a), tree.parts.row(b));
  });
  return order;
}

}  // namespace qapx::qap::detail
