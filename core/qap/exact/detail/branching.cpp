#include "qapx/core/qap/exact/detail/branching.hpp"

namespace qapx::qap::detail {
namespace {

int count_orbits(const std::vector<int>& lowest) {
  int count = 0;
  for (int k = 0; k < std::ssize(lowest); ++k) count += lowest[k] == k ? 1 : 0;
  return count;
}

/// The terms of the cost in which facility r or s has a part.
Cost terms_of(const Problem& problem, const Permutation& at, int r, int s) {
  const auto term = [&](int i, int k) {
    return problem.flow(i, k) * problem.distance(at[i], at[k]);
  };
  Cost sum = problem.linear(r, at[r]) + problem.linear(s, at[s]);
  for (int k = 0; k < problem.size(); ++k) {
    sum += term(r, k) + term(s, k);
    if (k != r && k != s) sum += term(k, r) + term(k, s);
  }
  return sum;
}

}  // namespace

Branching::Branching(const Subproblem& part)
    : part_(part),
      facility_orbits_(orbits(part.problem, Side::facilities)),
      location_orbits_(orbits(part.problem, Side::locations)) {}

/// Picks the line on which the relaxation's probabilities are most concentrated, since most of its
/// children are then unlikely and quick to prune.
Line Branching::choose(std::span<const PairingBound> pairings) const {
  const int m = part_.problem.size();
  const int fewest = std::min(count_orbits(facility_orbits_), count_orbits(location_orbits_));
  Line chosen;
  double least = HUGE_VAL;
  for (const Side side : {Side::facilities, Side::locations}) {
    if (2 * count_orbits(orbits_across(side)) > 3 * fewest) continue;
    for (Line line{side, 0}; line.index < m; ++line.index) {
      double spread = 0;
      for (int other = 0; other < m; ++other) {
        const auto [i, a] = line.with(other);
        spread += std::sqrt(pairings[i * m + a].chance);
      }
      if (!(spread < least)) continue;
      least = spread;
      chosen = line;
    }
  }
  return chosen;
}

std::vector<Node> Branching::children(const Node& parent, Line line) const {
  const std::vector<int>& lowest = orbits_across(line.side);
  std::vector<Node> children;
  for (int other = 0; other < std::ssize(lowest); ++other) {
    if (lowest[other] != other) continue;
    const auto [i, a] = line.with(other);
    Node& child = children.emplace_back(parent);
    child.pins.push_back({part_.facilities[i], part_.locations[a]});
    child.copies = multiply_counts(parent.copies, std::ranges::count(lowest, other));
  }
  return children;
}

Permutation round_relaxation(const Problem& whole, const Relaxation& relaxation) {
  const int m = relaxation.shape.size;
  Matrix<Cost> doubts(m, m);
  std::ranges::transform(relaxation.pairings, doubts.values().begin(), [](const PairingBound& p) {
    return p.chance > 0 ? -std::llround(1e6 * std::min(p.chance, 1.0)) : 0;
  });
  Matching matching(doubts);
  matching.solve();
  Permutation at = relaxation.part.complete(matching.columns());
  for (bool improved = true; improved;) {
    improved = false;
    for (int r = 0; r < whole.size(); ++r) {
      for (int s = 0; s < r; ++s) {
        const Cost before = terms_of(whole, at, r, s);
        std::swap(at[r], at[s]);
        const bool better = terms_of(whole, at, r, s) < before;
        if (!better) std::swap(at[r], at[s]);
        improved = improved || better;
      }
    }
  }
  return at;
}

}  // namespace qapx::qap::detail
