#include "qapx/core/qap/exact/detail/root.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"

namespace qapx::qap::detail {
namespace {

/// Cuts gain nothing if the regions leave more than this share of the distances unexplained.
constexpr double kWorstMisfit = 0.33;

void fold_diagonals(Problem& problem) {
  const int n = problem.size();
  if (problem.linear.empty()) problem.linear = Matrix<Cost>(n, n);
  for (int i = 0; i < n; ++i) {
    for (int a = 0; a < n; ++a) problem.linear(i, a) += problem.flow(i, i) * problem.distance(a, a);
  }
  for (int i = 0; i < n; ++i) problem.flow(i, i) = problem.distance(i, i) = 0;
}

void transpose(Problem& problem) {
  std::swap(problem.flow, problem.distance);
  for (int i = 0; i < problem.size(); ++i) {
    for (int a = 0; a < i; ++a) std::swap(problem.linear(i, a), problem.linear(a, i));
  }
}

/// The greatest common divisor of the entries, or of the sums of both directions.
Cost common_divisor(const Matrix<Cost>& matrix, bool both_ways) {
  Cost divisor = 0;
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int k = 0; k < matrix.rows(); ++k) {
      divisor = std::gcd(divisor, matrix(i, k) + (both_ways ? matrix(k, i) : 0));
    }
  }
  return divisor;
}

Cost step_of(const Problem& problem) {
  const bool pair_flows = is_symmetric(problem.distance);
  const bool pair_distances = !pair_flows && is_symmetric(problem.flow);
  Cost step =
      common_divisor(problem.flow, pair_flows) * common_divisor(problem.distance, pair_distances);
  // What a whole row or column of the linear term has in common is part of every cost.
  const Matrix<Cost>& linear = problem.linear;
  for (int i = 0; i < problem.size(); ++i) {
    for (int a = 0; a < problem.size(); ++a) {
      step = std::gcd(step, (linear(i, a) - linear(i, 0)) - (linear(0, a) - linear(0, 0)));
    }
  }
  return std::clamp<Cost>(step, 1, 2 * kMaxCost);
}

}  // namespace

Orientation find_orientation(const Problem& problem) {
  Orientation best{false, find_regions(problem.distance)};
  if (Regions other = find_regions(problem.flow); other.misfit < best.regions.misfit)
    best = {true, std::move(other)};
  return best.regions.misfit > kWorstMisfit ? Orientation() : best;
}

Root::Root(const Problem& given) : problem_(given) {
  fold_diagonals(problem_);
  regions_.of_location.resize(size());
  step_ = step_of(problem_);
  some_cost_ = cost(problem_, others({}, size()));
}

void Root::orient(Orientation orientation) {
  if (orientation.regions.count == 0) return;
  regions_ = std::move(orientation.regions);
  transposed_ = orientation.transposed;
  if (transposed_) transpose(problem_);
}

Cost Root::round_up(Cost bound) const {
  const Cost short_by = (some_cost_ - bound) % step_;
  return bound + (short_by < 0 ? short_by + step_ : short_by);
}

Cost Root::round_up(Cost constant, double rest) const {
  constexpr auto kRange = static_cast<double>(2 * kMaxCost);
  if (!std::isfinite(rest)) return -kMaxCost;
  return round_up(constant + static_cast<Cost>(std::ceil(std::clamp(rest, -kRange, kRange))));
}

Permutation Root::convert(const Permutation& permutation) const {
  return transposed_ ? inverse(permutation) : permutation;
}

Pairing Root::convert(Pairing pairing) const {
  return transposed_ ? Pairing{pairing.location, pairing.facility} : pairing;
}

}  // namespace qapx::qap::detail
