#include "qapx/parallel/traffic/driver.hpp"

#include <algorithm>
#include <utility>

#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

constexpr std::int64_t kVehiclesInPicture = 6000;

bool stopped(const std::function<bool()>& stop) { return SignalTrap::caught() || (stop && stop()); }

/// The workspace leaves most of a device's memory to the rest.
traffic::PlanSettings fitted(traffic::PlanSettings settings, const Part& part) {
  settings.workspace = std::min(settings.workspace, part.memory / 2);
  return settings;
}

SimulationResult run(const Part& part, traffic::Simulation& simulation,
                     const SimulationCallbacks& callbacks) {
  const bool leads = part.peers.self() == 0;
  SimulationResult result{simulation.census(), {}};
  const auto show = [&] {
    const traffic::Snapshot snapshot = simulation.snapshot(kVehiclesInPicture);
    if (leads) callbacks.picture(result.census, snapshot);
  };
  while (!simulation.ended()) {
    const Directions directions =
        part.peers.broadcast(leads ? callbacks.direct(result.census) : Directions{});
    result.signalled = part.peers.sum(stopped(callbacks.stop) ? 1 : 0) > 0;
    if (result.signalled) break;
    if (directions.toggle != traffic::kNone) simulation.toggle(directions.toggle);
    simulation.advance(directions.until);
    result.census = simulation.census();
    if (directions.picture) show();
  }
  if (part.peers.sum(leads && callbacks.picture ? 1 : 0) > 0) show();
  result.journal = simulation.journal();
  return result;
}

}  // namespace

void broadcast(const Communicator& ranks, traffic::Scenario& scenario) {
  traffic::Network& network = scenario.network;
  ranks.broadcast(network.nodes);
  ranks.broadcast(network.zones);
  ranks.broadcast(network.unit);
  ranks.broadcast_resized(network.links);
  ranks.broadcast_resized(scenario.demand.flows);
  ranks.broadcast_resized(scenario.demand.routes);
  ranks.broadcast(scenario.draws.seed);
  ranks.broadcast(scenario.draws.first_departure);
  ranks.broadcast(scenario.draws.departure_span);
  ranks.broadcast_resized(scenario.draws.planner_shares);
  ranks.broadcast(scenario.conduct);
  ranks.broadcast_resized(scenario.closures);
}

traffic::Assignment assign_routes(const Communicator& ranks, const DeviceSet& devices,
                                  const traffic::Scenario& scenario,
                                  const traffic::PlanSettings& settings, bool keep_paths,
                                  const std::function<void(double)>& progress,
                                  const std::function<bool()>& stop) {
  traffic::Assignment result;
  run_parts(ranks, devices, [&](const Part& part) {
    const bool leads = part.peers.self() == 0;
    traffic::Assignment own = assign(part, scenario.network, scenario.demand, scenario.draws,
                                     fitted(settings, part), keep_paths, [&](double done) {
                                       if (leads) progress(done);
                                       return !stopped(stop);
                                     });
    if (leads) result = std::move(own);
  });
  return result;
}

SimulationResult simulate(const Communicator& ranks, const DeviceSet& devices,
                          const traffic::Scenario& scenario, const traffic::PlanSettings& settings,
                          const SimulationCallbacks& callbacks) {
  SimulationResult result;
  run_parts(ranks, devices, [&](const Part& part) {
    traffic::Simulation simulation(part, scenario, fitted(settings, part));
    SimulationResult own = run(part, simulation, callbacks);
    if (part.peers.self() == 0) result = std::move(own);
  });
  return result;
}

}  // namespace qapx::parallel
