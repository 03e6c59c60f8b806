// Routes and traffic on a road network in one call.
//
// The scenario is rank 0's, and only rank 0 gets the result. Bad input throws InputError, on all
// ranks.
#pragma once

#include <functional>

#include "qapx/executor.hpp"
#include "qapx/parallel/traffic/driver.hpp"

namespace qapx::traffic {

struct RouteOptions {
  PlanSettings planning{};
  bool paths = false;  ///< Whether the result has each route's links.
  /// On rank 0, with the share that is done. An exception stops the job, and then leaves the call.
  std::function<void(double done)> progress{};
  std::function<bool()> stop{};  ///< Asked on every rank.
};

struct SimulationOptions {
  PlanSettings planning{};
  /// On rank 0 before each stretch of steps. An exception stops the job, and then leaves the call.
  std::function<void(const Census&)> progress{};
  /// These two steer a live view, as in parallel::SimulationCallbacks.
  std::function<parallel::Directions(const Census&)> direct{};
  std::function<void(const Census&, const Snapshot&)> picture{};
  std::function<bool()> stop{};  ///< Asked on every rank.
};

/// Over the flows that have had their turn.
struct RouteTotals {
  static RouteTotals of(const Demand& demand, const Assignment& assignment);

  double cost = 0;    ///< The sum of trips times the cost of their route.
  double routed = 0;  ///< Trips, as is the next.
  double unroutable = 0;
};

struct RouteResult : Assignment {
  RouteTotals totals;
};

using parallel::SimulationResult;

/// A route at free flow for each flow of the demand, and the volume that they put on each link.
RouteResult route(const Executor& executor, const Scenario& scenario,
                  const RouteOptions& options = {});

/// Drives every trip through queues that fill and spill back.
SimulationResult simulate(const Executor& executor, const Scenario& scenario,
                          const SimulationOptions& options = {});

// In this process alone, without MPI.
inline RouteResult route(const Scenario& scenario, const RouteOptions& options = {}) {
  return route(Executor(), scenario, options);
}

inline SimulationResult simulate(const Scenario& scenario, const SimulationOptions& options = {}) {
  return simulate(Executor(), scenario, options);
}

}  // namespace qapx::traffic
