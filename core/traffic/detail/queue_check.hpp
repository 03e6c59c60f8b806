#pragma once

#include <optional>
#include <string>

#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

/// Why the scenario makes no sense as queues, if it plainly does not. Networks for static
/// assignment may hide their capacities in their laws, or come with a whole day's demand.
std::optional<std::string> doubt_about_queues(const Scenario& scenario);

}  // namespace qapx::traffic::detail
