// qapx solve: rank 0 reads, all ranks search, rank 0 writes.
#include <algorithm>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/detail/search_profile.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/solve/outcome.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

/// The first run has the job's seed, so any run can be repeated alone with its own. Later ones are
/// hashed, so that jobs with neighbouring seeds share no run, and cut to what JSON readers keep.
std::uint64_t run_seed(std::uint64_t seed, std::int64_t run) {
  return run == 0 ? seed : subkey(seed, run) >> 11;
}

/// The options' setup, or that of the checkpoint which rank 0 has read.
parallel::SolverSetup agreed_setup(const parallel::Communicator& world, const SolveOptions& options,
                                   const qap::Snapshot* resume) {
  if (!options.resume) return options.solver;
  qap::Params params;
  std::int64_t searches = 0;
  world.on_root([&] {
    params = qap::make_params(resume->algorithm, {}, {}, resume->settings);
    searches = std::max(resume->searches, options.solver.searches);
  });
  world.broadcast(params);
  world.broadcast(searches);
  return {params.algorithm, to_settings(params), searches};
}

Exit solve(const Invocation& call) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const SolveOptions options(call);
  const std::vector<int> wanted = wanted_devices(call);
  if (options.open_ended) {
    call.note(
        "no time limit: the search goes on until it reaches its target or is stopped; "
        "--time-limit sets one");
  }
  if (call.flag("check-options")) {
    // Without --algorithm, the instance decides which settings are allowed.
    if (const auto algorithm = options.solver.algorithm) {
      qap::make_params(*algorithm, {}, {}, options.solver.settings);
    }
    return detail::confirm_options(call);
  }
  std::unique_ptr<SolveTask> task;  // On rank 0, as is the outcome.
  world.on_root([&] { task = std::make_unique<SolveTask>(call, options); });

  // Until here Ctrl-C simply ends the program, which may be waiting on a pipe.
  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_devices(world, wanted);
  announce_devices(call, devices);

  const Stopwatch work;
  qap::RunSpec spec = options.spec;
  qap::Problem problem;
  world.on_root([&] {
    task->set_target(call, options);
    problem = task->loaded.formulation.problem();
    spec.goal.seed = task->seed;
    spec.goal.target = task->stop_cost();
    spec.goal.start = task->start;
    spec.time_limit = task->time_limit;
  });
  parallel::broadcast(world, problem);
  world.broadcast(spec.goal.seed);
  world.broadcast(spec.goal.target);
  world.broadcast(spec.time_limit);
  world.broadcast_resized(spec.goal.start);

  const qap::Snapshot* const resume = task && task->resume ? &*task->resume : nullptr;
  const bool fixed = options.resume || spec.goal.race != qap::Race::first;
  parallel::QapSolver solver(
      world, devices, problem,
      with_profile(call, devices, problem, agreed_setup(world, options, resume), fixed));
  std::unique_ptr<SolveOutcome> outcome;
  world.on_root(
      [&] { outcome = std::make_unique<SolveOutcome>(call, options, *task, devices, solver); });

  const std::uint64_t seed = spec.goal.seed;
  double seconds = 0;
  for (std::int64_t run = 0; run < options.runs; ++run) {
    spec.goal.seed = run_seed(seed, run);
    const qap::RunResult result = solver.run(
        spec, outcome ? outcome->callbacks(spec.goal.seed) : parallel::RunCallbacks{}, resume);
    seconds = work.seconds();
    if (result.reason == qap::StopReason::signal) break;
  }

  Exit exit = Exit::done;
  world.on_root([&] { exit = outcome->finish(seconds); });
  world.broadcast(exit);
  return exit;
}

}  // namespace

const Command kSolve{"solve",
                     "[INSTANCE]",
                     "Solve a quadratic assignment problem.",
                     "  mpirun -n 8 qapx tai50a --time-limit 30 -o tai50a.sln\n"
                     "  qapx nug30.dat --runs 30 --log runs.h5\n"
                     "  qapx solve --flow flow.csv --distance distance.csv --fix Entrance=A1\n",
                     true,
                     add_solve_options,
                     solve};

}  // namespace qapx::app
