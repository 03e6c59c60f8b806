#include "qapx/traffic.hpp"

#include <cmath>

#include "qapx/core/traffic/detail/validate.hpp"
#include "qapx/parallel/detail/call.hpp"

namespace qapx::traffic {
namespace {

/// Rank 0's scenario itself there, and elsewhere `copy` with the same content.
const Scenario& share_scenario(const Executor& executor, const Scenario& scenario,
                               const PlanSettings& planning, Scenario& copy) {
  const parallel::Communicator& ranks = executor.ranks();
  ranks.on_root([&] { detail::validate(scenario, planning); });
  // A broadcast changes nothing on the rank that it comes from.
  Scenario& shared = ranks.is_root() ? const_cast<Scenario&>(scenario) : copy;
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

}  // namespace qapx::traffic
