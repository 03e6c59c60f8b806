// qapx tune: rank 0 reads and chooses, all ranks measure, rank 0 writes.
#include <cstdio>
#include <random>

#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/tune/graph.hpp"
#include "qapx/app/tune/qap.hpp"
#include "qapx/app/tune/session.hpp"
#include "qapx/core/tune/simulation.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/detail/replay_table.hpp"
#include "qapx/io/tune/space_file.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

/// Rank 0 reads the file, so that it may be a pipe.
std::string shared_text(const parallel::Communicator& world, const std::string& path,
                        std::size_t most) {
  std::string text;
  world.on_root([&] { text = io::read_text(path, most); });
  world.broadcast_resized(text);
  return text;
}

/// Each rank's kind of machine, on rank 0. Ranks may differ in --machine.
std::vector<std::string> machines_of(const Invocation& call, const std::string& usual) {
  const std::string own = call.get<std::string>("machine").value_or(usual);
  const std::vector<char> all =
      call.world.gather(std::vector(own.c_str(), own.c_str() + own.size() + 1));
  std::vector<std::string> names;
  for (std::size_t at = 0; at < all.size(); at += names.back().size() + 1)
    names.emplace_back(&all[at]);
  return names;
}

Exit search(const Invocation& call, const TuneOptions& options, const TuneSubject& subject,
            const tune::Measure& measure, const std::vector<int>& wanted) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_devices(world, wanted);
  const std::vector<std::string> machines = machines_of(
      call, subject.truth != nullptr ? "replay" : devices.slots().front().device.traits().name);
  std::unique_ptr<TuneSession> session;
  world.on_root(
      [&] { session = std::make_unique<TuneSession>(call, options, subject, devices, machines); });

  const Stopwatch work;
  const bool signalled = parallel::run_trials(
      world, measure, session ? session->callbacks() : parallel::TrialCallbacks{});
  Exit exit = Exit::done;
  world.on_root([&] { exit = session->finish(signalled, work.seconds()); });
  world.broadcast(exit);
  return exit;
}

Exit replay(const Invocation& call, const TuneOptions& options, const std::string& path) {
  const std::string text = shared_text(call.world, path, io::kMaxMeasuredBytes);
  io::detail::ReplayColumns columns{call.get<std::string>("metric"), {}};
  std::string identity = text + columns.metric.value_or("");
  if (const auto names = call.get<std::string>("parameters")) {
    for (const std::string_view name : list_items(*names)) columns.parameters.emplace_back(name);
    identity += '\n' + *names;
  }
  io::detail::ReplayTable table;
  call.world.agree([&] { table = io::detail::parse_replay_table(text, path, columns); });
  if (!table.uses.empty() && columns.parameters.empty()) call.note(table.uses);
  for (const std::string& warning : table.warnings) call.warn(warning);
  const tune::Task task{table.measured.space};
  return search(
      call, options,
      {task, path, std::move(identity), table.seconds_per_cost, table.seconds_per_cost > 0,
       &table.measured, table.unit},
      [&](const tune::Request& request) { return table.measure(request, options.setup); },
      wanted_devices(call));
}

Exit tune_program(const Invocation& call, const TuneOptions& options, const std::string& path) {
  const parallel::Communicator& world = call.world;
  const io::SpaceFile file =
      io::parse_space_file(shared_text(world, path, io::kMaxSpaceBytes), path, options.adaptation);
  const io::Program& program = file.program;
  if (program.cost_label) call.warn_if_given("a cost that the program prints", {"abort"});
  const auto is_private = [](const std::string& word) {
    return word.find("{dir}") != std::string::npos || word.find("{rank}") != std::string::npos;
  };
  if (world.size() > 1 && !program.build.empty() &&
      std::ranges::none_of(program.build, is_private)) {
    call.warn(
        "the build names neither {dir} nor {rank}, so ranks may overwrite each other's files");
  }

  const auto show = [stream = call.flag("json") ? stderr : stdout](std::string_view output) {
    if (std::fwrite(output.data(), 1, output.size(), stream) != output.size() ||
        std::fflush(stream) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot pass on the run's output");
    }
  };
  const parallel::Communicator node = world.node();
  const std::vector<int> wanted = wanted_devices(call);
  std::unique_ptr<io::ProgramRunner> runner;
  world.agree([&] {
    runner = std::make_unique<io::ProgramRunner>(program, file.task.space, world.rank(),
                                                 node.rank(), show);
    runner->assign_gpus(node.size(), wanted);
  });
  tune::Measure measure = [&](const tune::Request& request) { return runner->measure(request); };
  if (file.task.adaptation == tune::Adaptation::c0p2)
    measure = tune::measure_members(file.task, measure);
  return search(call, options,
                {file.task, path, file.statements, program.seconds_per_cost, !program.cost_label,
                 nullptr, program.unit.value_or(""), program.maximize},
                measure, wanted);
}

void simulate(const Invocation& call, const TuneOptions& options) {
  FileRoles(call).output("-o", options.output);
  const std::uint64_t seed = options.seed.value_or(std::random_device{}());
  const double uses = options.goal.uses.value_or(0);
  const Stopwatch work;
  const tune::Simulated mean = tune::simulate(options.goal.rule, uses, options.repetitions, seed);
  const double seconds = work.seconds();
  const std::string text = fmt::format(
      "{} rule, {:g} uses, mean of {} repetitions with seed {}\n"
      "{:.1f} trials cost {:.1f}, loss {:.3g}, Z {:.1f} +- {:.1f}\n",
      options.rule, uses, options.repetitions, seed, mean.trials, mean.trial_cost, mean.loss,
      mean.total, mean.total_error);
  const Json result{{"trials", mean.trials},
                    {"trial_cost", mean.trial_cost},
                    {"loss", mean.loss},
                    {"z", mean.total},
                    {"z_error", mean.total_error},
                    {"repetitions", options.repetitions},
                    {"seed", seed}};
  if (const auto& path = options.output) {
    io::write_file(*path, io::extension_of(*path) == ".json" ? json_text(result, 2) : text);
  }
  call.print_result(text, result, seconds);
}

Exit run_tune(const Invocation& call) {
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const TuneOptions options(call);
  if (options.space) return tune_program(call, options, *options.space);
  if (const auto instance = call.get<std::string>("qap")) return tune_qap(call, options, *instance);
  if (const auto graph = call.get<std::string>("graph")) return tune_graph(call, options, *graph);
  if (options.replay) return replay(call, options, *options.replay);
  call.world.on_root([&] { simulate(call, options); });
  return Exit::done;
}

}  // namespace

const Command kTune{"tune",
                    "",
                    "Tune a program's parameters, until another trial would not pay.",
                    "  qapx tune --space matmul.space --uses 1e4 --log trials.h5\n"
                    "  mpirun -n 4 qapx tune --space matmul.space --resume trials.h5 --budget 600\n"
                    "  qapx tune --replay gemm.csv --max-trials 50 -o trials.csv\n"
                    "  qapx tune --replay gemm.csv --metric gflops --maximize\n"
                    "  qapx tune --qap tai50a --budget 60\n"
                    "  qapx tune --graph rmat:22 --max-trials 40\n"
                    "  qapx tune --simulate --uses 1e6\n",
                    true,
                    add_tune_options,
                    run_tune};

}  // namespace qapx::app
