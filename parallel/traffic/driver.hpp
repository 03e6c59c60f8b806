// Routing and simulation on all devices of all ranks.
#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/assignment.hpp"
#include "qapx/core/traffic/simulation/simulation.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::parallel {

/// Copies rank 0's scenario to all ranks.
void broadcast(const Communicator& ranks, traffic::Scenario& scenario);

/// The result is complete on rank 0, which is also told of the progress. A trapped signal stops it,
/// as does a yes from `stop`, which every part asks.
traffic::Assignment assign_routes(const Communicator& ranks, const DeviceSet& devices,
                                  const traffic::Scenario& scenario,
                                  const traffic::PlanSettings& settings, bool keep_paths,
                                  const std::function<void(double)>& progress,
                                  const std::function<bool()>& stop = {});

/// What to do next in a simulation.
struct Directions {
  traffic::Time until = traffic::kNever;
  traffic::Link toggle = traffic::kNone;  ///< A link to close or to open first.
  bool picture = false;                   ///< Whether a snapshot is wanted after.
};

/// They are called on rank 0. The others wait meanwhile.
struct SimulationCallbacks {
  std::function<Directions(const traffic::Census&)> direct = [](const traffic::Census&) {
    return Directions{};
  };
  /// If it is set, it is also given the last state.
  std::function<void(const traffic::Census&, const traffic::Snapshot&)> picture = {};
  /// Unlike the others, it is asked by every part. A yes acts as a signal.
  std::function<bool()> stop{};
};

struct SimulationResult {
  traffic::Census census;
  traffic::Journal journal;
  bool signalled = false;
};

/// The result is complete on rank 0.
SimulationResult simulate(const Communicator& ranks, const DeviceSet& devices,
                          const traffic::Scenario& scenario, const traffic::PlanSettings& settings,
                          const SimulationCallbacks& callbacks = {});

}  // namespace qapx::parallel
