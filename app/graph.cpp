// qapx graph: every rank reads its share, all compute, rank 0 writes.
#include "qapx/graph.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/graph/detail/profile.hpp"
#include "qapx/app/graph/detail/reading.hpp"
#include "qapx/app/graph/input.hpp"
#include "qapx/app/graph/outcome.hpp"
#include "qapx/app/graph/view.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

void check_outputs(const Invocation& call, const GraphOptions& options) {
  FileRoles files = graph_roles(call, options.source);
  files.input_option("profile");
  files.input_option("updates");
  files.store("--checkpoint", options.checkpoint);
  files.input("--resume", options.resume);
  files.output("--events", options.events);
  files.store("--log", options.log);
  files.output("-o", options.output);
  // Opening the log refuses a foreign or damaged one before the graph is built.
  if (options.log) io::RunLog(*options.log, {}).close();
}

/// A replayed graph starts with its sources alone.
std::vector<graph::EdgeList> first_vertices(const Invocation& call, const GraphOptions& options,
                                            const parallel::DeviceSet& devices) {
  std::vector<graph::EdgeList> lists(devices.slots().size());
  start_replay(call, options.source, options.job.sources, lists);
  return lists;
}

Exit run_graph(const Invocation& call) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const GraphOptions options(call);
  const std::vector<int> wanted = wanted_devices(call);
  if (call.flag("check-options")) return detail::confirm_options(call);
  std::optional<GraphCheckpoint> checkpoint;  // These four are set on rank 0 only.
  std::optional<GraphStream> stream;
  std::optional<GraphView> view;
  std::optional<ProfileFile> profile;
  world.on_root([&] {
    check_outputs(call, options);
    profile.emplace(call);
    checkpoint.emplace(options);
    if (options.updates) stream.emplace(call, options, *checkpoint);
    if (options.view) view.emplace(call, options);
  });
  const int threads = parallel::io_threads(world);
  const bool reads_file = !options.replays_graph && !options.job.recipe;
  detail::GraphReading reading(call, options.source, threads);
  if (reads_file) reading.start_early(wanted);
  const parallel::DeviceSet devices = open_devices(world, wanted);
  announce_devices(call, devices);

  std::vector<graph::EdgeList> lists;
  if (options.replays_graph) lists = first_vertices(call, options, devices);
  if (reads_file) lists = reading.finish(devices);

  GraphOutcome outcome(call, options, devices, reading.seconds(),
                       checkpoint ? &*checkpoint : nullptr, stream ? &*stream : nullptr, threads);
  parallel::GraphCallbacks callbacks = outcome.callbacks();
  callbacks.store = outcome.checkpoint_store();
  callbacks.bins = [&](const parallel::BuiltGraph& built) {
    return profiled_bins(call, *profile, devices, options, built);
  };
  if (view) view->attach(callbacks);
  const bool signalled =
      graph::compute(Executor(world, devices), options.job, std::move(lists), callbacks);

  const std::int64_t peak_bytes = std::ranges::max(world.all_gather(peak_host_bytes()));
  Exit exit = Exit::done;
  world.on_root([&] { exit = outcome.finish(signalled, peak_bytes); });
  if (options.view) {
    const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
    world.on_root([&] { view->linger(signalled); });
  }
  world.broadcast(exit);
  return exit;
}

std::string list_algorithms() {
  std::string text = "Algorithms:\n";
  for (const graph::Algorithm& algorithm : graph::algorithms()) {
    text += fmt::format("  {:<12}{}\n", algorithm.name, algorithm.summary);
  }
  return text;
}

}  // namespace

const Command kGraph{
    "graph",
    "ALGORITHM FILE",
    "Rank, search or measure a graph.",
    "  mpirun -n 8 qapx graph pagerank web.txt.gz -o ranks.tsv\n"
    "  qapx graph sssp flights.csv --source ATL --weight miles -o miles.tsv\n"
    "  qapx graph bfs rmat:20 --random-sources 16     (generated; also grid:1000)\n",
    true,
    add_graph_options,
    run_graph,
    list_algorithms};

}  // namespace qapx::app
