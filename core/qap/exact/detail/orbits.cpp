#include "qapx/core/qap/exact/detail/orbits.hpp"

#include <algorithm>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/subproblem.hpp"

namespace qapx::qap::detail {
namespace {

/// One side of a problem, as a complete graph whose vertices carry their linear costs.
class SideGraph {
 public:
  SideGraph(const Problem& problem, Side side)
      : weight_(side == Side::facilities ? problem.flow : problem.distance),
        linear_(problem.linear),
        by_row_(side == Side::facilities),
        size_(problem.size()),
        colours_(size_) {
    for (int v = 0; v < size_; ++v) {
      for (int w = 0; w < size_; ++w) {
        colours_[v] += subkey(weight_(v, w), weight_(w, v)) + subkey(mix(w + 1), label(v, w));
      }
    }
  }

  [[nodiscard]] bool are_twins(int v, int w) const {
    if (!alike(v, w) || weight_(v, w) != weight_(w, v)) return false;
    for (int u = 0; u < size_; ++u) {
      if (u != v && u != w && (weight_(v, u) != weight_(w, u) || weight_(u, v) != weight_(u, w)))
        return false;
    }
    return true;
  }

  /// An automorphism that takes `from` to `to`, or nothing.
  [[nodiscard]] Permutation automorphism(int from, int to) {
    if (!alike(from, to)) return {};
    order_ = others({}, size_);
    std::swap(order_[0], order_[from]);
    image_.assign(size_, kNobody);
    used_.assign(size_, false);
    steps_left_ = 4 * size_;
    return place(0, to) ? image_ : Permutation();
  }

 private:
  [[nodiscard]] Cost label(int v, int other) const {
    return by_row_ ? linear_(v, other) : linear_(other, v);
  }

  /// Whether two vertices have the same loop and linear costs. Comparing the colours first only
  /// saves time.
  [[nodiscard]] bool alike(int v, int w) const {
    if (colours_[v] != colours_[w] || weight_(v, v) != weight_(w, w)) return false;
    for (int other = 0; other < size_; ++other) {
      if (label(v, other) != label(w, other)) return false;
    }
    return true;
  }

  /// Tries `target` as the image of the vertex at `position`, and then the later vertices.
  bool place(int position, int target) {
    const int v = order_[position];
    if (used_[target] || colours_[v] != colours_[target]) return false;
    for (int before = 0; before < position; ++before) {
      const int u = order_[before];
      if (weight_(v, u) != weight_(target, image_[u]) ||
          weight_(u, v) != weight_(image_[u], target))
        return false;
    }
    if (!alike(v, target) || --steps_left_ < 0) return false;
    image_[v] = target;
    if (position + 1 == size_) return true;
    used_[target] = true;
    for (int next = 0; next < size_ && steps_left_ >= 0; ++next) {
      if (place(position + 1, next)) return true;
    }
    used_[target] = false;
    return false;
  }

  const Matrix<Cost>& weight_;
  const Matrix<Cost>& linear_;
  bool by_row_;
  int size_;
  std::vector<std::uint64_t> colours_;
  std::vector<int> order_;
  Permutation image_;
  std::vector<bool> used_;
  int steps_left_ = 0;
};

}  // namespace

std::vector<int> twins(const Problem& problem, Side side) {
  const SideGraph graph(problem, side);
  std::vector<int> lowest(problem.size());
  for (int v = 0; v < problem.size(); ++v) {
    while (lowest[v] < v && !graph.are_twins(lowest[v], v)) ++lowest[v];
  }
  return lowest;
}

std::vector<int> orbits(const Problem& problem, Side side) {
  SideGraph graph(problem, side);
  std::vector<int> lowest = twins(problem, side);
  for (int v = 0; v < problem.size(); ++v) {
    for (int w = 0; w < v && lowest[v] == v; ++w) {
      if (lowest[w] != w) continue;
      const Permutation image = graph.automorphism(w, v);
      for (std::size_t u = 0; u < image.size(); ++u) {
        const auto [kept, merged] = std::minmax({lowest[u], lowest[image[u]]});
        std::ranges::replace(lowest, merged, kept);
      }
    }
  }
  return lowest;
}

}  // namespace qapx::qap::detail
