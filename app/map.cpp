// qapx map: rank 0 reads, all ranks bisect and then search on from the best result, rank 0 writes.
#include <cmath>
#include <random>

#include <boost/program_options/value_semantic.hpp>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/map/detail/input.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/map/hosts.hpp"
#include "qapx/io/output.hpp"
#include "qapx/parallel/map/placer.hpp"
#include "qapx/parallel/qap/detail/portfolio_job.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

constexpr double kDefaultSeconds = 10;

void add_map_options(po::options_description& options) {
  add_map_task_options(options);
  auto add = options.add_options();
  add("time-limit", text_value("S"), "seconds (default 10; none with --iterations)");
  add("iterations", text_value("N"), "steps of each search; the answer then depends on no timing");
  add("searches", text_value("P"),
      "searches of each stage over the whole job (default: fill the job)");
}

parallel::MapEffort effort_of(const Invocation& call) {
  const auto iterations = count(call, "iterations", 1e18);
  parallel::MapEffort effort{
      iterations,
      amount(call, "time-limit").value_or(iterations ? qap::kNoTimeLimit : kDefaultSeconds),
      count(call, "searches", 1e9), call.seed().value_or(std::random_device{}())};
  call.world.broadcast(effort.seed);
  return effort;
}

/// Writes and prints the result, on rank 0.
class Outcome {
 public:
  Outcome(const Invocation& call, const detail::MapInput& task, const parallel::MapEffort& effort,
          const parallel::DeviceSet& devices)
      : call_(call), task_(task), job_(start_job(call, devices)) {
    job_.workload = "map";
    job_.instance = call.arguments.front();
    job_.algorithm = "bisection";
    job_.time_limit = std::isfinite(effort.seconds) ? effort.seconds : 0;
    job_.iteration_limit = effort.iterations.value_or(0);
    job_.searches = effort.searches.value_or(call.world.size());
    job_.seed = effort.seed;
    if (!given(call, "log")) return;
    job_.fingerprint = fmt::format("{:016x}", qap::fingerprint(task.instance));
    log_.emplace(*call.get<std::string>("log"), job_);
  }

  /// The better of block and round-robin placement.
  [[nodiscard]] const qap::Assignment& baseline() const {
    return round_robin_cost_ < block_cost_ ? round_robin_ : block_;
  }

  void finish(const qap::Assignment& bisected, const qap::RunResult& result, double seconds,
              Progress& progress) {
    const qap::Assignment& found = result.best.permutation;
    // Real numbers were rounded for the search, which may then have misjudged a near tie.
    const qap::Assignment& placement =
        std::min(block_cost_, round_robin_cost_) <= cost(found) ? baseline() : found;
    progress.clear();
    Writes writes(call_, progress);
    const auto write = [&](const char* option, const auto& format) {
      const auto path = call_.get<std::string>(option);
      if (path) writes.attempt([&] { io::write_file(*path, format(task_.machine, placement)); });
    };
    write("rankfile", io::format_rankfile);
    write("hostfile", io::format_hostfile);
    write("output", io::format_placement);
    const RunRecord run = record(placement, result, seconds);
    writes.attempt([&] {
      if (!log_) return;
      log_->append(std::span(&run, 1));
      log_->close();
    });
    // The JSON is built only on request, since that takes seconds for millions of ranks.
    Json summary = call_.flag("json") ? json(placement, run) : Json();
    summary["bisection_cost"] = to_json(cost(bisected));
    call_.print_result(text(placement, run), std::move(summary), seconds);
    writes.confirm();
  }

 private:
  [[nodiscard]] Number cost(const qap::Assignment& placement) const {
    return qap::objective(task_.instance, placement);
  }

  [[nodiscard]] RunRecord record(const qap::Assignment& placement, const qap::RunResult& result,
                                 double seconds) const {
    RunRecord run;
    run.seed = job_.seed;
    run.seconds = seconds;
    run.iterations = result.best.finding.iterations;
    run.evaluations = result.best.finding.evaluations;
    run.cost = cost(placement);
    run.reached_target = result.reason == qap::StopReason::target;
    run.stop_reason = run.reached_target                             ? "optimal"
                      : result.reason == qap::StopReason::signal     ? "signal"
                      : result.reason == qap::StopReason::time_limit ? "time_limit"
                                                                     : "iterations";
    for (const int slot : placement) run.permutation.push_back(slot + 1);
    return run;
  }

  [[nodiscard]] std::string text(const qap::Assignment& placement, const RunRecord& run) const {
    std::string text =
        fmt::format("{} ranks on {} slots of {} hosts: cost {}\n", task_.ranks(),
                    task_.machine.size(), task_.machine.hosts().size(), to_string(run.cost));
    const auto compare = [&](std::string_view name, const Number& other) {
      const double saved = to_double(other) > 0 ? 1 - to_double(run.cost) / to_double(other) : 0;
      text += fmt::format("{}: cost {}, of which {:.1f}% is saved\n", name, to_string(other),
                          100 * saved);
    };
    compare("block", block_cost_);
    compare("round-robin", round_robin_cost_);
    text += fmt::format("stopped by: {}, after {:.3g} s\n", run.stop_reason, run.seconds);
    if (given(call_, "rankfile") || given(call_, "hostfile") || given(call_, "output")) return text;
    return text + io::format_rankfile(task_.machine, placement);
  }

  [[nodiscard]] Json json(const qap::Assignment& placement, const RunRecord& run) const {
    Json rows = Json::array();
    for (const int index : placement) {
      const map::Slot& slot = task_.machine.slots()[index];
      rows.push_back({{"host", io::host_name(task_.machine, slot.host)},
                      {"socket", slot.socket},
                      {"slot", slot.index}});
    }
    return {{"n", task_.ranks()},
            {"slots", task_.machine.size()},
            {"cost", to_json(run.cost)},
            {"block_cost", to_json(block_cost_)},
            {"round_robin_cost", to_json(round_robin_cost_)},
            {"permutation", run.permutation},
            {"placement", std::move(rows)},
            {"stop_reason", run.stop_reason},
            {"seed", run.seed}};
  }

  const Invocation& call_;
  const detail::MapInput& task_;
  JobRecord job_;
  std::optional<io::RunLog> log_;
  qap::Assignment block_ = task_.machine.block(task_.ranks());
  qap::Assignment round_robin_ = task_.machine.round_robin(task_.ranks());
  Number block_cost_ = cost(block_);
  Number round_robin_cost_ = cost(round_robin_);
};

Exit place(const Invocation& call) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap warning_signal{SIGUSR1};
  const parallel::MapEffort effort = effort_of(call);
  const std::vector<int> wanted = wanted_devices(call);
  std::unique_ptr<detail::MapInput> task;  // On rank 0, as is the outcome.
  world.on_root([&] { task = std::make_unique<detail::MapInput>(detail::load_map_input(call)); });

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM};
  const parallel::DeviceSet devices = open_devices(world, wanted);
  announce_devices(call, devices);
  Progress progress(call);
  const auto show = [&](std::string_view stage, double seconds) {
    if (!progress.due()) return;
    progress.show(std::isfinite(effort.seconds) ? seconds / effort.seconds : -1,
                  fmt::format("{:.1f} s, {}", seconds, stage));
  };
  const parallel::Placer stages{world, effort, show, [&] {
                                  call.warn("the time ran out in setting up; raise --time-limit");
                                }};

  std::unique_ptr<Outcome> outcome;
  qap::Assignment start;
  world.on_root([&] {
    outcome = std::make_unique<Outcome>(call, *task, effort, devices);
    start = outcome->baseline();
  });
  qap::SparseInstance copy;
  const qap::SparseInstance& instance =
      qap::detail::share(world, task ? &task->instance : nullptr, copy);
  world.broadcast_resized(start);

  const qap::Assignment bisected = stages.bisect(instance, start);
  const qap::RunResult result = stages.search(devices, instance, bisected);
  world.on_root([&] { outcome->finish(bisected, result, stages.work.seconds(), progress); });
  return result.reason == qap::StopReason::signal ? Exit::signalled : Exit::done;
}

}  // namespace

const Command kMap{"map",
                   "TRAFFIC...",
                   "Place MPI ranks on a machine so that their traffic costs least.",
                   "  qapx map pagerank.h5 --hosts hosts.txt --sockets 2 --rankfile ranks.txt\n"
                   "  qapx map bytes.csv --nodes 16 --slots 4 --nodes-per-switch 4\n"
                   "  qapx map monitored/ --hosts hosts.txt --slots 64 --rankfile ranks.txt\n"
                   "  qapx map bytes.csv --distance latency.csv --hostfile slurm.txt\n",
                   true,
                   add_map_options,
                   place};

}  // namespace qapx::app
