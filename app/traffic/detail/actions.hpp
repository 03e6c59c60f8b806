// The actions of `qapx traffic` that iterate. Both are collective.
#pragma once

#include "qapx/app/traffic/outcome.hpp"
#include "qapx/executor.hpp"

namespace qapx::app::detail {

Exit run_assign(const Invocation& call, const TrafficOptions& options,
                const parallel::DeviceSet& devices);

/// The scenario and the outcome are rank 0's.
Exit run_learning(const Invocation& call, const TrafficOptions& options, const Executor& executor,
                  const traffic::Scenario& scenario, std::optional<TrafficOutcome>& outcome);

}  // namespace qapx::app::detail
