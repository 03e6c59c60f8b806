// Seeded sparse instances of every kind, with their objective by its definition.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/sparse_instance.hpp"

namespace qapx::testing {

inline constexpr int kDistanceKinds = 7;

/// Entries may repeat, lie on the diagonal and be negative.
inline qap::SparseMatrix random_entries(int rows, int columns, int count, Random& random) {
  qap::SparseMatrix matrix{rows, columns};
  for (int k = 0; k < count; ++k) {
    matrix.entries.push_back({random.below(rows), random.below(columns), random.below(9) - 2.0});
  }
  return matrix;
}

template <class T>
Matrix<T> random_table(int rows, int columns, int bound, Random& random) {
  Matrix<T> table(rows, columns);
  for (T& value : table.values()) value = random.below(bound);
  return table;
}

inline qap::Distances random_distances(int kind, int n, Random& random) {
  switch (kind) {
    case 0:
      return qap::Coordinates{random_table<double>(n, 2, 20, random), qap::Metric::manhattan};
    case 1:
      return qap::Coordinates{random_table<double>(n, 3, 20, random), qap::Metric::euclidean};
    case 2:
      return qap::Hierarchy{random_table<int>(n, 3, 2, random), {20, 10, 2, 1}};
    case 3:
      return qap::Hierarchy{
          random_table<int>(n, 2, 3, random), {0, 2, 1}, random_table<double>(3, 3, 30, random)};
    case 4:
      return random_table<double>(n, n, 30, random);
    default:
      qap::SparseMatrix graph = random_entries(n, n, 4 * n, random);
      for (int k = 0; kind == 5 && k < 4 * n; ++k) {
        const qap::Entry arc = graph.entries[k];
        graph.entries.push_back({arc.column, arc.row, arc.value});
      }
      return graph;
  }
}

/// Bits of the seed add a linear term, two spare locations, maximising, and pins, bans and groups.
/// The identity is feasible.
inline qap::SparseInstance random_sparse(int kind, int n, unsigned seed) {
  Random random(subkey(seed, kind));
  const int m = (seed & 2) != 0 ? n - 2 : n;
  qap::SparseInstance instance{random_entries(m, m, 3 * m, random),
                               random_distances(kind, n, random)};
  if ((seed & 1) != 0) instance.linear = random_entries(m, n, 2 * m, random);
  instance.maximize = (seed & 4) != 0;
  if ((seed & 8) == 0) return instance;
  instance.pins = {{1, 1}};
  for (int k = 0; k < m; ++k) instance.bans.push_back({k, random.other_than(k, n)});
  for (int l = 0; l < n; ++l) instance.location_groups.push_back(l % 3 == 0 ? 7 : -4);
  instance.facility_groups.assign(instance.location_groups.begin(),
                                  instance.location_groups.begin() + m);
  return instance;
}

inline double plain_distance(const qap::Distances& distances, int a, int b) {
  double sum = 0;
  if (const auto* places = std::get_if<qap::Coordinates>(&distances)) {
    const double power = places->metric == qap::Metric::manhattan ? 1 : 2;
    for (int k = 0; k < places->points.columns(); ++k) {
      sum += std::pow(std::abs(places->points(a, k) - places->points(b, k)), power);
    }
    return std::pow(sum, 1 / power);
  }
  if (const auto* tree = std::get_if<qap::Hierarchy>(&distances)) {
    const auto [one, other] = std::pair(tree->parts.row(a), tree->parts.row(b));
    const auto level = std::ranges::mismatch(one, other).in1 - one.begin();
    if (level == 0 && !tree->between.empty()) return tree->between(one[0], other[0]);
    return a == b ? 0 : tree->costs[level];
  }
  if (const auto* table = std::get_if<Matrix<double>>(&distances)) return (*table)(a, b);
  for (const qap::Entry& arc : std::get<qap::SparseMatrix>(distances).entries) {
    if (arc.row == a && arc.column == b) sum += arc.value;
  }
  return sum;
}

inline double plain_objective(const qap::SparseInstance& instance, const std::vector<int>& p) {
  double sum = 0;
  for (const auto [i, j, flow] : instance.flow.entries)
    sum += flow * plain_distance(instance.distance, p[i], p[j]);
  for (const auto [i, location, cost] : instance.linear.entries) sum += p[i] == location ? cost : 0;
  return sum;
}

inline bool is_allowed(const qap::SparseInstance& instance, const std::vector<int>& p) {
  const auto holds = [&](const qap::Pairing& pair) { return p[pair.facility] == pair.location; };
  for (std::size_t i = 0; i < instance.facility_groups.size(); ++i) {
    if (instance.facility_groups[i] != instance.location_groups[p[i]]) return false;
  }
  return std::ranges::all_of(instance.pins, holds) && std::ranges::none_of(instance.bans, holds);
}

/// By brute force. Nothing if no assignment is allowed.
inline std::optional<double> best_objective(const qap::SparseInstance& instance) {
  std::vector<int> p(instance.locations());
  std::iota(p.begin(), p.end(), 0);
  std::optional<double> best;
  do {
    if (!is_allowed(instance, p)) continue;
    const double value = plain_objective(instance, p);
    if (!best || (instance.maximize ? value > *best : value < *best)) best = value;
  } while (std::next_permutation(p.begin(), p.end()));
  return best;
}

/// A grid's edges under shuffled names, and its points. Every edge can have the length 1.
inline qap::SparseInstance shuffled_grid(const std::vector<int>& sides, Random& random) {
  const int n = std::reduce(sides.begin(), sides.end(), 1, std::multiplies());
  std::vector<int> names(n);
  random.permute(names, n);
  qap::SparseMatrix flow{n, n};
  Matrix<double> points(n, static_cast<int>(sides.size()));
  for (int cell = 0; cell < n; ++cell) {
    for (int axis = 0, stride = 1; axis < points.columns(); stride *= sides[axis++]) {
      const int place = cell / stride % sides[axis];
      points(cell, axis) = place;
      if (place > 0) flow.entries.push_back({names[cell], names[cell - stride], 1});
    }
  }
  return {flow, qap::Coordinates{points, qap::Metric::manhattan}};
}

}  // namespace qapx::testing
