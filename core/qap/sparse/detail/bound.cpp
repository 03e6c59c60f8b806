// A bound by the rearrangement inequality: each flow gets the best distance that is left. It is met
// where one graph is a part of the other, as a mesh is of a grid of its shape.
#include <algorithm>
#include <numeric>

#include "qapx/core/qap/sparse/detail/problem.hpp"

namespace qapx::qap::detail {
namespace {

/// The values that the flows can be paired with. All lie between `low` and `high`, except possibly
/// the `listed` ones.
struct Supply {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  std::vector<double> listed{};

  void widen(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// The least sum of products with `weights`, if each number is used once.
  long double least_sum(std::vector<double> weights) {
    if (!listed.empty()) std::ranges::sort(weights);
    std::ranges::sort(listed);
    long double sum = 0;
    const std::size_t count = weights.size();
    for (std::size_t k = 0; k < count; ++k) {
      const bool rewards = weights[k] < 0;
      const std::size_t turn = rewards ? k : count - 1 - k;
      double value = rewards ? high : low;
      if (turn < listed.size()) {
        value = rewards ? std::max(value, listed.rbegin()[turn]) : std::min(value, listed[turn]);
      }
      sum += static_cast<long double>(weights[k]) * value;
    }
    return sum;
  }
};

Supply point_distances(const SparseProblem& problem, const Matrix<double>& points) {
  Supply supply{0, 0};
  for (int axis = 0; axis < points.columns(); ++axis) {
    Supply extent;
    for (int l = 0; l < points.rows(); ++l) extent.widen(points(l, axis));
    supply.high += extent.high - extent.low;
  }
  if (problem.near.empty()) return supply;
  // The nearest were found in single precision, so one that is not listed may be a little nearer
  // than the last that is.
  const double rounding = 1e-6 * supply.high;
  supply.low = supply.high;
  for (int l = 0; l < points.rows(); ++l) {
    for (const int other : problem.near[l]) supply.widen(problem.exact_distance(l, other));
    if (problem.near.degree(l) + 1 == points.rows()) continue;
    supply.widen(std::max(0.0, problem.exact_distance(l, problem.near[l].back()) - rounding));
  }
  return supply;
}

/// The distances between different locations; if `symmetric`, one for each pair.
Supply distance_supply(const SparseProblem& problem, bool symmetric) {
  const Distances& distances = problem.instance.distance;
  if (const auto* places = std::get_if<Coordinates>(&distances)) {
    return point_distances(problem, places->points);
  }
  Supply supply;
  if (const auto* tree = std::get_if<Hierarchy>(&distances)) {
    for (const double cost : tree->costs) supply.widen(cost);
    for (const double cost : tree->between.values()) supply.widen(cost);
    return supply;
  }
  if (const auto* graph = std::get_if<SparseMatrix>(&distances)) {
    const Compressed sums(*graph);
    supply.widen(0);
    for (int l = 0; l < graph->rows; ++l) {
      for (std::size_t k = 0; k < sums.columns(l).size(); ++k) {
        if (const int to = sums.columns(l)[k]; symmetric ? to > l : to != l)
          supply.listed.push_back(sums.values(l)[k]);
      }
    }
    return supply;
  }
  const auto& table = std::get<Matrix<double>>(distances);
  for (int a = 0; a < table.rows(); ++a) {
    for (int b = 0; b < table.rows(); ++b) {
      if (a != b) supply.widen(table(a, b));
    }
  }
  return supply;
}

}  // namespace

double SparseProblem::lower_bound() const {
  const double sign = instance.maximize ? -1 : 1;
  std::vector<double> between;
  std::vector<double> own;
  const auto* const graph = std::get_if<SparseMatrix>(&instance.distance);
  const bool symmetric = graph != nullptr && Compressed(*graph) == Compressed(*graph, true);
  {
    const Compressed sums =
        symmetric ? Compressed(folded(instance.flow)) : Compressed(instance.flow);
    between.reserve(sums.size());
    for (int i = 0; i < facilities(); ++i) {
      for (std::size_t k = 0; k < sums.columns(i).size(); ++k) {
        (sums.columns(i)[k] == i ? own : between).push_back(sign * sums.values(i)[k]);
      }
    }
  }
  long double bound = distance_supply(*this, symmetric).least_sum(std::move(between));

  Supply diagonal;  // All its values are listed, so its range stays empty.
  for (int l = 0; l < size() && !own.empty(); ++l) diagonal.listed.push_back(exact_distance(l, l));
  bound += diagonal.least_sum(std::move(own));

  if (instance.linear.entries.empty()) return static_cast<double>(bound);
  const Compressed costs(instance.linear);
  for (int i = 0; i < facilities(); ++i) {
    double least = std::ssize(costs.values(i)) < size() ? 0 : HUGE_VAL;
    for (const double cost : costs.values(i)) least = std::min(least, sign * cost);
    bound += least;
  }
  return static_cast<double>(bound);
}

}  // namespace qapx::qap::detail
