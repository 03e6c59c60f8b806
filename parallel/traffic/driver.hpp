// Routing and simulation on all devices of all ranks.
#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/assignment.hpp"
#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/core/traffic/simulation/simulation.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::parallel {

/// Copies rank 0's scenario to all ranks.
void broadcast(const Communicator& ranks, traffic::Scenario& scenario);
void broadcast(const Communicator& ranks, traffic::StaticScenario& scenario);

/// The result is complete on rank 0, which is also told of the progress. It stops on a trapped
/// signal, or if `stop`, which every part calls, returns true.
traffic::Assignment assign_routes(const Communicator& ranks, const DeviceSet& devices,
                                  const traffic::Scenario& scenario,
                                  const traffic::PlanSettings& settings, bool keep_paths,
                                  const std::function<void(double)>& progress,
                                  const std::function<bool()>& stop = {});

/// The result is complete on rank 0, which is also told of the progress. A trapped signal acts as
/// if `stop` had returned true.
traffic::Equilibrium equilibrate(const Communicator& ranks, const DeviceSet& devices,
                                 const traffic::StaticScenario& scenario,
                                 const traffic::Bushes& start,
                                 const traffic::EquilibriumSettings& settings,
                                 const traffic::EquilibriumCallbacks& callbacks);

/// What to do next in a simulation.
struct Directions {
  traffic::Time until = traffic::kNever;
  traffic::Link toggle = traffic::kNone;  ///< A link to close or to open first.
  bool picture = false;                   ///< Whether a snapshot is wanted after.
};

/// These are called on rank 0, while the other ranks wait.
struct SimulationCallbacks {
  std::function<Directions(const traffic::Census&)> direct = [](const traffic::Census&) {
    return Directions{};
  };
  /// If it is set, it is also given the last state.
  std::function<void(const traffic::Census&, const traffic::Snapshot&)> picture = {};
  /// Unlike the others, every part calls this. Returning true acts as a signal.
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

/// Every part calls `stop`. The others are called on rank 0.
struct LearningCallbacks {
  std::function<void(const traffic::Census&)> progress;
  /// Called after each day, with all days so far.
  std::function<void(const std::vector<traffic::Day>&)> day;
  /// May be empty. It is called after a day if the interval has passed, and at the end.
  std::function<void(const traffic::Experience&)> checkpoint;
  double checkpoint_interval = 0;
  std::function<bool()> stop;
};

/// The result of the last complete day, or of the unfinished first day if none is complete.
struct LearningResult : SimulationResult {
  std::vector<traffic::Day> days;
};

/// Goes on from rank 0's `start`, if that has any days. The result is complete on rank 0.
LearningResult learn(const Communicator& ranks, const DeviceSet& devices,
                     const traffic::Scenario& scenario, const traffic::PlanSettings& planning,
                     const traffic::LearningSettings& settings, const traffic::Experience& start,
                     const LearningCallbacks& callbacks);

}  // namespace qapx::parallel
