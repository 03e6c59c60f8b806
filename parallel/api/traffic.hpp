// Routes, equilibria and traffic on a road network in one call.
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
  /// Called on rank 0 with the share that is done. An exception stops the job, and is then
  /// rethrown.
  std::function<void(double done)> progress{};
  std::function<bool()> stop{};  ///< Asked on every rank.
};

struct SimulationOptions {
  PlanSettings planning{};
  /// Called on rank 0 before each stretch of steps. An exception stops the job, and is then
  /// rethrown.
  std::function<void(const Census&)> progress{};
  /// These two steer a live view, as in parallel::SimulationCallbacks.
  std::function<parallel::Directions(const Census&)> direct{};
  std::function<void(const Census&, const Snapshot&)> picture{};
  std::function<bool()> stop{};  ///< Asked on every rank.
};

struct AssignOptions {
  EquilibriumSettings settings{};
  /// The bushes of an earlier result, or null. They speed up a similar scenario on the same links.
  const Bushes* start = nullptr;
  /// Called on rank 0 after each iteration. An exception stops the job, and is then rethrown.
  std::function<void(const Convergence&)> progress{};
  std::function<bool()> stop{};  ///< Asked on every rank.
};

/// An exception from a callback stops the job, and is then rethrown.
struct LearningOptions {
  LearningSettings settings{};
  PlanSettings planning{};
  const Experience* resume = nullptr;  ///< What `checkpoint` was given, for the same scenario.
  std::function<void(const Census&)> progress{};       ///< On rank 0 before each stretch of steps.
  std::function<void(const std::vector<Day>&)> day{};  ///< On rank 0, with the days so far.
  /// On rank 0 after a day, once `checkpoint_interval` seconds have passed, and at the end.
  std::function<void(const Experience&)> checkpoint{};
  double checkpoint_interval = 300;
  std::function<bool()> stop{};  ///< Asked on every rank.
};

/// Totals over the flows whose routes were searched for: all of them, unless the job was stopped.
struct RouteTotals {
  static RouteTotals of(const Demand& demand, const Assignment& assignment);

  double cost = 0;    ///< The sum of trips times the cost of their route.
  double routed = 0;  ///< The trips that have a route.
  double unroutable = 0;
};

struct RouteResult : Assignment {
  RouteTotals totals;
};

using parallel::LearningResult;
using parallel::SimulationResult;

/// A route at free flow for each flow of the demand, and the volume that they put on each link.
RouteResult route(const Executor& executor, const Scenario& scenario,
                  const RouteOptions& options = {});

/// Drives every trip through queues that fill and spill back.
SimulationResult simulate(const Executor& executor, const Scenario& scenario,
                          const SimulationOptions& options = {});

/// Static user equilibrium, or the system optimum.
Equilibrium assign(const Executor& executor, const StaticScenario& scenario,
                   const AssignOptions& options = {});

/// Simulates the day again and again, while agents learn quicker routes.
LearningResult learn(const Executor& executor, const Scenario& scenario,
                     const LearningOptions& options);

// In this process alone, without MPI.
inline Equilibrium assign(const StaticScenario& scenario, const AssignOptions& options = {}) {
  return assign(Executor(), scenario, options);
}

inline LearningResult learn(const Scenario& scenario, const LearningOptions& options) {
  return learn(Executor(), scenario, options);
}

inline RouteResult route(const Scenario& scenario, const RouteOptions& options = {}) {
  return route(Executor(), scenario, options);
}

inline SimulationResult simulate(const Scenario& scenario, const SimulationOptions& options = {}) {
  return simulate(Executor(), scenario, options);
}

}  // namespace qapx::traffic
