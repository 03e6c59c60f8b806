// qapx solve: rank 0 reads, all ranks search, rank 0 writes.
#include "qapx/app/commands.hpp"
#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/detail/search_profile.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/solve/detail/report.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/qap.hpp"

namespace qapx::app {
namespace {

/// `input` is null on all ranks but the first. Collective.
parallel::SolverSetup tuned_setup(const Invocation& call, const SolveOptions& options,
                                  const parallel::DeviceSet& devices,
                                  const detail::SolveInput* input) {
  const qap::Problem none;
  parallel::SolverSetup setup = options.solver;
  if (input != nullptr && input->resume) setup.algorithm = input->resume->algorithm;
  const bool fixed = options.resume || options.spec.goal.race != qap::Race::first;
  return with_profile(call, devices, input != nullptr ? input->loaded.formulation.problem() : none,
                      std::move(setup), fixed);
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
  std::unique_ptr<detail::SolveInput> input;  // On rank 0, as is the report.
  world.on_root([&] { input = std::make_unique<detail::SolveInput>(call, options); });

  // Until here Ctrl-C simply ends the program, which may be waiting on a pipe.
  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  // With --iterations the answer must not follow the host's cores, so only other flags add threads.
  const bool repeatable = given(call, "iterations") && !given(call, "searches") &&
                          !given(call, "threads") && !options.resume;
  const parallel::DeviceSet devices =
      repeatable ? open_devices(world, wanted) : open_search_devices(call, wanted);
  announce_devices(call, devices);

  qap::Options request = detail::library_options(
      options, tuned_setup(call, options, devices, input.get()), input.get());
  std::optional<detail::SolveReport> report;
  if (input) request.on = report.emplace(call, options, *input, devices).callbacks();
  const qap::Result result =
      qap::solve(Executor(world, devices), input ? &input->loaded.formulation : nullptr, request);

  Exit exit = Exit::done;
  world.on_root([&] { exit = report->finish(result); });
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
