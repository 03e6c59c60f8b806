// qapx traffic: rank 0 reads, all plan, assign or simulate, rank 0 writes.
#include "qapx/traffic.hpp"

#include <fmt/core.h>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/traffic/detail/actions.hpp"
#include "qapx/app/traffic/input.hpp"
#include "qapx/app/traffic/outcome.hpp"
#include "qapx/app/traffic/view.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

void check_outputs(const Invocation& call, const TrafficOptions& options) {
  FileRoles files(call);
  files.input("--network", options.network);
  files.input("--nodes", options.nodes);
  files.input("--trips", options.trips);
  for (const auto& source :
       options.assign ? options.assign->classes : std::vector<detail::ClassSource>()) {
    if (source.trips != options.trips) files.input("--class " + source.options.name, source.trips);
  }
  const char* const earlier = given(call, "start") ? "--start" : "--resume";
  files.input(earlier, options.checkpointing.from);
  files.store("--log", options.log);
  if (options.assign) files.output("--skims", options.assign->skims);
  files.output("--links", options.links);
  files.output("-o", options.output);
  files.release(earlier);
  files.store("--checkpoint", options.checkpointing.to);
  if (options.log) io::RunLog(*options.log, {}).close();  // Refuses a foreign or damaged log now.
}

Exit run_traffic(const Invocation& call) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const TrafficOptions options(call);
  const std::vector<int> wanted_ids = wanted_devices(call);
  if (call.flag("check-options")) return detail::confirm_options(call);
  const parallel::DeviceSet devices = open_devices(world, wanted_ids);
  world.on_root([&] { check_outputs(call, options); });
  if (options.assign) return detail::run_assign(call, options, devices);

  io::NamedScenario named;
  std::optional<TrafficView> view;  // These two are set on rank 0 only.
  std::optional<TrafficOutcome> outcome;
  world.on_root([&] {
    named = load_scenario(call, options, devices.slots().front().memory);
    if (options.view) view.emplace(call, options, named);
  });
  announce_devices(call, devices);
  world.on_root([&] { outcome.emplace(call, options, named, devices); });

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  Exit exit = Exit::done;
  const Executor executor(world, devices);
  const auto note = [&](const auto& progress) { outcome->note(progress); };
  if (options.learning) {
    exit = detail::run_learning(call, options, executor, named.scenario, outcome);
  } else if (options.simulates) {
    traffic::SimulationOptions wanted{options.planning, note};
    if (view) {
      wanted.direct = std::bind_front(&TrafficView::direct, &*view);
      wanted.picture = std::bind_front(&TrafficView::show, &*view);
    }
    const auto result = traffic::simulate(executor, named.scenario, wanted);
    world.on_root([&] { exit = outcome->finish(result); });
  } else {
    const auto result =
        traffic::route(executor, named.scenario, {options.planning, options.paths, note});
    world.on_root([&] { exit = outcome->finish(result); });
  }
  if (options.view) world.on_root([&] { view->linger(exit == Exit::signalled); });
  world.broadcast(exit);
  return exit;
}

std::string list_planners() {
  std::string text = "Planners:\n";
  for (const traffic::Planner& planner : traffic::planners()) {
    text += fmt::format("  {:<12}{}\n", planner.name, planner.summary);
  }
  return text;
}

}  // namespace

const Command kTraffic{
    "traffic",
    "route|assign|simulate",
    "Plan routes on a road network, find its equilibrium, or simulate its traffic.",
    "  qapx traffic simulate --view                       (a generated city)\n"
    "  qapx traffic route --network net.tntp --trips trips.tntp -o routes.csv\n"
    "  qapx traffic assign --network net.tntp --trips trips.tntp --links flows.csv\n"
    "  qapx traffic simulate --network net.xml --trips plans.xml --iterations 50\n"
    "  mpirun -n 8 qapx traffic simulate --network city.osm.pbf --agents 1e6 \\\n"
    "      --departures 6:00-10:00 --replan 0.1 --links links.geojson --log day.h5\n",
    true,
    add_traffic_options,
    run_traffic,
    list_planners};

}  // namespace qapx::app
