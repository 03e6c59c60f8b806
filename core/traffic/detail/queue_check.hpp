#pragma once

#include <optional>
#include <string>

#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

/// Says why the scenario is plainly unfit for the queue model, if it is. A network made for static
/// assignment may fold its capacities into its cost functions, or come with a whole day's demand.
std::optional<std::string> doubt_about_queues(const Scenario& scenario);

}  // namespace qapx::traffic::detail
