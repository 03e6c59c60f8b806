#include "qapx/core/qap/exact/detail/projection_bound.hpp"

#include <Eigen/Eigenvalues>

#include "qapx/core/qap/model/detail/symmetry.hpp"

namespace qapx::qap::detail {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The eigenvalues in ascending order, or NaNs if the solver fails.
VectorXd eigenvalues(const MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(symmetric, Eigen::EigenvaluesOnly);
  if (solver.info() == Eigen::Success) return solver.eigenvalues();
  return VectorXd::Constant(symmetric.rows(), NAN);
}

struct Parts {
  explicit Parts(const Matrix<Cost>& matrix) {
    using Rows = Eigen::Matrix<Cost, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const int n = matrix.rows();
    MatrixXd whole = Eigen::Map<const Rows>(matrix.values().data(), n, n).cast<double>();
    norm = whole.norm();
    mean = whole.mean();
    row_means = whole.rowwise().mean().array() - mean;
    column_means = whole.colwise().mean().transpose().array() - mean;
    // This reflection turns the vector of ones into the last axis, which is then left out.
    VectorXd normal = VectorXd::Constant(n, 1 / std::sqrt(n));
    normal[n - 1] -= 1;
    normal.normalize();
    whole -= 2 * normal * (normal.transpose() * whole).eval();
    whole -= 2 * (whole * normal).eval() * normal.transpose();
    centred = whole.topLeftCorner(n - 1, n - 1);
  }

  [[nodiscard]] VectorXd symmetric_spectrum() const {
    return eigenvalues((centred + centred.transpose()) / 2);
  }

  /// Upper bounds on the singular values of the skew part, in ascending order.
  [[nodiscard]] VectorXd skew_singular_values(double error) const {
    const MatrixXd skew = (centred - centred.transpose()) / 2;
    return (eigenvalues(skew.transpose() * skew).array() + error * norm * norm).sqrt();
  }

  double norm;
  double mean;
  VectorXd row_means;  ///< The row and column means are both relative to `mean`.
  VectorXd column_means;
  MatrixXd centred;
};

}  // namespace

AssignmentBound projection_bound(const Problem& problem, const GiveUp& give_up) {
  const int n = problem.size();
  const Parts flow(problem.flow);
  const Parts distance(problem.distance);
  // Reflections and the eigensolver are backward stable, with errors far below this share of a
  // norm.
  const double error = 16 * kEpsilon * n * n;
  const VectorXd of_flow = flow.symmetric_spectrum();
  if (give_up()) return {};
  double rest = of_flow.dot(distance.symmetric_spectrum().reverse()) +
                flow.mean * distance.mean * n * n - 8 * error * flow.norm * distance.norm;
  if (!is_symmetric(problem.flow) && !is_symmetric(problem.distance)) {
    rest -= flow.skew_singular_values(error).dot(distance.skew_singular_values(error));
  }
  Matrix<double> linear(n, n);
  for (int i = 0; i < n; ++i) {
    for (int a = 0; a < n; ++a) {
      linear(i, a) = static_cast<double>(problem.linear(i, a)) +
                     n * (flow.row_means[i] * distance.row_means[a] +
                          flow.column_means[i] * distance.column_means[a]);
    }
  }
  AssignmentBound bound = assignment_bound(linear, give_up);
  bound.value += rest - 2 * kEpsilon * std::abs(bound.value);
  return bound;
}

double projection_seconds(int size) { return 1.5e-9 * std::pow(size, 3); }

}  // namespace qapx::qap::detail
