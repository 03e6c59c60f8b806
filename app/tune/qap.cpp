#include "qapx/app/tune/qap.hpp"

#include <algorithm>

#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/app/tune/profile.hpp"
#include "qapx/app/tune/session.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

namespace fs = std::filesystem;
using tune::Measurement;
using tune::Status;

/// One run's time to a target scatters by as much as its mean, so a trial averages several.
constexpr int kRunsPerTrial = 16;
constexpr double kLongestRun = 60;

tune::Task kernel_task(const qap::Params& usual) {
  tune::Task task;
  const auto add = [&](const std::vector<double>& values, double by_default) {
    const char* const name = kKnobs.at(task.space.parameters.size());
    task.space.parameters.push_back(tune::Parameter::of_numbers(name, values));
    task.space.defaults.push_back(by_default);
  };
  add({0.25, 0.5, 1, 2, 4, 8}, 1);
  add(backend_is_gpu() ? std::vector{0.25, 0.5, 1.0, 2.0, 4.0} : std::vector{1.0, 2.0, 4.0}, 1);
  if (usual.algorithm == qap::Algorithm::tabu) return task;
  std::vector<double> sizes;
  for (const double factor : {0.25, 0.5, 1.0, 2.0, 4.0}) {
    sizes.push_back(std::clamp(std::round(factor * usual.population), 2.0, 4096.0));
  }
  add(sizes, usual.population);
  return task;
}

/// Trials of the whole job: how long it takes to a target is what a user waits for.
struct Bench {
  struct Order {
    bool end = true;
    Knobs knobs{};
    double limit = 0;
    std::uint64_t key = 0;
  };

  const parallel::Communicator& world;
  const parallel::DeviceSet& devices;
  const qap::Problem& problem;
  qap::Algorithm algorithm;
  qap::Cost target;

  /// Collective. All ranks leave the loop together, as a run's result is the same on all.
  [[nodiscard]] Measurement execute(const Order& order) const {
    const Stopwatch building;
    std::unique_ptr<parallel::QapSolver> solver;
    try {
      solver = std::make_unique<parallel::QapSolver>(world, devices, problem,
                                                     turned({algorithm, {}}, order.knobs));
    } catch (const InputError& error) {  // The searches do not fit the device.
      return {Status::crashed, 0, 0, building.seconds(), error.what()};
    } catch (const parallel::AgreedFault& error) {
      return {Status::crashed, 0, 0, building.seconds(), error.what()};
    }
    Measurement trial{Status::ok, 0, 0, building.seconds()};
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
    if (trial.status == Status::timed_out)
      trial.message = fmt::format("no hit within {} s", kLongestRun);
    return trial;
  }

  /// On rank 0, while the others `follow`.
  [[nodiscard]] Measurement lead(const tune::Request& request, const tune::Setting& usual) const {
    Order order{false, {}, request.limit, request.key};
    std::ranges::copy(request.setting, order.knobs.begin());
    world.broadcast(order);
    Measurement trial = execute(order);
    if (trial.status == Status::timed_out && request.setting == usual) {
      throw InputError("with the defaults, {}; give an easier --qap-target", trial.message);
    }
    return trial;
  }

  void follow() const {
    Order order;
    for (world.broadcast(order); !order.end; world.broadcast(order)) std::ignore = execute(order);
  }

  /// Returns whether a signal ended the search. Collective.
  bool drive(const tune::Task& task, TuneSession* session) const {
    bool signalled = false;
    std::exception_ptr fault;
    if (world.is_root()) {
      try {
        const auto measure = [&](const tune::Request& r) { return lead(r, task.space.defaults); };
        signalled = parallel::run_trials(parallel::Communicator(MPI_COMM_SELF), measure,
                                         session->callbacks());
      } catch (const InputError&) {
        fault = std::current_exception();
      } catch (const parallel::AgreedFault& error) {
        throw std::runtime_error(error.what());  // The others may be in a run, and know nothing.
      }
      Order end;
      world.broadcast(end);
    } else {
      follow();
    }
    world.agree([&] {
      if (fault) std::rethrow_exception(fault);
    });
    return signalled;
  }
};

/// The winner's values if its re-measured gain over the defaults is beyond doubt, else none.
io::TunedValues proven_values(const tune::Choice& choice) {
  const stats::Estimate& usual = choice.default_cost;
  const double doubt = std::hypot(choice.cost.high - choice.cost.value, usual.high - usual.value);
  io::TunedValues values;
  for (std::size_t k = 0; k < choice.setting.size() && usual.value - choice.cost.value > doubt;
       ++k) {
    values[kKnobs.at(k)] = choice.setting[k];
  }
  return values;
}

fs::path writable_profile(const Invocation& call, const TuneOptions& options,
                          const std::string& source) {
  const std::optional<fs::path> path = profile_path(call);
  if (!path) throw InputError("there is no home folder for the profile; give --profile FILE");
  std::error_code reported_below;
  if (!given(call, "profile")) fs::create_directories(path->parent_path(), reported_below);
  FileRoles files;
  files.input("--qap", source);
  files.output("--log", options.log);
  files.output("-o", options.output);
  files.output("the profile", path->string());
  std::ignore = io::read_profile(*path);  // Another kind of file must not be overwritten.
  return *path;
}

}  // namespace

Exit tune_qap(const Invocation& call, const TuneOptions& options, const std::string& source) {
  const parallel::Communicator& world = call.world;
  const std::optional<Number> wanted = number(call, "qap-target");
  qap::Problem problem;
  qap::Cost target = 0;
  fs::path path;
  world.on_root([&] {
    const LoadedInstance loaded = load_instance(call, source);
    if (!wanted && !loaded.best_known) {
      throw InputError("{} has no best-known cost; give --qap-target COST", loaded.name);
    }
    problem = loaded.formulation.problem();
    target = loaded.formulation.to_target(wanted ? *wanted : Number(loaded.best_known->cost));
    path = writable_profile(call, options, source);
  });
  parallel::broadcast(world, problem);
  world.broadcast(target);

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_devices(world, wanted_devices(call));
  announce_devices(call, devices);
  const qap::Model model(problem);
  if (model.useful_swaps < 2)
    throw InputError("{} needs no search, so there is nothing to tune", source);
  const std::string name = call.get<std::string>("algorithm").value_or("auto");
  const auto algorithm =
      name == "auto" ? qap::choose_algorithm(model.features) : qap::parse_algorithm(name);
  const tune::Task task = kernel_task(
      qap::default_params(algorithm, model.features, devices.slots().front().device.traits()));
  const io::ProfileKey key = profile_key(devices, model, algorithm);
  const std::string identity =
      fmt::format("{} {} {} {}", qap::fingerprint(problem), target, key.build, key.features);
  const TuneSubject subject{task, source, identity, 1, true};
  std::unique_ptr<TuneSession> session;
  world.on_root([&] {
    session = std::make_unique<TuneSession>(call, options, subject, devices,
                                            std::vector(world.size(), key.devices));
  });

  const Stopwatch work;
  const bool signalled =
      Bench{world, devices, problem, algorithm, target}.drive(task, session.get());
  Exit exit = Exit::done;
  world.on_root([&] {
    exit = session->finish(signalled, work.seconds());
    if (signalled) return;
    const io::TunedValues values = proven_values(session->verdict().choices.at(0));
    io::update_profile(path, key, values);
    call.note(fmt::format(
        "{} for {}: {}", path.string(), key.features,
        values.empty() ? "the defaults, as nothing beats them beyond doubt" : "the winner"));
  });
  world.broadcast(exit);
  return exit;
}

}  // namespace qapx::app
