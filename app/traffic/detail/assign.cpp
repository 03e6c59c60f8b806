// qapx traffic assign
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/traffic/detail/actions.hpp"
#include "qapx/app/traffic/detail/job.hpp"
#include "qapx/app/traffic/input.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/io/traffic/detail/checkpoints.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/traffic.hpp"

namespace qapx::app::detail {
namespace {

using traffic::Convergence;
using traffic::Ending;

/// A hash of all that an equilibrium depends on and that the network's fingerprint leaves out.
std::uint64_t demand_fingerprint(const traffic::StaticScenario& scenario) {
  std::uint64_t hash = 0;
  const auto add = [&](auto... values) { ((hash = subkey(hash, bits_of(values))), ...); };
  for (const traffic::Road& road : scenario.network.links)
    add(road.b, road.power, road.toll, road.length);
  for (const traffic::UserClass& users : scenario.classes) {
    add(users.toll_factor, users.distance_factor, users.pce);
    hash = subkey(hash, fingerprint(users.demand));
  }
  return hash;
}

/// Rank 0's side of the job.
class AssignOutcome {
 public:
  AssignOutcome(const Invocation& call, const TrafficOptions& options, const StaticInput& input,
                const parallel::DeviceSet& devices)
      : call_(call),
        options_(options),
        wanted_(options.assign.value()),
        input_(input),
        trips_(input.scenario.trips()),
        job_(call, options, input.named, devices, trips_, demand_fingerprint(input.scenario)) {
    auto& parameters = job_.record.parameters;
    parameters["gap"] = to_string(wanted_.settings.gap);
    if (wanted_.system_optimum) parameters["system-optimum"] = "yes";
    if (options.checkpointing.from) parameters["start"] = "yes";
    for (const traffic::UserClass& users : input.scenario.classes) {
      const std::string prefix = users.name.empty() ? "" : users.name + ".";
      if (!users.name.empty()) parameters[prefix + "pce"] = to_string(users.pce);
      if (users.toll_factor > 0) parameters[prefix + "toll-factor"] = to_string(users.toll_factor);
      if (users.distance_factor > 0)
        parameters[prefix + "distance-factor"] = to_string(users.distance_factor);
    }
    if (given(call, "iterations")) job_.record.iteration_limit = wanted_.settings.iterations;
    if (given(call, "time-limit")) job_.record.time_limit = wanted_.settings.time_limit;
  }

  /// Prints a line when the gap falls below a new power of ten, and else updates the progress bar.
  void note(const Convergence& state) {
    const std::string status = fmt::format("iteration {}: relative gap {:.2e}, objective {:.12g}",
                                           state.iteration, state.relative_gap, state.objective);
    const double decade = std::floor(std::log10(state.relative_gap));
    if (decade < least_decade_) {
      least_decade_ = decade;
      job_.say(status);
    } else if (job_.progress.due()) {
      job_.progress.show(std::log(state.relative_gap) / std::log(wanted_.settings.gap), status);
    }
  }

  Exit finish(const traffic::Equilibrium& found) {
    const double seconds = job_.work.seconds();
    if (found.history.empty()) {
      call_.warn("stopped by a signal before the network was loaded; there is no result");
      return Exit::signalled;
    }
    const Convergence& last = found.history.back();
    warn_of(found);
    const io::NamedEquilibrium all{input_.named, input_.scenario, found};
    if (wanted_.skims) job_.writes.attempt([&] { write_sheet(*wanted_.skims, skim_sheet(all)); });
    if (const auto& file = options_.checkpointing.to) {
      job_.writes.attempt([&] {
        io::write_checkpoint(
            *file, io::detail::to_checkpoint(found.bushes, input_.scenario, input_.named.nodes));
      });
    }
    const std::string text = fmt::format(
        "relative gap {:.3g} after {} iterations, in {:.3g} s\nobjective {:.15g}\n"
        "{:.12g} trips assigned and {:.12g} unroutable; total cost {:.12g}, total time {:.12g}\n",
        last.relative_gap, last.iteration, seconds, last.objective, trips_ - found.unroutable,
        found.unroutable, found.total_cost, found.total_time);
    const Exit exit =
        job_.deliver(record_of(found, seconds), flow_sheet(all), link_sheet(all),
                     {{"convergence", io::convergence_sheet(found.history)}}, text, json_of(found));
    const bool missed = found.ending != Ending::converged && given(call_, "gap");
    return exit == Exit::done && missed ? Exit::target_missed : exit;
  }

 private:
  void warn_of(const traffic::Equilibrium& found) {
    job_.progress.clear();
    if (found.unroutable > 0)
      call_.warn(
          fmt::format("{:.12g} trips have no route, and are left out; -o lists them with "
                      "the cost inf",
                      found.unroutable));
    if (found.ending == Ending::converged || found.ending == Ending::stopped) return;
    call_.warn(fmt::format(
        "the relative gap of {:g} was not reached{}", wanted_.settings.gap,
        found.ending == Ending::stalled ? ", as it has ceased to fall" : " within the limit"));
  }

  [[nodiscard]] RunRecord record_of(const traffic::Equilibrium& found, double seconds) const {
    RunRecord run;
    run.seconds = seconds;
    run.cost = found.total_cost;
    run.iterations = found.history.back().iteration;
    for (const traffic::ClassResult& own : found.classes) run.evaluations += std::ssize(own.flows);
    run.stop_reason = io::name_of(found.ending);
    run.reached_target = found.ending == Ending::converged;
    run.tables["totals"] = {{"routed", std::vector{trips_ - found.unroutable}},
                            {"unroutable", std::vector{found.unroutable}}};
    return run;
  }

  [[nodiscard]] Json json_of(const traffic::Equilibrium& found) const {
    const Convergence& last = found.history.back();
    Json history = Json::array();
    for (const Convergence& state : found.history) {
      history.push_back({{"iteration", state.iteration},
                         {"relative_gap", state.relative_gap},
                         {"objective", state.objective},
                         {"seconds", state.seconds}});
    }
    return {{"relative_gap", last.relative_gap},
            {"objective", last.objective},
            {"iterations", last.iteration},
            {"total_cost", found.total_cost},
            {"total_time", found.total_time},
            {"total_length", found.total_length},
            {"trips", trips_},
            {"unroutable", found.unroutable},
            {"zones", found.zones.size()},
            {"history", history}};
  }

  const Invocation& call_;
  const TrafficOptions& options_;
  const AssignOptions& wanted_;
  const StaticInput& input_;
  double trips_;
  TrafficJob job_;
  double least_decade_ = HUGE_VAL;
};

}  // namespace

Exit run_assign(const Invocation& call, const TrafficOptions& options,
                const parallel::DeviceSet& devices) {
  StaticInput input;
  std::optional<AssignOutcome> outcome;
  call.world.on_root([&] { input = load_static(call, options, devices.slots().front().memory); });
  announce_devices(call, devices);
  call.world.on_root([&] { outcome.emplace(call, options, input, devices); });

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const traffic::Equilibrium found =
      traffic::assign(Executor(call.world, devices), input.scenario,
                      {options.assign.value().settings, &input.start,
                       [&](const Convergence& state) { outcome->note(state); }});
  Exit exit = Exit::done;
  call.world.on_root([&] { exit = outcome->finish(found); });
  call.world.broadcast(exit);
  return exit;
}

}  // namespace qapx::app::detail
