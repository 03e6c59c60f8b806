#include "qapx/app/tune/qap.hpp"

#include <algorithm>

#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/profile.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/app/tune/own.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

/// One run's time to a target scatters by as much as its mean, so a trial averages several.
constexpr int kRunsPerTrial = 16;
constexpr double kLongestRun = 60;

void add_search_knobs(OwnKernels& kernels, const qap::Params& usual) {
  kernels.add_knob("launch", {0.25, 0.5, 1, 2, 4, 8}, 1);
  kernels.add_knob(
      "load", backend_is_gpu() ? std::vector{0.25, 0.5, 1.0, 2.0, 4.0} : std::vector{1.0, 2.0, 4.0},
      1);
  if (usual.algorithm != qap::Algorithm::tabu) {
    std::vector<double> sizes;
    for (const double factor : {0.25, 0.5, 1.0, 2.0, 4.0}) {
      sizes.push_back(std::clamp(std::round(factor * usual.population), 2.0, 4096.0));
    }
    kernels.add_knob("population", sizes, usual.population);
  }
  if (!backend_is_gpu()) return;
  kernels.add_knob("team", {0.5, 1, 2}, 1);
  if (usual.algorithm != qap::Algorithm::tempering) kernels.add_knob("placement", {1, 2}, 1);
}

/// Measures a trial by the whole job's time to a target, which is what a user waits for.
struct TimeToTarget {
  const parallel::Communicator& world;
  const parallel::DeviceSet& devices;
  const qap::Problem& problem;
  qap::Algorithm algorithm;
  qap::Cost target;

  /// All ranks leave the loop together, as a run's result is the same on all.
  tune::Measurement operator()(const OwnTrial& order) const {
    using tune::Status;
    const Stopwatch building;
    std::unique_ptr<parallel::QapSolver> solver;
    try {
      solver = std::make_unique<parallel::QapSolver>(
          world, devices, problem, detail::with_values({algorithm, {}}, order.values));
    } catch (const InputError& error) {  // The searches do not fit the device.
      return {Status::crashed, 0, 0, building.seconds(), error.what()};
    } catch (const parallel::AgreedFault& error) {
      return {Status::crashed, 0, 0, building.seconds(), error.what()};
    }
    tune::Measurement trial{Status::ok, 0, 0, building.seconds()};
    qap::RunSpec spec;
    spec.goal.target = target;
    for (int run = 0; run < kRunsPerTrial && trial.status == Status::ok; ++run) {
      spec.goal.seed = subkey(order.key, run);
      spec.time_limit = std::clamp(kRunsPerTrial * order.limit - trial.seconds, 1e-6, kLongestRun);
      const qap::RunResult result = solver->run(spec);
      trial.seconds += result.best.seconds;
      trial.cost = trial.seconds / kRunsPerTrial;
      if (result.reason == qap::StopReason::signal) trial.status = Status::interrupted;
      if (result.reason != qap::StopReason::time_limit) continue;
      trial.status = spec.time_limit < kLongestRun ? Status::aborted : Status::timed_out;
    }
    if (trial.status != Status::timed_out) return trial;
    trial.message = fmt::format("no hit within {} s", kLongestRun);
    if (order.usual)
      throw InputError("with the defaults, {}; give an easier --qap-target", trial.message);
    return trial;
  }
};

}  // namespace

Exit tune_qap(const Invocation& call, const TuneOptions& options, const std::string& source) {
  const parallel::Communicator& world = call.world;
  const std::optional<Number> wanted = number(call, "qap-target");
  qap::Problem problem;
  qap::Cost target = 0;
  std::filesystem::path path;
  world.on_root([&] {
    const LoadedInstance loaded = load_instance(call, source);
    if (!wanted && !loaded.best_known) {
      throw InputError("{} has no best-known cost; give --qap-target COST", loaded.name);
    }
    problem = loaded.formulation.problem();
    target = loaded.formulation.to_target(wanted ? *wanted : Number(loaded.best_known->cost));
    FileRoles files(call);
    files.input("the input", source);
    path = writable_profile(call, options, std::move(files));
  });
  parallel::broadcast(world, problem);
  world.broadcast(target);

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_search_devices(call, wanted_devices(call));
  announce_devices(call, devices);
  const qap::Model model(problem);
  if (model.useful_swaps < 2)
    throw InputError("{} needs no search, so there is nothing to tune", source);
  const std::string name = call.get<std::string>("algorithm").value_or("auto");
  const auto algorithm =
      name == "auto" ? qap::choose_algorithm(model.features) : qap::parse_algorithm(name);
  OwnKernels kernels{source, fmt::format("{} {}", qap::fingerprint(problem), target),
                     detail::search_key(devices, model, algorithm), path,
                     TimeToTarget{world, devices, problem, algorithm, target}};
  add_search_knobs(kernels, qap::default_params(algorithm, model.features,
                                                devices.slots().front().device.traits()));
  return tune_own_kernels(call, options, devices, kernels);
}

}  // namespace qapx::app
