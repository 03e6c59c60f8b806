// The checkpoints of an assignment and of learning. docs/formats.md gives their layouts. The
// readers name the `file` in their errors.
#pragma once

#include <string>

#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"
#include "qapx/io/log/checkpoint.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

inline constexpr const char* kAssignWorkload = "traffic-assign";

Checkpoint to_checkpoint(const traffic::Bushes& bushes, const traffic::StaticScenario& scenario,
                         const IdList& nodes);

/// The saved bushes, without the classes, origins and links that the scenario lacks.
traffic::Bushes bushes_of(const Checkpoint& saved, const std::string& file,
                          const traffic::StaticScenario& scenario, const IdList& nodes,
                          const Caution& warn);

/// A hash of all input that the results of learning depend on, except the share of agents that
/// learn.
std::uint64_t learning_fingerprint(const traffic::Scenario& scenario,
                                   const traffic::PlanSettings& planning, traffic::Time time_bin);

Checkpoint to_checkpoint(const traffic::Experience& known, std::uint64_t fingerprint);
traffic::Experience experience_of(const Checkpoint& saved, const std::string& file,
                                  std::uint64_t fingerprint);

}  // namespace qapx::io::detail
