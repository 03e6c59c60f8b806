// What a picture of a layout shows: where the locations lie, and where the cost comes from.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "qapx/core/qap/model/constrained_instance.hpp"

namespace qapx::qap::detail {

/// Points of the plane whose distances are close to these, turned so that neighbours line up with
/// the axes. It is stress minimisation by stochastic gradients (Zheng, Pawar and Goodman, 2019).
std::vector<std::complex<double>> points_from_distances(const Values& distance);

/// Whether the flow matrix obeys the triangle inequality and the distance matrix does not, judged
/// by a sample. Many of QAPLIB's files have their distances first.
bool has_distances_first(const Instance& instance);

/// Each facility's own cost, and half of what each of its pairs costs. They sum to the objective.
std::vector<double> cost_shares(const ConstrainedInstance& instance, std::span<const int> at);

struct PairFlow {
  int first;
  int second;
  double flow;  ///< Weighted, over both directions and all terms.
  double cost;
};

/// The `count` pairs with the greatest flows in magnitude, heaviest first.
std::vector<PairFlow> heaviest_flows(const ConstrainedInstance& instance, std::span<const int> at,
                                     std::size_t count);

}  // namespace qapx::qap::detail
