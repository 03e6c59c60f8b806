// A Problem rewritten for the kernels, with the proven bounds that choose their number types.
//
//   cost(p) = constant + unit * (sum_i C[i][p(i)] + sum_t sum_{i<j} A_t[i][j] B_t[p(i)][p(j)])
//
// If either matrix is symmetric there is one term, with both A and B symmetric. Otherwise there
// are two, and the second holds the transposes of the first. Diagonals are folded into C.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// What the choice of algorithm and settings may depend on.
struct Features {
  int size = 0;
  /// The standard deviation of a matrix's entries off the diagonal, divided by their mean
  /// magnitude, for whichever matrix has the greater ratio. About 0.6 for uniformly random entries,
  /// 1 to 2 for grids, over 2 for real flows.
  double dominance = 0;
  double density = 1;  ///< The share of non-zero entries in the sparser matrix.
  bool symmetric = true;
};

struct Span {
  Cost low = 0;
  Cost high = 0;

  [[nodiscard]] Cost width() const { return high - low; }
  [[nodiscard]] double magnitude() const { return static_cast<double>(std::max(-low, high)); }
  [[nodiscard]] bool has_both_signs() const { return low < 0 && high > 0; }
};

struct Model {
  /// The problem must have passed `validate`.
  explicit Model(const Problem& problem);

  [[nodiscard]] int size() const { return flow.rows(); }

  /// The most that a swap can change the cost, in multiples of one facility's greatest share of it.
  /// A swap removes two shares and adds two. If all have the same sign, they partly cancel.
  [[nodiscard]] int shares_of_swap() const {
    return flow_span.has_both_signs() || distance_span.has_both_signs() ? 4 : 2;
  }

  /// The problem's cost for a cost of the model.
  [[nodiscard]] Cost to_problem(Cost cost) const { return constant + unit * cost; }

  /// The greatest cost of the model at which the problem's is at most `cost`.
  [[nodiscard]] Cost from_problem(Cost cost) const;

  Matrix<Cost> flow;      ///< A_0
  Matrix<Cost> distance;  ///< B_0
  Matrix<Cost> linear;    ///< C, or empty. Each row's least entry is 0.
  int terms = 1;
  Cost unit = 1;
  Cost constant = 0;

  Span flow_span;
  Span distance_span;
  /// Whether all entries fit 32 bits and no swap can change the cost by 2^30.
  bool narrow = false;

  /// Facilities with equal numbers here are interchangeable: swapping them never changes the cost.
  std::vector<int> twin;
  std::int64_t useful_swaps = 0;  ///< Pairs of facilities that are not twins.

  Features features;
};

}  // namespace qapx::qap
