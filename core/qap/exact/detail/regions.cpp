// The doubly centred distance matrix of a region's border is the outer product of its centred
// indicator with itself. So the regions come from a matching pursuit among such products.
#include <algorithm>
#include <set>

#include <Eigen/Core>

#include "qapx/core/qap/exact/detail/root.hpp"

namespace qapx::qap::detail {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Members = std::vector<bool>;

/// The candidates for regions. Each pair of locations gives two: the locations that are nearer to
/// the first, and those before the widest gap when all are sorted by the difference of their two
/// distances. Each single location gives one: those before the widest gap in distance from it.
std::vector<Members> candidate_regions(const MatrixXd& distance) {
  const auto n = distance.rows();
  std::set<Members> found;
  const auto add = [&](const VectorXd& lead, double threshold) {
    Members members(n);
    for (int c = 0; c < n; ++c) members[c] = (lead[c] < threshold) != (lead[0] < threshold);
    const auto size = std::count(members.begin(), members.end(), true);
    if (size > 1 && size < n - 1) found.insert(std::move(members));
  };
  for (int a = 0; a < n; ++a) {
    for (int b = 0; b <= a; ++b) {
      VectorXd lead = distance.col(a);
      if (b < a) lead -= distance.col(b);
      VectorXd sorted = lead;
      std::sort(sorted.begin(), sorted.end());
      Eigen::Index widest = 0;
      (sorted.tail(n - 1) - sorted.head(n - 1)).maxCoeff(&widest);
      add(lead, 0);
      add(lead, sorted[widest + 1]);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

Regions find_regions(const Matrix<Cost>& distance) {
  constexpr int kRefits = 200;
  constexpr double kEnough = 0.03;  // A misfit below which more regions only cost time.
  const int n = distance.rows();
  Regions regions{0, std::vector<std::uint32_t>(n)};
  if (n < 4) return regions;
  MatrixXd both_ways(n, n);
  for (int a = 0; a < n; ++a) {
    for (int b = 0; b < n; ++b)
      both_ways(a, b) = static_cast<double>(distance(a, b) + distance(b, a));
  }
  const std::vector<Members> candidates = candidate_regions(both_ways);
  MatrixXd shapes(n, candidates.size());
  for (int c = 0; c < shapes.cols(); ++c) {
    for (int a = 0; a < n; ++a) shapes(a, c) = candidates[c][a] ? 1 : 0;
  }
  shapes.rowwise() -= shapes.colwise().mean().eval();
  shapes.colwise().normalize();
  MatrixXd target = -both_ways;
  target.rowwise() -= target.colwise().mean().eval();
  target.colwise() -= target.rowwise().mean().eval();
  if (candidates.empty() || target.norm() == 0) return regions;
  target.normalize();

  const VectorXd fits = (target * shapes).cwiseProduct(shapes).colwise().sum();
  VectorXd gains = fits;  // How well each candidate fits the residual of the chosen ones.
  MatrixXd overlaps(shapes.cols(), Regions::kMost);
  VectorXd weights = VectorXd::Zero(Regions::kMost);
  std::vector<Eigen::Index> chosen;
  while (std::ssize(chosen) < Regions::kMost && regions.misfit > kEnough) {
    Eigen::Index next = 0;
    if (gains.maxCoeff(&next) < kEnough / 30) break;
    overlaps.col(std::ssize(chosen)) = (shapes.transpose() * shapes.col(next)).cwiseAbs2();
    chosen.push_back(next);
    const auto count = std::ssize(chosen);
    // Non-negative least squares, by coordinate descent.
    for (int turn = 0; turn < kRefits * count; ++turn) {
      const auto k = turn % count;
      const double gain =
          fits[chosen[k]] - overlaps.row(chosen[k]).head(count).dot(weights.head(count));
      weights[k] = std::max(0.0, weights[k] + gain);
    }
    gains = fits - overlaps.leftCols(count) * weights.head(count);
    regions.misfit = std::sqrt(std::max(0.0, 1 - fits(chosen).dot(weights.head(count))));
  }
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    if (weights[k] < kEnough / 100) continue;
    for (int a = 0; a < n; ++a) {
      if (candidates[chosen[k]][a]) regions.of_location[a] |= 1U << regions.count;
    }
    ++regions.count;
  }
  return regions;
}

}  // namespace qapx::qap::detail
