#include "qapx/parallel/traffic/driver.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "qapx/core/stopwatch.hpp"
#include "qapx/core/traffic/detail/learner.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

constexpr std::int64_t kVehiclesInPicture = 6000;

/// Tells one part whether a signal or the caller's `stop` has asked to stop, and remembers it.
class StopRequest {
 public:
  explicit StopRequest(const std::function<bool()>& stop) : stop_(stop) {}

  bool operator()() {
    const bool signalled = set_up_ ? SignalTrap::caught() : SignalTrap::caught_in_set_up();
    return made_ = made_ || signalled || (stop_ && stop_());
  }

  /// Marks the end of the set-up, after which a stopped job has a partial result.
  void end_set_up() { set_up_ = true; }

 private:
  const std::function<bool()>& stop_;
  bool made_ = false;
  bool set_up_ = false;
};

/// Limits the workspace to half of the device's memory.
traffic::PlanSettings fitted(traffic::PlanSettings settings, const Part& part) {
  settings.workspace = std::min(settings.workspace, part.memory / 2);
  return settings;
}

/// Does the work on every part, and keeps what part 0 returns.
template <class Work>
auto result_of_parts(const Communicator& ranks, const DeviceSet& devices, const Work& work) {
  std::invoke_result_t<Work, const Part&> result;
  run_parts(ranks, devices, [&](const Part& part) {
    auto own = work(part);
    if (part.peers.self() == 0) result = std::move(own);
  });
  return result;
}

SimulationResult run(const Part& part, const traffic::Scenario& scenario,
                     const traffic::PlanSettings& settings, const SimulationCallbacks& callbacks,
                     StopRequest& stop, traffic::detail::Diary* diary) {
  traffic::Simulation simulation(part, scenario, fitted(settings, part), std::ref(stop));
  if (diary != nullptr) simulation.follow(*diary);
  const bool leads = part.peers.self() == 0;
  SimulationResult result{simulation.census(), {}};
  const auto show = [&] {
    const traffic::Snapshot snapshot = simulation.snapshot(kVehiclesInPicture);
    if (leads) callbacks.picture(result.census, snapshot);
  };
  while (!simulation.ended()) {
    const Directions directions =
        part.peers.broadcast(leads ? callbacks.direct(result.census) : Directions{});
    result.signalled = part.peers.sum(stop() ? 1 : 0) > 0;
    if (result.signalled) break;
    if (directions.toggle != traffic::kNone) simulation.toggle(directions.toggle);
    simulation.advance(directions.until);
    stop.end_set_up();
    result.signalled = simulation.stopped();
    result.census = simulation.census();
    if (directions.picture) show();
  }
  if (part.peers.sum(leads && callbacks.picture ? 1 : 0) > 0) show();
  result.journal = simulation.journal();
  return result;
}

traffic::Experience broadcast(Peers& peers, const traffic::Experience& start) {
  const auto all = [&]<class T>(const std::vector<T>& values) {
    return peers.broadcast(peers.self() == 0 ? values : std::vector<T>());
  };
  return {all(start.days), all(start.routes), all(start.links), all(start.departures),
          all(start.expected)};
}

LearningResult run_days(const Part& part, const traffic::Scenario& scenario,
                        traffic::PlanSettings planning, const traffic::LearningSettings& settings,
                        const traffic::Experience& start, const LearningCallbacks& callbacks) {
  const bool leads = part.peers.self() == 0;
  StopRequest stop(callbacks.stop);
  // The learner and the day's simulation each have a workspace.
  planning.workspace = std::min(planning.workspace, part.memory / 8);
  traffic::detail::Learner learner(part, scenario, settings, planning, broadcast(part.peers, start),
                                   std::ref(stop));
  const SimulationCallbacks watch{[&](const traffic::Census& census) {
    callbacks.progress(census);
    return Directions{};
  }};
  LearningResult result;
  Stopwatch since_saved;
  for (bool first = true, last = false; !last; first = false) {
    SimulationResult today = run(part, scenario, planning, watch, stop, &learner.begin_day());
    const bool whole = !today.signalled && learner.end_day(today.journal);
    if (whole || first) result = {std::move(today), learner.days()};
    result.signalled = !whole;
    last = !whole || std::ssize(result.days) >= settings.iterations ||
           result.days.back().relative_gap < settings.gap;
    if (!leads) continue;
    if (whole) callbacks.day(result.days);
    const bool is_due = last || since_saved.seconds() >= callbacks.checkpoint_interval;
    if (callbacks.checkpoint && is_due && !result.days.empty()) {
      callbacks.checkpoint(learner.experience());
      since_saved = {};
    }
  }
  return result;
}

void broadcast(const Communicator& ranks, traffic::Network& network) {
  ranks.broadcast(network.nodes);
  ranks.broadcast(network.zones);
  ranks.broadcast(network.unit);
  ranks.broadcast_resized(network.links);
}

}  // namespace

void broadcast(const Communicator& ranks, traffic::StaticScenario& scenario) {
  broadcast(ranks, scenario.network);
  ranks.broadcast(scenario.system_optimum);
  std::size_t classes = scenario.classes.size();
  ranks.broadcast(classes);
  scenario.classes.resize(classes);
  for (traffic::UserClass& users : scenario.classes) {
    ranks.broadcast_resized(users.demand.flows);
    ranks.broadcast(users.toll_factor);
    ranks.broadcast(users.distance_factor);
    ranks.broadcast(users.pce);
  }
}

void broadcast(const Communicator& ranks, traffic::Scenario& scenario) {
  broadcast(ranks, scenario.network);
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
  return result_of_parts(ranks, devices, [&](const Part& part) {
    const bool leads = part.peers.self() == 0;
    StopRequest request(stop);
    const auto go_on = [&](double done) {
      if (done > 0) request.end_set_up();
      if (done > 0 && done < 1 && leads) progress(done);
      return !request();
    };
    return assign(part, scenario.network, scenario.demand, scenario.draws, fitted(settings, part),
                  keep_paths, go_on);
  });
}

SimulationResult simulate(const Communicator& ranks, const DeviceSet& devices,
                          const traffic::Scenario& scenario, const traffic::PlanSettings& settings,
                          const SimulationCallbacks& callbacks) {
  return result_of_parts(ranks, devices, [&](const Part& part) {
    StopRequest stop(callbacks.stop);
    return run(part, scenario, settings, callbacks, stop, nullptr);
  });
}

LearningResult learn(const Communicator& ranks, const DeviceSet& devices,
                     const traffic::Scenario& scenario, const traffic::PlanSettings& planning,
                     const traffic::LearningSettings& settings, const traffic::Experience& start,
                     const LearningCallbacks& callbacks) {
  return result_of_parts(ranks, devices, [&](const Part& part) {
    return run_days(part, scenario, planning, settings, start, callbacks);
  });
}

traffic::Equilibrium equilibrate(const Communicator& ranks, const DeviceSet& devices,
                                 const traffic::StaticScenario& scenario,
                                 const traffic::Bushes& start,
                                 const traffic::EquilibriumSettings& settings,
                                 const traffic::EquilibriumCallbacks& callbacks) {
  return result_of_parts(ranks, devices, [&](const Part& part) {
    const bool leads = part.peers.self() == 0;
    StopRequest stop(callbacks.stop);
    const auto progress = [&](const traffic::Convergence& state) {
      stop.end_set_up();
      if (leads) callbacks.progress(state);
    };
    return traffic::equilibrate(part, scenario, start, settings, {progress, std::ref(stop)});
  });
}

}  // namespace qapx::parallel
