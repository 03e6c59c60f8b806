#pragma once

#include "qapx/app/command.hpp"
#include "qapx/core/stats/analysis.hpp"

namespace qapx::app {

/// The object that docs/statistics.md describes. A figure that the runs cannot give is null.
Json to_json(const stats::Analysis& analysis);

/// The member `league` of that object, which may be null.
Json league_json(const stats::Analysis& analysis);

}  // namespace qapx::app
