#include "qapx/app/solve/detail/search.hpp"

#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/detail/search_profile.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/solve/detail/report.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/qap.hpp"

namespace qapx::app::detail {
namespace {

/// `input` is null on all ranks but the first. Collective.
parallel::SolverSetup tuned_setup(const Invocation& call, const SolveOptions& options,
                                  const parallel::DeviceSet& devices, const SolveInput* input) {
  const qap::Problem none;
  parallel::SolverSetup setup = options.solver;
  if (input != nullptr && input->resume) setup.algorithm = input->resume->algorithm;
  const bool fixed = options.resume || options.spec.goal.race != qap::Race::first;
  return with_profile(call, devices,
                      input != nullptr ? input->subject->dense->formulation.problem() : none,
                      std::move(setup), fixed);
}

}  // namespace

parallel::DeviceSet open_solve_devices(const Invocation& call, const SolveOptions& options,
                                       const std::vector<int>& wanted) {
  // With --iterations, the answer must not depend on the number of cores. So there are extra
  // threads only if another flag asks for them or fixes the number of searches.
  const bool repeatable = given(call, "iterations") && !given(call, "searches") &&
                          !given(call, "threads") && !options.resume && !options.exact;
  return repeatable ? open_devices(call.world, wanted) : open_search_devices(call, wanted);
}

Exit search(const Invocation& call, const SolveOptions& options, const Load& load) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const std::vector<int> wanted = wanted_devices(call);
  if (options.open_ended) {
    call.note(
        "no time limit: the search goes on until it reaches its target or is stopped; "
        "--time-limit sets one");
  }
  if (given(call, "check-options")) {
    // Without --algorithm, the instance decides which settings are allowed.
    if (const auto algorithm = options.solver.algorithm) {
      qap::make_params(*algorithm, {}, {}, options.solver.settings);
    }
    return confirm_options(call);
  }
  std::unique_ptr<SolveInput> input;  // On rank 0, as is the report.
  world.on_root([&] { input = std::make_unique<SolveInput>(call, options, load); });

  // Until here Ctrl-C simply ends the program, which may be waiting on a pipe.
  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_solve_devices(call, options, wanted);
  announce_devices(call, devices);

  bool dense = input && input->subject->dense;
  bool constrained = input && input->subject->constrained;
  world.broadcast(dense);
  world.broadcast(constrained);
  qap::Options request = library_options(
      options, dense ? tuned_setup(call, options, devices, input.get()) : options.solver,
      input.get());
  std::optional<SolveReport> report;
  if (input) request.on = report.emplace(call, options, *input, devices).callbacks();
  const Executor executor(world, devices);
  const Subject none("", qap::ConstrainedInstance());
  const Subject& subject = input ? *input->subject : none;
  const qap::Result result =
      dense ? qap::solve(executor, subject.dense ? &subject.dense->formulation : nullptr, request)
      : constrained ? qap::solve(executor, subject.constrained.value(), request)
                    : qap::solve(executor, subject.sparse, request);

  Exit exit = Exit::done;
  world.on_root([&] { exit = report->finish(result); });
  world.broadcast(exit);
  return exit;
}

}  // namespace qapx::app::detail
