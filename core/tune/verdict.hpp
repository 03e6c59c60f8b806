// From trials to the settings that win, and what they were measured to cost.
#pragma once

#include "qapx/core/stats/bootstrap.hpp"
#include "qapx/core/tune/control.hpp"
#include "qapx/core/tune/planner.hpp"

namespace qapx::tune {

struct Picks {
  std::vector<Setting> settings;  ///< One for each situation that has any.
  Setting coefficients;           ///< Of the control function, if it is one of a family.
  /// What to re-measure: the settings or, under C0P2, the coefficients.
  std::vector<Setting> measured;
};

struct Choice {
  Setting setting;
  /// The mean of the confirmations with its 95% interval. Without any it is that of the trials,
  /// which flatter a winner, and has no interval. Under C0P2 it is over all situations.
  stats::Estimate cost;
  std::int64_t confirmations = 0;
  stats::Estimate default_cost;  ///< Likewise.
};

struct Verdict {
  std::string reason;
  std::vector<Choice> choices;
  Setting coefficients;
};

/// Composes the task's cost model and control function, and applies them to `situations`.
Picks pick(const Task& task, const Goal& goal, const History& history,
           std::span<const Situation> situations);

Verdict judge(const Task& task, const History& history, const Picks& picks,
              std::string_view reason);

}  // namespace qapx::tune
