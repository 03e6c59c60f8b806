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

/// The result is complete on rank 0, which is also told of the progress. A trapped signal stops it,
/// as does a yes from `stop`, which every part asks.
traffic::Assignment assign_routes(const Communicator& ranks, const DeviceSet& devices,
                                  const traffic::Scenario& scenario,
                                  const traffic::PlanSettings& settings, bool keep_paths,
                                  const std::function<void(double)>& progress,
                                  const std::function<bool()>& stop = {});

/// The result is complete on rank 0, which is also told of the progress. A trapped signal acts as a
/// yes from `stop`.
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

/// `stop` is asked by every part, and the others are called on rank 0.
struct LearningCallbacks {
  std::function<void(const traffic::Census&)> progress;
  std::function<void(const std::vector<traffic::Day>&)> day;  ///< After each, with all so far.
  /// May be empty. It is called after a day if the interval has passed, and at the end.
  std::function<void(const traffic::Experience&)> checkpoint;
  double checkpoint_interval = 0;
  std::function<bool()> stop;
};

/// The last day that has ended, or else as much as there is of the first.
struct LearningResult : SimulationResult {
  std::vector<traffic::Day> days;
};

/// Goes on from rank 0's `start`, if that has any days. The result is complete on rank 0.
LearningResult learn(const Communicator& ranks, const DeviceSet& devices,
                     const traffic::Scenario& scenario, const traffic::PlanSettings& planning,
                     const traffic::LearningSettings& settings, const traffic::Experience& start,
                     const LearningCallbacks& callbacks);

}  // namespace qapx::parallel
