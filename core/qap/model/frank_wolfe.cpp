#include "qapx/core/qap/model/frank_wolfe.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/linear_assignment.hpp"

namespace qapx::qap {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
Dense to_dense(const Matrix<T>& matrix) {
  using Same = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const Same>(matrix.values().data(), matrix.rows(), matrix.columns())
      .template cast<double>();
}

class Relaxation {
 public:
  Relaxation(const Problem& problem, const std::function<bool()>& give_up)
      : n_(problem.size()),
        flow_(to_dense(problem.flow)),
        distance_(to_dense(problem.distance)),
        linear_(problem.linear.empty() ? Dense(Dense::Zero(n_, n_)) : to_dense(problem.linear)),
        give_up_(give_up) {}

  /// C + F X D' + F' X D. It is incomplete once the caller has given up.
  [[nodiscard]] Dense gradient(const Dense& x) const {
    return linear_ + product(flow_, product(x, distance_.transpose())) +
           product(flow_.transpose(), product(x, distance_));
  }

  /// The permutation matrix whose inner product with `weights` is least.
  [[nodiscard]] std::optional<Permutation> least_vertex(const Dense& weights) const {
    const double largest = weights.cwiseAbs().maxCoeff();
    const double scale = largest > 0 ? 0x1p44 / largest : 0;
    Matrix<Cost> costs(n_, n_);
    std::ranges::transform(std::span(weights.data(), weights.size()), costs.values().begin(),
                           [scale](double weight) { return std::llrint(weight * scale); });
    return linear_assignment(costs, give_up_);
  }

 private:
  /// It skips the zeros on the left, of which graphs and permutations mostly consist.
  [[nodiscard]] Dense product(const Dense& left, const Dense& right) const {
    Dense result = Dense::Zero(n_, n_);
    for (int i = 0; i < n_ && !give_up_(); ++i) {
      for (int k = 0; k < n_; ++k) {
        if (left(i, k) != 0) result.row(i) += left(i, k) * right.row(k);
      }
    }
    return result;
  }

  int n_;
  Dense flow_;
  Dense distance_;
  Dense linear_;
  const std::function<bool()>& give_up_;
};

/// The t from 0 to 1 at which slope t + curvature t^2 is least.
double step_length(double slope, double curvature) {
  if (curvature > 0) return std::clamp(-slope / (2 * curvature), 0.0, 1.0);
  return slope + curvature < 0 ? 1 : 0;
}

}  // namespace

std::optional<Permutation> frank_wolfe(const Problem& problem, const FrankWolfe& settings,
                                       const std::function<bool()>& give_up) {
  const int n = problem.size();
  if (n == 0) return Permutation();
  Dense x = settings.initial.empty() ? Dense::Constant(n, n, 1.0 / n) : to_dense(settings.initial);
  if (x.rows() != n || x.cols() != n || !x.allFinite()) {
    throw InputError("the initial matrix of Frank-Wolfe must be finite and {0} x {0}", n);
  }
  const Relaxation relaxation(problem, give_up);
  std::optional<Permutation> best;
  const auto keep = [&](const std::optional<Permutation>& found) {
    if (found && (!best || cost(problem, *found) <= cost(problem, *best))) best = found;
  };

  Dense gradient = relaxation.gradient(x);
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    const std::optional<Permutation> vertex = relaxation.least_vertex(gradient);
    if (!vertex) return best;
    keep(vertex);
    Dense direction = Dense::Zero(n, n);
    for (int i = 0; i < n; ++i) direction(i, (*vertex)[i]) = 1;
    // The gradient is affine, so its value at the vertex gives it all along the way there.
    const Dense change = relaxation.gradient(direction) - gradient;
    direction -= x;
    const double step = step_length(gradient.cwiseProduct(direction).sum(),
                                    change.cwiseProduct(direction).sum() / 2);
    x += step * direction;
    gradient += step * change;
    if (step * direction.norm() < settings.tolerance * std::sqrt(n)) break;
  }
  keep(relaxation.least_vertex(-x));
  return best;
}

}  // namespace qapx::qap
