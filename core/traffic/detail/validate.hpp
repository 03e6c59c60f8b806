#pragma once

#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

/// Throws InputError for what no reader would give, such as a link to a node that is not there.
void validate(const Scenario& scenario, const PlanSettings& planning);
void validate(const StaticScenario& scenario, const Bushes& start);
void validate(const Experience& known, const Scenario& scenario, const std::vector<Trip>& trips);

}  // namespace qapx::traffic::detail
