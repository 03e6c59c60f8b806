#include "qapx/core/qap/model/planted.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::qap {
namespace {

constexpr int kMaxWeight = 10;

/// With many more or many fewer triangles, a descent by swaps finds the optimum of small instances
/// too often.
constexpr int kTrianglesPerCell = 3;

class Grid {
 public:
  explicit Grid(int cells) : cells_(cells), width_(static_cast<int>(std::ceil(std::sqrt(cells)))) {
    if (cells < 1 || cells > kMaxSize) {
      throw InputError("size {} is not from 1 to the limit of {}", cells, kMaxSize);
    }
  }

  [[nodiscard]] int distance(int a, int b) const {
    return std::abs(a / width_ - b / width_) + std::abs(a % width_ - b % width_);
  }

  /// A random cell of the rectangle that `a` and `c` span: it is on a shortest way between them.
  int draw_between(int a, int c, Random& random) const {
    const auto draw = [&](int p, int q) { return random.between(std::min(p, q), std::max(p, q)); };
    while (true) {
      const int row = draw(a / width_, c / width_);
      const int cell = row * width_ + draw(a % width_, c % width_);
      if (cell < cells_) return cell;
    }
  }

 private:
  int cells_;
  int width_;
};

/// Renumbers the facilities of a problem whose optimum is the identity.
Planted hide(const Matrix<Cost>& flow, Matrix<Cost> distance, Random& random) {
  const int n = flow.rows();
  Planted planted{{Matrix<Cost>(n, n), std::move(distance), {}}, Permutation(n)};
  random.permute(planted.optimum, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      planted.problem.flow(i, j) = flow(planted.optimum[i], planted.optimum[j]);
    }
  }
  return planted;
}

}  // namespace

Planted plant_dense(int size, std::uint64_t seed) {
  const Grid grid(size);
  Random random(subkey(seed, size));
  Matrix<Cost> flow(size, size);
  Matrix<Cost> distance(size, size);
  const auto add = [&](int a, int b, Cost weight) { flow(b, a) = flow(a, b) += weight; };
  for (int a = 0; a < size; ++a) {
    for (int c = 0; c < a; ++c) {
      distance(a, c) = distance(c, a) = grid.distance(a, c);
      const int b = grid.draw_between(a, c, random);
      if (b == a || b == c || random.below(size) >= 2 * kTrianglesPerCell) continue;
      const Cost weight = random.between(1, kMaxWeight);
      add(a, b, weight);
      add(b, c, weight);
      add(a, c, -weight);
    }
  }
  const Cost least = std::ranges::min(flow.values());
  for (Cost& value : flow.values()) value += 1 - least;
  for (int a = 0; a < size; ++a) flow(a, a) = 0;
  return hide(flow, std::move(distance), random);
}

Planted plant_sparse(int size, std::uint64_t seed) {
  const Grid grid(size);
  Random random(subkey(seed, size));
  Matrix<Cost> flow(size, size);
  Matrix<Cost> distance(size, size);
  for (int a = 0; a < size; ++a) {
    for (int b = 0; b < a; ++b) {
      const bool neighbours = grid.distance(a, b) == 1;
      flow(a, b) = flow(b, a) = neighbours ? random.between(1, kMaxWeight) : 0;
      distance(a, b) = distance(b, a) = neighbours ? 1 : random.between(2, kMaxWeight);
    }
  }
  return hide(flow, std::move(distance), random);
}

}  // namespace qapx::qap
