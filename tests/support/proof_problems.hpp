// Seeded problems that are hard on a bound's soundness: cuts, symmetry, near-ties and huge entries.
#pragma once

#include "qapx/core/qap/exact/detail/root.hpp"

#include "support/random_problem.hpp"

namespace qapx::testing {

inline constexpr int kProofKinds = std::ssize(kProblemKinds) + 6;

inline Matrix<qap::Cost> grid_distances(int n, int width) {
  Matrix<qap::Cost> distance(n, n);
  for (int a = 0; a < n; ++a) {
    for (int b = 0; b < n; ++b)
      distance(a, b) = std::abs(a / width - b / width) + std::abs(a % width - b % width);
  }
  return distance;
}

inline qap::Problem proof_problem(int kind, int n, unsigned seed) {
  const int own = kind - static_cast<int>(std::ssize(kProblemKinds));
  if (own < 0) return random_problem(kProblemKinds[kind], n, seed);
  qap::Problem problem = random_problem(kProblemKinds[own == 0 ? 0 : own == 1 ? 4 : 1], n, seed);
  problem.distance = grid_distances(n, 2 + static_cast<int>(seed % 2));
  if (own == 2) std::swap(problem.flow, problem.distance);
  if (own == 3) {  // Costs near 2^55 that differ by a few units.
    for (qap::Cost& flow : problem.flow.values()) flow += qap::Cost{1} << 48;
  }
  if (own == 4) {  // Huge differences, and ties among them that single units break.
    for (qap::Cost& flow : problem.flow.values()) flow <<= 46;
    problem.linear = random_problem(kProblemKinds[1], n, seed + 1).distance;
  }
  if (own == 5) {  // A ring of facilities, so both sides have symmetries.
    problem.flow = Matrix<qap::Cost>(n, n);
    for (int i = 0; i < n; ++i) problem.flow(i, (i + 1) % n) = problem.flow(i, (i + 3) % n) = 2;
  }
  return problem;
}

inline qap::detail::Root oriented_root(const qap::Problem& problem) {
  qap::detail::Root root(problem);
  root.orient(qap::detail::find_orientation(root.problem()));
  return root;
}

/// Of a few hundred permutations.
inline qap::Permutation worst_permutation(const qap::Problem& problem) {
  std::mt19937 random(problem.size());
  qap::Permutation worst = identity(problem.size());
  qap::Permutation other = worst;
  for (int k = 0; k < 200; ++k) {
    std::ranges::shuffle(other, random);
    if (qap::cost(problem, other) > qap::cost(problem, worst)) worst = other;
  }
  return worst;
}

}  // namespace qapx::testing
