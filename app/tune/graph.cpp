#include "qapx/app/tune/graph.hpp"

#include <algorithm>

#include "qapx/app/devices.hpp"
#include "qapx/app/graph/input.hpp"
#include "qapx/app/tune/own.hpp"
#include "qapx/core/error.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

constexpr int kTimedIterations = 10;

void add_bin_knobs(OwnKernels& kernels) {
  for (std::size_t k = 0; k < detail::kBinKnobs.size(); ++k) {
    const auto usual = static_cast<double>(graph::Bins().*detail::kBinMembers[k]);
    kernels.add_knob(detail::kBinKnobs[k].name,
                     {usual / 4, usual / 2, usual, 2 * usual, 4 * usual, 8 * usual}, usual);
  }
}

parallel::GraphJob timed_job(const Invocation& call, const std::string& source) {
  parallel::GraphJob job;
  job.algorithm = &*std::ranges::find(graph::algorithms(), "pagerank", &graph::Algorithm::name);
  job.recipe = graph::parse_recipe(source);
  job.settings.single_precision = wants_single_precision(call);
  job.settings.wants_values = false;
  job.limits = {-1, kTimedIterations};
  return job;
}

}  // namespace

Exit tune_graph(const Invocation& call, const TuneOptions& options, const std::string& source) {
  const parallel::Communicator& world = call.world;
  const parallel::GraphJob job = timed_job(call, source);
  std::vector<int> wanted = wanted_devices(call);
  if (wanted.size() > 1) throw InputError("--graph takes one device for each rank");
  io::GraphSource file;
  file.path = source;
  file.format = call.get<std::string>("format");
  file.undirected = call.flag("undirected");
  std::filesystem::path path;
  world.on_root([&] { path = writable_profile(call, options, graph_roles(call, file)); });
  const parallel::DeviceSet devices = open_devices(world, std::move(wanted));
  announce_devices(call, devices);

  graph::EdgeList list;
  if (!job.recipe) list = std::move(read_shares(call, file, devices).front());

  Exit exit = Exit::done;
  const auto search = [&](const parallel::BuiltGraph& built, const parallel::TimeBins& time) {
    const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
    const auto measure = [&](const OwnTrial& trial) {
      const Stopwatch clock;
      const double seconds = time(detail::bins_of(trial.values));
      if (parallel::SignalTrap::caught()) return tune::Measurement{tune::Status::interrupted};
      return tune::Measurement{tune::Status::ok, seconds, seconds,
                               std::max(0.0, clock.seconds() - seconds)};
    };
    time({});  // The first run loads the kernels.
    OwnKernels kernels{source, std::to_string(built.counts.fingerprint),
                       detail::graph_key(devices, job, built), path, measure};
    add_bin_knobs(kernels);
    exit = tune_own_kernels(call, options, devices, kernels);
  };
  parallel::time_graph(world, devices, job, std::move(list), search);
  return exit;
}

}  // namespace qapx::app
