#include <algorithm>
#include <numeric>

#include "qapx/core/qap/sparse/detail/kd_tree.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kNear = 8;

using Neighbours = std::vector<std::pair<float, int>>;

/// Only the neighbours in the hierarchy's own order are looked at.
void near_in_order(const SparseProblem& problem, const std::vector<int>& order, int place,
                   int count, Neighbours& found) {
  found.clear();
  const int first = std::clamp(place - count / 2, 0, problem.size() - count - 1);
  for (int k = first; k <= first + count; ++k) {
    if (k != place) found.emplace_back(problem.distance(order[place], order[k]), order[k]);
  }
  std::ranges::sort(found);
}

/// Ties go to the locations that follow this one cyclically, so that not all locations choose the
/// same neighbours.
void near_in_table(const SparseProblem& problem, int location, int count, Neighbours& found) {
  const int n = problem.size();
  const float* const row = problem.table.data() + static_cast<std::size_t>(location) * n;
  found.clear();
  for (int step = 1; step < n; ++step) {
    const int other = location + step < n ? location + step : location + step - n;
    if (std::ssize(found) == count && row[other] >= found.back().first) continue;
    if (std::ssize(found) == count) found.pop_back();
    const std::pair entry(row[other], other);
    found.insert(std::ranges::upper_bound(found, entry), entry);
  }
}

}  // namespace

Rows nearest_locations(const SparseProblem& problem) {
  const int n = problem.size();
  const int count = std::min(kNear, n - 1);
  Rows near;
  if (count == 0 || problem.geometry == Geometry::graph) return near;
  for (int l = 1; l <= n; ++l) near.starts.push_back(l * count);
  near.to.resize(near.starts.back());
  Neighbours found;
  const auto keep = [&](int location) {
    std::ranges::copy(found | std::views::values, near.to.begin() + near.starts[location]);
  };

  if (problem.geometry == Geometry::table) {
    for (int l = 0; l < n; keep(l++)) near_in_table(problem, l, count, found);
  } else if (const auto* tree = std::get_if<Hierarchy>(&problem.instance.distance)) {
    const std::vector<int> order = hierarchy_order(*tree);
    for (int k = 0; k < n; keep(order[k++])) near_in_order(problem, order, k, count, found);
  } else {
    const KdTree cells(problem.points);
    for (int k = 0; k < n; keep(cells.items()[k++].number)) {
      cells.nearest(k, problem.geometry == Geometry::manhattan, count, found);
    }
  }
  return near;
}

}  // namespace qapx::qap::detail
