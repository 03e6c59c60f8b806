#pragma once

#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

/// Throws InputError for what no reader would give, such as a link to a node that is not there.
void validate(const Scenario& scenario, const PlanSettings& planning);

}  // namespace qapx::traffic::detail
