#include "qapx/core/qap/model/detail/corridors.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "qapx/core/qap/model/decimal.hpp"

namespace qapx::qap::detail {

Matrix<double> shortest_paths(const SparseMatrix& arcs, std::span<const int> stops) {
  Matrix<double> lengths(1, static_cast<int>(arcs.entries.size()));
  std::ranges::transform(arcs.entries, lengths.values().begin(), &Entry::value);
  const std::optional<double> unit = decimal_multiplier(std::move(lengths));
  using Step = std::pair<double, int>;
  std::vector<std::vector<Step>> leaving(arcs.rows);
  for (const auto [from, to, length] : arcs.entries)
    leaving[from].emplace_back(unit ? std::rint(length * *unit) : length, to);

  const auto count = static_cast<int>(stops.size());
  Matrix<double> distances(count, count);
  std::vector<double> reach;
  for (int k = 0; k < count; ++k) {
    reach.assign(arcs.rows, HUGE_VAL);
    std::priority_queue<Step, std::vector<Step>, std::greater<>> queue;
    queue.emplace(reach[stops[k]] = 0, stops[k]);
    while (!queue.empty()) {
      const auto [far, vertex] = queue.top();
      queue.pop();
      if (far > reach[vertex]) continue;
      for (const auto& [length, next] : leaving[vertex]) {
        if (far + length < reach[next]) queue.emplace(reach[next] = far + length, next);
      }
    }
    for (int l = 0; l < count; ++l) distances(k, l) = reach[stops[l]] / unit.value_or(1);
  }
  return distances;
}

}  // namespace qapx::qap::detail
