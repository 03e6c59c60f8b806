// Everything that `qapx stats` prints and `qapx report` draws, computed from logged jobs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "qapx/core/stats/fit.hpp"
#include "qapx/core/stats/forecast.hpp"
#include "qapx/core/stats/group.hpp"
#include "qapx/core/stats/league.hpp"
#include "qapx/core/stats/scaling.hpp"
#include "qapx/core/stats/summary.hpp"

namespace qapx::stats {

/// What the runs of one group show. Lengths are in seconds.
struct Findings {
  Summary summary;
  std::vector<Fit> fits;
  std::optional<Pace> pace;
  std::optional<double> mean_iterations;
};

/// The predictions of one study, and the runs that they can be checked against.
struct Outlook {
  std::size_t base = 0;  ///< The group that predicts: the one with fewest racers and a success.
  Forecast forecast;
  /// For each other p that has a success, the group with most of them.
  std::map<std::int64_t, std::size_t> measured;
};

struct Contrast {
  std::size_t first = 0;
  std::size_t second = 0;
  Comparison comparison;                  ///< Of their times.
  std::optional<CostComparison> costs{};  ///< If both have costs of one kind.
  /// Whether the costs are what tells them apart. The times do where the costs are all equal, or
  /// where most runs of either group reached a target that both had.
  bool by_cost = false;
};

/// Groups are referred to by their index in `groups`.
struct Analysis {
  Question question;
  std::vector<Group> groups;
  std::vector<Findings> findings;  ///< One for each group.
  std::vector<Outlook> outlooks;   ///< One for each study in which a run reached a goal.
  std::vector<Scaling> scaling;
  std::optional<Contrast> contrast;
  std::vector<std::optional<CostSummary>> costs{};  ///< One for each group.
  std::optional<League> league{};
};

/// Where the question names no p, each study is predicted for doublings and for its measured p.
Analysis analyse(std::vector<Group> groups, const Question& question);

/// Tests whether the runs of two groups take equally long, and whether they do equally well.
Contrast contrast(const Analysis& analysis, std::size_t first, std::size_t second);

/// A prediction beside the paper's way of making it, and beside runs at that p.
struct Check {
  std::optional<double>
      gamma_mean;  ///< M(p) under the least-squares gamma distribution of the seconds.
  std::optional<std::size_t> group;  ///< The runs at p. The fields below are set only with it.
  Estimate mean;
  double gain = 0;
  double delta = 0;  ///< The paper's Delta_p: the measured mean less the predicted.
};

Check check(const Analysis& analysis, const Outlook& outlook, const Prediction& prediction);

}  // namespace qapx::stats
