#include "qapx/core/tune/gaussian_process.hpp"

#include <algorithm>

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace qapx::tune {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The kernel's lognormal prior is narrow, since a few dozen trials must fit twenty weights or more.
constexpr double kPriorVariance = 0.3;
constexpr double kPriorOwn = 0.005;
constexpr int kFitSteps = 5;

/// A row for each point: its coordinates, and then its group.
MatrixXd to_rows(std::span<const Point> points) {
  const Index width = std::ssize(points.front().coordinates);
  MatrixXd rows(std::ssize(points), width + 1);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index k = 0; k < width; ++k) rows(i, k) = points[i].coordinates[k];
    rows(i, width) = points[i].group;
  }
  return rows;
}

/// What coordinate `k` adds to the squared distances from each of `rows` to `value`.
auto separation(const MatrixXd& rows, Index k, double value) {
  return (rows.col(k).array() - value).square().min(1.0);
}

/// scale * (matern(distance) + own * [same point] + offset * [same group])
struct Kernel {
  ArrayXd weights;
  double scale;
  double own;
  double offset;

  /// `logs` are the logarithms of the weights, the scale and `own`.
  Kernel(const ArrayXd& logs, double group_offset)
      : weights(logs.head(logs.size() - 2).exp()),
        scale(std::exp(logs[logs.size() - 2])),
        own(std::exp(logs[logs.size() - 1])),
        offset(group_offset) {}

  /// Sets `slopes`, if given, to the derivatives by the squared distances.
  MatrixXd operator()(const MatrixXd& from, const MatrixXd& to, MatrixXd* slopes = nullptr) const {
    const Index group = weights.size();
    MatrixXd values(from.rows(), to.rows());
    ArrayXd distance(from.rows());
    ArrayXd decay(from.rows());
    for (Index j = 0; j < to.rows(); ++j) {
      distance.setZero();
      for (Index k = 0; k < group; ++k) distance += weights[k] * separation(from, k, to(j, k));
      distance = (3 * distance).sqrt();
      decay = (-distance).exp();
      values.col(j) = scale * ((1 + distance) * decay + own * (distance == 0).cast<double>() +
                               offset * (1 - separation(from, group, to(j, group))));
      if (slopes != nullptr) slopes->col(j) = -1.5 * scale * decay;
    }
    return values;
  }
};

struct Data {
  MatrixXd rows;
  VectorXd values;
  VectorXd noise;
  std::vector<std::pair<Index, double>> bounds;  ///< Of the censored values.

  explicit Data(std::span<const Observation> observations)
      : values(std::ssize(observations)), noise(std::ssize(observations)) {
    std::vector<Point> points;
    for (Index i = 0; const Observation& observation : observations) {
      points.push_back(observation.point);
      if (observation.censored) bounds.emplace_back(i, observation.value);
      values[i] = observation.value;
      noise[i++] = observation.noise;
    }
    rows = to_rows(points);
  }

  /// The lower Cholesky factor of `covariance` with the noise added.
  [[nodiscard]] MatrixXd factor(MatrixXd covariance) const {
    covariance.diagonal() += noise + 1e-9 * covariance.diagonal();
    return covariance.llt().matrixL();
  }

  /// Sets each censored value to its mean, given the others and that it exceeds its bound.
  void impute(const MatrixXd& precision) {
    for (const auto& [i, bound] : bounds) {
      const double spread = 1 / std::sqrt(precision(i, i));
      const double mean = values[i] - precision.col(i).dot(values) * spread * spread;
      const double z = (bound - mean) / spread;
      values[i] = mean + spread * (z > 6 ? z + 1 / z : normal_density(z) / normal_below(-z));
    }
  }
};

MatrixXd solve_lower(const MatrixXd& factor, MatrixXd right) {
  factor.triangularView<Eigen::Lower>().solveInPlace(right);
  return right;
}

MatrixXd inverse_from(const MatrixXd& factor) {
  const MatrixXd root = solve_lower(factor, MatrixXd::Identity(factor.rows(), factor.rows()));
  return root.transpose() * root;
}

/// The gradient of the log marginal likelihood by the kernel's logarithms.
ArrayXd gradient(const Kernel& kernel, Data& data) {
  const Index n = data.rows.rows();
  const Index width = kernel.weights.size();
  MatrixXd slopes(n, n);
  const MatrixXd covariance = kernel(data.rows, data.rows, &slopes);
  const MatrixXd precision = inverse_from(data.factor(covariance));
  data.impute(precision);
  const VectorXd alpha = precision * data.values;
  const MatrixXd pull = (alpha * alpha.transpose() - precision) / 2;
  slopes.array() *= pull.array();

  ArrayXd result = ArrayXd::Zero(width + 2);
  for (Index k = 0; k < width; ++k) {
    for (Index j = 0; j < n; ++j) {
      result[k] += (slopes.col(j).array() * separation(data.rows, k, data.rows(j, k))).sum();
    }
  }
  result.head(width) *= kernel.weights;
  result[width] = pull.cwiseProduct(covariance).sum();
  result[width + 1] = pull.trace() * kernel.scale * kernel.own;
  return result;
}

/// Climbs the posterior from the lognormal prior's median, by the gradient's signs (Rprop).
Kernel fit(Data data, std::span<const double> weights) {
  const Index width = std::ssize(weights);
  const auto count = static_cast<double>(data.values.size());
  ArrayXd prior(width + 2);
  for (Index k = 0; k < width; ++k) prior[k] = std::log(weights[k]);
  prior[width] = std::log(2 * (data.values.squaredNorm() + 0.1) / (count + 1));
  prior[width + 1] = std::log(kPriorOwn);

  const auto groups = data.rows.col(width);
  const double offset = groups.minCoeff() < groups.maxCoeff() ? 1 : 0.05;

  ArrayXd logs = prior;
  ArrayXd steps = ArrayXd::Constant(logs.size(), 0.5);
  ArrayXd before = ArrayXd::Zero(logs.size());
  for (int step = 0; step < kFitSteps; ++step) {
    const ArrayXd slope = gradient(Kernel(logs, offset), data) - (logs - prior) / kPriorVariance;
    for (Index k = 0; k < logs.size(); ++k) {
      if (step > 0) steps[k] *= slope[k] * before[k] > 0 ? 1.1 : 0.5;
      logs[k] += std::copysign(steps[k], slope[k]);
    }
    before = slope;
  }
  return Kernel(logs, offset);
}

}  // namespace

struct GaussianProcess::State {
  Kernel kernel;
  Data data;
  MatrixXd factor = {};
  VectorXd whitened = {};  ///< The values, divided by the factor.

  /// A column for each of `rows`: its covariances with the data, divided by the factor.
  [[nodiscard]] MatrixXd whiten(const MatrixXd& rows) const {
    return solve_lower(factor, kernel(data.rows, rows));
  }
};

GaussianProcess::GaussianProcess(std::span<const Observation> observations, std::size_t fitted,
                                 std::span<const double> weights)
    : state_(std::make_unique<State>(
          State{fit(Data(observations.first(fitted)), weights), Data(observations)})) {
  auto& [kernel, data, factor, whitened] = *state_;
  factor = data.factor(kernel(data.rows, data.rows));
  if (!data.bounds.empty()) {
    const MatrixXd precision = inverse_from(factor);
    for (int sweep = 0; sweep < 5; ++sweep) data.impute(precision);
  }
  whitened = solve_lower(factor, data.values);
}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::anticipate(std::span<const Point> points, double noise) {
  if (points.empty()) return;
  auto& [kernel, data, factor, whitened] = *state_;
  const Index added = std::ssize(points);
  const Index n = data.rows.rows() + added;
  data.rows.conservativeResize(n, Eigen::NoChange);
  data.rows.bottomRows(added) = to_rows(points);
  data.noise.conservativeResizeLike(VectorXd::Constant(n, noise));
  factor = data.factor(kernel(data.rows, data.rows));
  whitened.conservativeResizeLike(VectorXd::Zero(n));  // Keeps the means unchanged.
}

double GaussianProcess::prior_variance() const {
  const Kernel& kernel = state_->kernel;
  return kernel.scale * (1 + kernel.own + kernel.offset);
}

std::vector<Belief> GaussianProcess::predict(std::span<const Point> points) const {
  if (points.empty()) return {};
  const double prior = prior_variance();
  const MatrixXd links = state_->whiten(to_rows(points));
  std::vector<Belief> beliefs;
  beliefs.reserve(points.size());
  for (const auto& link : links.colwise()) {
    beliefs.push_back({link.dot(state_->whitened), std::max(0.0, prior - link.squaredNorm())});
  }
  return beliefs;
}

double GaussianProcess::covariance(const Point& first, const Point& second) const {
  const MatrixXd rows = to_rows(std::vector{first, second});
  const MatrixXd links = state_->whiten(rows);
  return state_->kernel(rows, rows)(0, 1) - links.col(0).dot(links.col(1));
}

}  // namespace qapx::tune
