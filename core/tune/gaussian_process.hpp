// Gaussian process regression (Rasmussen and Williams, 2006), with censored observations.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "qapx/core/tune/rule.hpp"

namespace qapx::tune {

/// Points of one group share an unknown offset. Each coordinate adds its squared difference, but
/// at most 1, to a distance: so it is a position from 0 to 1, or a whole number that names a class.
struct Point {
  int group = 0;
  std::vector<double> coordinates;
};

struct Observation {
  Point point;
  double value = 0;
  double noise = 0;       ///< The variance of `value`.
  bool censored = false;  ///< The truth is above `value`.
};

/// The kernel is Matern's with a weight for each coordinate, plus a nugget: a variance that each
/// point has for itself.
class GaussianProcess {
 public:
  /// Fits the kernel to the first `fitted` observations, and conditions on all. `weights` are the
  /// prior medians of the coordinates' weights.
  GaussianProcess(std::span<const Observation> observations, std::size_t fitted,
                  std::span<const double> weights);
  GaussianProcess(const GaussianProcess&) = delete;
  GaussianProcess& operator=(const GaussianProcess&) = delete;
  ~GaussianProcess();

  /// Takes away the variance that trials under way will remove, and leaves the means as they are.
  void anticipate(std::span<const Point> points, double noise);

  /// The variance of a point far from all observations.
  [[nodiscard]] double prior_variance() const;

  [[nodiscard]] std::vector<Belief> predict(std::span<const Point> points) const;
  [[nodiscard]] double covariance(const Point& first, const Point& second) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace qapx::tune
