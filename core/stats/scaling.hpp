// Strong and weak scaling, found among groups that differ only in their ranks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "qapx/core/stats/group.hpp"

namespace qapx::stats {

struct ScalingPoint {
  std::size_t group = 0;  ///< An index into the groups.
  int ranks = 1;
  double seconds = 0;  ///< The mean of a run.
  /// Evaluations a second; proofs a second; searches a second for a workload that has neither.
  double rate = 0;
  double speedup = 1;     ///< The rate over that of the fewest ranks.
  double efficiency = 1;  ///< The speed-up over the growth in ranks.
};

struct Scaling {
  /// Strong: the same searches and iterations on any ranks. Weak: searches in proportion to ranks.
  bool strong = true;
  std::vector<ScalingPoint> points;  ///< At least two, rising in ranks.
};

std::vector<Scaling> find_scaling(std::span<const Group> groups);

}  // namespace qapx::stats
