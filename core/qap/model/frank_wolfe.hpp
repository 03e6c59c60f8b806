// A start for the searches from the relaxation to doubly stochastic matrices (Vogelstein and
// others' FAQ, 2015). It finds the match of two similar graphs, where swaps alone find nothing.
#pragma once

#include <functional>
#include <optional>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

struct FrankWolfe {
  /// A doubly stochastic start, over the facilities and locations that have no pin. If it is empty,
  /// the start is the uniform matrix.
  Matrix<double> initial{};
  int iterations = 30;
  double tolerance = 0.03;  ///< It ends at a step whose Frobenius norm is below this times sqrt(n).
};

/// The permutation nearest to a local minimum of the relaxation, in O(n^3) time for each iteration.
/// `give_up` is asked every O(n^2) steps. If it says so, the result is the best permutation that
/// served as a step's direction, if there is one.
std::optional<Permutation> frank_wolfe(const Problem& problem, const FrankWolfe& settings,
                                       const std::function<bool()>& give_up);

}  // namespace qapx::qap
