#include "qapx/core/qap/sparse/detail/kd_tree.hpp"

#include <algorithm>

namespace qapx::qap::detail {
namespace {

std::vector<KdTree::Item> numbered(std::span<const Point> points) {
  std::vector<KdTree::Item> items;
  items.reserve(points.size());
  for (const Point& point : points) {
    items.push_back({{point.at[0], point.at[1], point.at[2]}, static_cast<int>(items.size())});
  }
  return items;
}

auto along(int axis) {
  return [axis](const KdTree::Item& a, const KdTree::Item& b) { return a.at[axis] < b.at[axis]; };
}

}  // namespace

std::vector<Point> as_points(const Matrix<double>& given) {
  std::vector<Point> points(given.rows());
  for (int l = 0; l < given.rows(); ++l) {
    for (int axis = 0; axis < given.columns(); ++axis) {
      points[l].at[axis] = static_cast<float>(given(l, axis) - given(0, axis));
    }
  }
  return points;
}

KdTree::KdTree(std::span<const Point> points) : items_(numbered(points)), cuts_(points.size()) {
  cut(root());
}

/// The cut goes through the widest gap near the median, so that it splits no row of a grid.
void KdTree::cut(const Node& node) {
  if (node.is_leaf()) return;
  const auto first = items_.begin() + node.begin;
  const auto last = items_.begin() + node.end;
  int axis = 0;
  float widest = 0;
  for (int candidate = 0; candidate < kAxes; ++candidate) {
    const auto [low, high] = std::minmax_element(first, last, along(candidate));
    if (high->at[candidate] - low->at[candidate] <= widest) continue;
    widest = high->at[candidate] - low->at[candidate];
    axis = candidate;
  }
  const int count = node.end - node.begin;
  const int reach = std::min(count / 6 + 1, 2 * static_cast<int>(std::cbrt(1.0 * count * count)));
  const int low = std::max(0, count / 2 - reach - 1);
  const int high = std::min(count, count / 2 + reach + 1);
  std::nth_element(first, first + low, last, along(axis));
  std::nth_element(first + low, first + high - 1, last, along(axis));
  std::sort(first + low, first + high, along(axis));
  const auto merit = [&](int k) {
    const float gap = first[k].at[axis] - first[k - 1].at[axis];
    return gap - (widest * 1e-4F + 1e-30F) * static_cast<float>(std::abs(2 * k - count)) / count;
  };
  int middle = count / 2;
  for (int k = low + 1; k < high; ++k) middle = merit(k) > merit(middle) ? k : middle;
  cuts_[node.index] = {node.begin + middle, axis, first[middle].at[axis]};
  for (const int side : {0, 1}) cut(half(node, side));
}

void KdTree::cut_alike(const Node& node, std::vector<Item>& others) const {
  if (node.is_leaf()) return;
  const Cut& own = cuts_[node.index];
  std::nth_element(others.begin() + node.begin, others.begin() + own.middle,
                   others.begin() + node.end, along(own.axis));
  for (const int side : {0, 1}) cut_alike(half(node, side), others);
}

std::vector<int> KdTree::match(std::span<const Point> others) const {
  std::vector<Item> sorted = numbered(others);
  cut_alike(root(), sorted);
  std::vector<int> partners(sorted.size());
  for (std::size_t k = 0; k < sorted.size(); ++k) partners[sorted[k].number] = items_[k].number;
  return partners;
}

void KdTree::nearest(int place, bool manhattan, std::size_t count,
                     std::vector<std::pair<float, int>>& found) const {
  constexpr int kBucket = 12;
  const Item& from = items_[place];
  const auto length = [manhattan](float gap) { return manhattan ? std::abs(gap) : gap * gap; };
  const auto is_near = [&](float away) {
    return found.size() < count || away < found.back().first;
  };
  const auto search = [&](const auto& self, const Node& node) -> void {
    if (node.end - node.begin > kBucket) {
      const Cut& own = cuts_[node.index];
      const int side = place < own.middle ? 0 : 1;
      const bool inside = place >= node.begin && place < node.end;
      const int first = inside ? side : static_cast<int>(from.at[own.axis] >= own.at);
      self(self, half(node, first));
      if (is_near(length(from.at[own.axis] - own.at))) self(self, half(node, 1 - first));
      return;
    }
    for (int k = node.begin; k < node.end; ++k) {
      float away = 0;
      for (int axis = 0; axis < kAxes; ++axis) away += length(items_[k].at[axis] - from.at[axis]);
      if (k == place || !is_near(away)) continue;
      if (found.size() == count) found.pop_back();
      const std::pair entry(away, items_[k].number);
      found.insert(std::ranges::upper_bound(found, entry), entry);
    }
  };
  found.clear();
  search(search, root());
}

}  // namespace qapx::qap::detail
