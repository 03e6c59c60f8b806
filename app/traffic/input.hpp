#pragma once

#include "qapx/app/traffic/options.hpp"
#include "qapx/io/traffic/results.hpp"

namespace qapx::app {

/// Reads or generates what the options name, on rank 0. What would need more than `memory` bytes is
/// not generated.
io::NamedScenario load_scenario(const Invocation& call, const TrafficOptions& options,
                                std::size_t memory);

namespace detail {

struct StaticInput {
  io::NamedScenario named;  ///< Without demand.
  traffic::StaticScenario scenario;
  traffic::Bushes start;
};

/// The same for `assign`.
StaticInput load_static(const Invocation& call, const TrafficOptions& options, std::size_t memory);

}  // namespace detail
}  // namespace qapx::app
