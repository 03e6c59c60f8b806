// A k-d tree, which recursively halves a set of points across its widest axis.
#pragma once

#include <span>
#include <vector>

#include "qapx/core/matrix.hpp"
#include "qapx/core/qap/sparse/detail/view.hpp"

namespace qapx::qap::detail {

inline constexpr int kAxes = 3;

/// Converts to single precision, relative to the first point, so that a distant origin costs no
/// precision.
std::vector<Point> as_points(const Matrix<double>& given);

class KdTree {
 public:
  /// A point and the number under which it was given.
  struct Item {
    float at[kAxes];
    int number;
  };

  /// The items from `begin` to before `end`.
  struct Node {
    int index;
    int begin;
    int end;

    [[nodiscard]] bool is_leaf() const { return end - begin <= 1; }
  };

  explicit KdTree(std::span<const Point> points);

  /// The points, in the order of the leaves.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  [[nodiscard]] Node root() const { return {0, 0, static_cast<int>(items_.size())}; }
  [[nodiscard]] Node half(const Node& node, int side) const {
    const int middle = cuts_[node.index].middle;
    return side == 0 ? Node{node.index + 1, node.begin, middle}
                     : Node{node.index + middle - node.begin, middle, node.end};
  }

  /// Splits an equal number of other points by this tree's axes and counts. For each of them,
  /// returns the number of the tree's point in the same leaf.
  [[nodiscard]] std::vector<int> match(std::span<const Point> others) const;

  /// The numbers of the `count` points nearest to the item at `place`, the nearest first.
  void nearest(int place, bool manhattan, std::size_t count,
               std::vector<std::pair<float, int>>& found) const;

 private:
  struct Cut {
    int middle;
    int axis;
    float at;
  };

  void cut(const Node& node);
  void cut_alike(const Node& node, std::vector<Item>& others) const;

  std::vector<Item> items_;
  std::vector<Cut> cuts_;
};

}  // namespace qapx::qap::detail
