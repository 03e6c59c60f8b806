#include "qapx/app/solve/detail/contest.hpp"

#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/solve/detail/scoreboard.hpp"
#include "qapx/parallel/detail/task_farm.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app::detail {
namespace {

/// One task, on all ranks of its team.
std::string compete(const Executor& team, qap::Options request, const std::string& input) {
  Order order = team.ranks().is_root() ? unpack_order(input) : Order();
  Delivery delivery;
  request.start = std::move(order.start);
  request.on.warning = [&](std::string_view text) { delivery.warnings.emplace_back(text); };
  request.on.run_ended = [&](const qap::Result&, std::span<const RunRecord> records) {
    delivery.records.insert(delivery.records.end(), records.begin(), records.end());
  };
  try {
    delivery.result = qap::solve(team, order.instance, request);
  } catch (const InputError& error) {
    delivery = {error.what(), true, {}, {}, {}};
  } catch (const parallel::AgreedFault& error) {
    delivery = {error.what(), false, {}, {}, {}};
  }
  return pack(delivery);
}

}  // namespace

bool is_contest(const Invocation& call, const SolveOptions& options) {
  bool several = call.arguments.size() > 1 || options.algorithms.size() > 1 ||
                 (call.world.is_root() && options.instance && is_folder(*options.instance));
  call.world.broadcast(several);
  return several;
}

Exit run_contest(const Invocation& call, const SolveOptions& options) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  for (const char* name : {"checkpoint", "resume", "top", "profile"}) {
    if (given(call, name)) throw InputError("--{} takes one instance and one algorithm", name);
  }
  qap::Settings unused = options.solver.settings;
  for (const std::string& name : options.algorithms) {
    const qap::Options request = options_for(options, name, 0);
    if (request.algorithm) qap::resolve_params(*request.algorithm, {}, {}, request.parameters);
    for (const auto& [setting, value] : settings_of(request.parameters)) unused.erase(setting);
  }
  if (!unused.empty())
    throw InputError("--{} is a setting of none of these algorithms", unused.begin()->first);
  const std::vector<int> wanted = wanted_devices(call);
  if (given(call, "check-options")) return confirm_options(call);
  std::optional<Scoreboard> board;
  world.on_root([&] { board.emplace(call, options); });

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_solve_devices(call, options, wanted);
  announce_devices(call, devices);
  std::uint64_t seed = board ? board->seed() : 0;
  parallel::detail::Tasks tasks{
      .count = board ? board->size() : 0,
      .input = [&](std::size_t task) { return board.value().input(task); },
      .work =
          [&](const Executor& team, std::size_t task, const std::string& input,
              const std::function<bool()>& stop) {
            qap::Options request =
                options_for(options, options.algorithms[task % options.algorithms.size()], seed);
            request.stop = stop;
            return compete(team, std::move(request), input);
          },
      .collect = [&](std::size_t task, const std::string& output,
                     const auto& team) { board.value().collect(task, output, team); },
      .tick = [&] { board.value().tick(); }};
  world.broadcast(seed);
  world.broadcast(tasks.count);
  if (board) board->begin(devices);
  const bool signalled = parallel::detail::farm_out(Executor(world, devices), tasks);

  Exit exit = Exit::done;
  world.on_root([&] { exit = board.value().finish(signalled); });
  world.broadcast(exit);
  return exit;
}

}  // namespace qapx::app::detail
