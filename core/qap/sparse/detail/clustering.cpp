#include <algorithm>
#include <numeric>

#include <Eigen/Core>

#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/sparse/detail/dense_search.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kFewestClusters = 4;
constexpr int kMostClusters = 248;  // The dense kernels are fastest up to here.
constexpr float kGap = 1.15F;
constexpr double kFlowLevels = 255;
constexpr double kDistanceLevels = 1023;

/// Eigen is column-major, so a map of this type over a Matrix is its transpose.
using Costs = Eigen::Matrix<Cost, Eigen::Dynamic, Eigen::Dynamic>;

/// Single linkage of a matrix's rows, by their Euclidean distances.
class Linkage {
 public:
  /// Prim's algorithm finishes a cluster before it leaves it, so each is a run in its order.
  explicit Linkage(const Matrix<Cost>& matrix) {
    const int n = matrix.rows();
    Eigen::MatrixXf rows = Eigen::Map<const Costs>(matrix.values().data(), n, n).cast<float>();
    rows /= std::max(1.0F, rows.cwiseAbs().maxCoeff());
    Eigen::MatrixXf products = Eigen::MatrixXf::Zero(n, n);
    products.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
    std::vector<float> links(n, std::numeric_limits<float>::max());
    while (std::ssize(order_) < n) {
      const auto next = static_cast<int>(std::ranges::min_element(links) - links.begin());
      order_.push_back(next);
      links_.push_back(std::exchange(links[next], HUGE_VALF));
      for (int k = 0; k < n; ++k) {
        const float product = products(std::max(k, next), std::min(k, next));
        const float away = products(k, k) + products(next, next) - 2 * product;
        if (links[k] != HUGE_VALF) links[k] = std::min(links[k], away);
      }
    }
    longest_ = links_;
    std::ranges::sort(longest_, std::greater());
  }

  /// Whether the links between so many clusters are clearly longer than all within them.
  [[nodiscard]] bool has_gap(int count) const {
    return longest_[count - 1] > kGap * longest_[count];
  }

  /// Splits the rows into `count` clusters, and returns the smallest first.
  [[nodiscard]] std::vector<std::vector<int>> cut(int count) const {
    std::vector<std::vector<int>> clusters;
    for (std::size_t k = 0; k < order_.size(); ++k) {
      if (links_[k] >= longest_[count - 1]) clusters.emplace_back();
      clusters.back().push_back(order_[k]);
    }
    std::ranges::stable_sort(clusters, {}, std::ranges::size);
    return clusters;
  }

 private:
  std::vector<int> order_;
  std::vector<float> links_;  ///< Squared.
  std::vector<float> longest_;
};

/// The sums of a matrix's blocks.
Matrix<double> block_sums(const Matrix<Cost>& matrix, const std::vector<std::vector<int>>& rows,
                          const std::vector<std::vector<int>>& columns) {
  const int count = matrix.empty() ? 0 : static_cast<int>(rows.size());
  Matrix<double> sums(count, count);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      for (const int i : rows[a]) {
        for (const int j : columns[b]) sums(a, b) += static_cast<double>(matrix(i, j));
      }
    }
  }
  return sums;
}

/// Makes the entries whole numbers of at most that magnitude, and returns the factor.
double round_to(Matrix<double>& matrix, double most) {
  const auto [low, high] = std::ranges::minmax(matrix.values());
  const double factor = most / std::max({-low, high, 1e-300});
  for (double& entry : matrix.values()) entry = std::rint(entry * factor);
  return factor;
}

/// Whether most rows of a sample are far nearer to some other row than to the average row.
bool has_near_twins(const Matrix<Cost>& matrix) {
  constexpr int kSamples = 7;
  constexpr double kNear = 0.1;  // A share of the mean squared distance.
  const int n = matrix.rows();
  const Eigen::Map<const Costs> rows(matrix.values().data(), n, n);
  int twins = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const int row = sample * n / kSamples;
    Eigen::VectorXd away(n);
    for (int k = 0; k < n; ++k)
      away[k] = (rows.col(k) - rows.col(row)).cast<double>().squaredNorm();
    away[row] = away.mean();
    if (away.minCoeff() < kNear * away[row]) ++twins;
  }
  return 2 * twins > kSamples;
}

}  // namespace

bool Clustering::is_likely(const Problem& problem) {
  return problem.size() >= 2 * kFewestClusters && problem.size() <= kLargestProblem &&
         has_near_twins(problem.flow) && has_near_twins(problem.distance);
}

std::optional<Clustering> Clustering::find(const Problem& problem) {
  const int n = problem.size();
  if (!is_likely(problem)) return std::nullopt;
  const Linkage flows(problem.flow);
  const Linkage distances(problem.distance);
  for (int count = std::min(kMostClusters, n / 2); count >= kFewestClusters; --count) {
    if (!flows.has_gap(count) || !distances.has_gap(count)) continue;
    Clustering found;
    found.facilities_ = flows.cut(count);
    found.locations_ = distances.cut(count);
    // Without clusters, single linkage leaves one giant and many single rows.
    const bool even = std::ssize(found.facilities_.back()) * count <= 2 * n;
    if (even && std::ranges::equal(found.facilities_, found.locations_, {}, std::ranges::size,
                                   std::ranges::size)) {
      return found;
    }
  }
  return std::nullopt;
}

/// The coarse instance's entries are rounded to a few bits, for which the kernels are fastest.
Instance Clustering::coarse(const Problem& problem) const {
  const int count = static_cast<int>(facilities_.size());
  Matrix<double> flow = block_sums(problem.flow, facilities_, facilities_);
  Matrix<double> distance = block_sums(problem.distance, locations_, locations_);
  const Matrix<double> linear = block_sums(problem.linear, facilities_, locations_);
  const auto size = [&](int cluster) { return static_cast<double>(locations_[cluster].size()); };
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) distance(a, b) /= size(a) * size(b);
  }
  const double scale = round_to(flow, kFlowLevels) * round_to(distance, kDistanceLevels);

  // The penalty for placing a cluster at one of another size. No swap can gain as much.
  const double misfit = 2.0 * count * kFlowLevels * kDistanceLevels;
  Matrix<double> own(count, count);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      const double cost = linear.empty() ? 0 : std::rint(scale * linear(a, b) / size(b));
      own(a, b) = size(a) == size(b) ? std::clamp(cost, -misfit / 4, misfit / 4) : misfit;
    }
  }
  return to_dense({.flow = nonzeros(flow), .distance = distance, .linear = nonzeros(own)});
}

Permutation Clustering::refine(const Assignment& clusters) const {
  Permutation p;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    if (facilities_[c].size() != locations_[clusters[c]].size()) return {};
    for (std::size_t k = 0; k < facilities_[c].size(); ++k) {
      const int facility = facilities_[c][k];
      if (facility >= std::ssize(p)) p.resize(facility + 1);
      p[facility] = locations_[clusters[c]][k];
    }
  }
  return p;
}

}  // namespace qapx::qap::detail
