// Several algorithms on several instances, compared as Demsar (2006) advises: by their ranks on
// each instance, with Wilcoxon's test for two and Friedman's for more.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qapx/core/stats/costs.hpp"

namespace qapx::stats {

struct League {
  std::vector<std::string> instances;
  /// Each is a label or an algorithm, with the settings that set its runs on one instance apart.
  std::vector<std::string> algorithms;
  /// Instances x algorithms: the index of the group, or -1.
  Matrix<int> groups;
  /// The instances that all algorithms ran on. The ranks and the test use only these.
  std::vector<int> complete;
  std::vector<double> mean_ranks;  ///< By mean cost, from 1 for the best.
  RankTest test;
};

/// Nothing unless the searches with costs cover two instances, or two algorithms. `costs` has an
/// entry for each group.
std::optional<League> make_league(std::span<const Group> groups,
                                  std::span<const std::optional<CostSummary>> costs);

}  // namespace qapx::stats
