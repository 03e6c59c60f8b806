// What the runs of a group achieved, as against how long they took.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "qapx/core/stats/group.hpp"
#include "qapx/core/stats/rank_tests.hpp"

namespace qapx::stats {

/// The cost of each run, for a QAP, a mapping, a bound, or traffic's routes and trips. Other
/// workloads have none. A run that a signal cut short is left out, unless a QAP has only such runs.
std::vector<double> costs_of(const Group& group);

/// Whether they solved one problem: by its content, or by its name where a table has no content.
bool share_instance(const Group& one, const Group& other);

struct Spread {
  double mean = 0;
  double best = 0;
  double worst = 0;
  double sd = 0;  ///< Not a number for one run.
};

struct CostSummary {
  std::int64_t count = 0;
  Spread cost;
  /// The benchmark's best-known cost, or else the best of all runs on the instance.
  std::optional<double> reference;
  bool is_best_known = false;
  std::optional<Spread> gap;  ///< In percent of the reference, unless that is 0.
};

/// `all` are the groups whose runs may give the reference.
std::optional<CostSummary> summarise_costs(const Group& group, std::span<const Group> all);

struct CostComparison {
  RankTest test;
  /// The chance that a run of the first group beats one of the second, with a half for a tie.
  double superiority = 0;
  /// Runs of traffic with one seed have the same trips. If both groups have the same seeds, the
  /// test is Wilcoxon's on those pairs, and `superiority` is over them. Otherwise it is Mann and
  /// Whitney's.
  bool is_paired = false;
};

/// Both groups have costs.
CostComparison compare_costs(const Group& first, const Group& second);

}  // namespace qapx::stats
