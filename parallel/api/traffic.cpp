#include "qapx/traffic.hpp"

#include <cmath>

#include "qapx/core/traffic/detail/validate.hpp"
#include "qapx/parallel/detail/call.hpp"

namespace qapx::traffic {
namespace {

using parallel::detail::require_option;

/// Returns the object to broadcast with: `value` itself on rank 0, and `copy` on the other ranks.
template <class T>
T& own_or_copy(const parallel::Communicator& ranks, const T& value, T& copy) {
  // A broadcast changes nothing on the rank that it comes from.
  return ranks.is_root() ? const_cast<T&>(value) : copy;
}

/// Gives all ranks the scenario of rank 0. `context` is the second argument of its `validate`.
template <class Kind, class Context>
const Kind& share_scenario(const Executor& executor, const Kind& scenario, const Context& context,
                           Kind& copy) {
  const parallel::Communicator& ranks = executor.ranks();
  ranks.on_root([&] { detail::validate(scenario, context); });
  Kind& shared = own_or_copy(ranks, scenario, copy);
  if (ranks.size() > 1) parallel::broadcast(ranks, shared);
  return shared;
}

}  // namespace

RouteTotals RouteTotals::of(const Demand& demand, const Assignment& assignment) {
  long double cost = 0;
  long double routed = 0;
  long double unroutable = 0;
  for (const Assigned& route : assignment.flows) {
    if (route.flow == kNone) continue;
    const double count = demand.flows[route.flow].count;
    (std::isinf(route.cost) ? unroutable : routed) += count;
    if (!std::isinf(route.cost)) cost += count * route.cost;
  }
  return {static_cast<double>(cost), static_cast<double>(routed), static_cast<double>(unroutable)};
}

RouteResult route(const Executor& executor, const Scenario& scenario, const RouteOptions& options) {
  parallel::detail::Call call(executor, "qapx::traffic::route", options.stop);
  Scenario copy;
  Assignment result = parallel::assign_routes(
      executor.ranks(), executor.devices(),
      share_scenario(executor, scenario, options.planning, copy), options.planning, options.paths,
      [&](double done) { call.tell(options.progress, done); }, [&] { return call.stopped(); });
  call.finish();
  const RouteTotals totals = RouteTotals::of(scenario.demand, result);
  return {std::move(result), totals};
}

SimulationResult simulate(const Executor& executor, const Scenario& scenario,
                          const SimulationOptions& options) {
  parallel::detail::Call call(executor, "qapx::traffic::simulate", options.stop);
  Scenario copy;
  const parallel::SimulationCallbacks callbacks{[&](const Census& census) {
                                                  call.tell(options.progress, census);
                                                  return options.direct ? options.direct(census)
                                                                        : parallel::Directions();
                                                },
                                                options.picture, [&] { return call.stopped(); }};
  SimulationResult result = parallel::simulate(
      executor.ranks(), executor.devices(),
      share_scenario(executor, scenario, options.planning, copy), options.planning, callbacks);
  call.finish();
  return result;
}

Equilibrium assign(const Executor& executor, const StaticScenario& scenario,
                   const AssignOptions& options) {
  parallel::detail::Call call(executor, "qapx::traffic::assign", options.stop);
  const parallel::Communicator& ranks = executor.ranks();
  EquilibriumSettings settings = options.settings;
  ranks.broadcast(settings);
  require_option(settings.gap >= 0, "gap", settings.gap, "0 or more");
  require_option(settings.iterations >= 0, "iterations", settings.iterations, "0 or more");
  require_option(settings.time_limit > 0, "time_limit", settings.time_limit, "more than 0");
  Bushes none;
  Bushes& start = own_or_copy(ranks, options.start != nullptr ? *options.start : none, none);
  StaticScenario copy;
  const StaticScenario& shared = share_scenario(executor, scenario, start, copy);
  if (ranks.size() > 1) {
    ranks.broadcast_resized(start.bushes);
    ranks.broadcast_resized(start.links);
  }
  Equilibrium result =
      parallel::equilibrate(ranks, executor.devices(), shared, start, settings,
                            {[&](const Convergence& state) { call.tell(options.progress, state); },
                             [&] { return call.stopped(); }});
  call.finish();
  return result;
}

LearningResult learn(const Executor& executor, const Scenario& scenario,
                     const LearningOptions& options) {
  parallel::detail::Call call(executor, "qapx::traffic::learn", options.stop);
  const Experience none;
  const Experience& start = options.resume != nullptr ? *options.resume : none;
  LearningSettings settings = options.settings;
  executor.ranks().on_root([&] {
    require_option(settings.iterations > std::ssize(start.days), "iterations", settings.iterations,
                   fmt::format("more than the {} days that are done", start.days.size()));
    require_option(settings.learn >= 0 && settings.learn <= 1, "learn", settings.learn,
                   "a share from 0 to 1");
    require_option(settings.time_bin >= 1, "time_bin", settings.time_bin, "1 or more");
  });
  executor.ranks().broadcast(settings);
  parallel::LearningCallbacks callbacks{
      [&](const Census& census) { call.tell(options.progress, census); },
      [&](const std::vector<Day>& days) { call.tell(options.day, days); }, nullptr,
      options.checkpoint_interval, [&] { return call.stopped(); }};
  if (options.checkpoint)
    callbacks.checkpoint = [&](const Experience& known) { call.tell(options.checkpoint, known); };
  Scenario copy;
  LearningResult result =
      parallel::learn(executor.ranks(), executor.devices(),
                      share_scenario(executor, scenario, options.planning, copy), options.planning,
                      settings, start, callbacks);
  call.finish();
  return result;
}

}  // namespace qapx::traffic
