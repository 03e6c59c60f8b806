// qapx bound: a cost that no solution can beat.
#include <boost/program_options/value_semantic.hpp>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/constraint_input.hpp"
#include "qapx/app/detail/subject.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/options.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/detail/certificate.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

void add_bound_options(po::options_description& options) {
  auto add = options.add_options();
  add("time-limit", text_value("S"), "seconds in which to improve the bound (10)");
  add("target", text_value("COST"), "stop once the bound reaches this cost");
  add("certificate", text_value("FILE"), "write what check_bound.py needs to verify the bound");
  add("threads", text_value("N"), "CPU threads to use (the rank's share of its cores)");
  add_instance_options(options);
  detail::add_constraint_options(options, false);
}

LoadedInstance load_to_bound(const Invocation& call) {
  const auto source = call.arguments.empty() ? std::nullopt : std::optional(call.arguments[0]);
  LoadedInstance loaded = load_instance(call, source);
  FileRoles files(call);
  files.input("the instance", source);
  detail::add_inputs(call, files);
  files.store("--log", call.get<std::string>("log"));
  files.output("--certificate", call.get<std::string>("certificate"));
  files.output("-o", call.get<std::string>("output"));
  return loaded;
}

void log_bound(const std::string& path, JobRecord job, const LoadedInstance& loaded,
               const qap::BoundOptions& options, const qap::BoundResult& result) {
  job.workload = "bound";
  job.instance = loaded.name;
  job.fingerprint = fmt::format("{:016x}", qap::fingerprint(loaded.formulation.problem()));
  job.algorithm = result.method;
  job.maximize = !loaded.formulation.instance().maximize;  // A lower bound is better when higher.
  job.target = options.target;
  job.time_limit = options.time_limit;
  RunRecord run;
  run.seconds = result.seconds;
  run.iterations = result.iterations;
  run.cost = result.bound;
  run.reached_target = options.target ? result.reached_target : result.stop_reason == "converged";
  run.stop_reason = result.stop_reason;
  run.trace = result.trace;
  io::RunLog log(path, job);
  log.append({&run, 1});
  log.close();
}

void print_bound(const Invocation& call, const LoadedInstance& loaded,
                 const qap::BoundResult& result, Writes& writes) {
  const qap::Instance& instance = loaded.formulation.instance();
  std::string text =
      fmt::format("{}: {} bound {} ({})\n", loaded.name, instance.maximize ? "upper" : "lower",
                  to_string(result.bound), result.method);
  Json json{{"instance", loaded.name},
            {"n", instance.facilities()},
            {instance.maximize ? "upper_bound" : "lower_bound", to_json(result.bound)},
            {"method", result.method},
            {"iterations", result.iterations},
            {"stop_reason", result.stop_reason},
            {"best_known", nullptr},
            {"gap_percent", nullptr}};
  if (loaded.best_known && loaded.best_known->cost != 0) {
    const double gap =
        100 * (1 - to_double(result.bound) / static_cast<double>(loaded.best_known->cost));
    json["best_known"] = loaded.best_known->cost;
    json["gap_percent"] = gap;
    text += fmt::format("best known: {}, gap {:.3f}%\n", loaded.best_known->cost, gap);
  }
  text += fmt::format("stopped by: {}, after {:.3g} s and {} iterations\n", result.stop_reason,
                      result.seconds, result.iterations);
  if (const auto output = call.get<std::string>("output"))
    writes.attempt([&] {
      io::write_file(*output,
                     call.flag("json") || detail::json_output(call) ? json_text(json) : text);
    });
  call.print_result(text, std::move(json), result.seconds);
}

Exit find_bound(const Invocation& call) {
  if (call.arguments.size() > 1) throw InputError("give one instance; see qapx bound --help");
  call.warn_if_given("bound", {"seed"});
  count(call, "threads", parallel::kMostThreads);
  const auto certificate = call.get<std::string>("certificate");
  qap::BoundOptions options{.target = number(call, "target"),
                            .certificate = certificate.has_value()};
  options.time_limit = amount(call, "time-limit").value_or(options.time_limit);
  const std::vector<int> wanted = wanted_devices(call);
  std::optional<LoadedInstance> loaded;
  call.world.on_root([&] { loaded = load_to_bound(call); });

  const parallel::SignalTrap stop_signals{SIGINT, SIGTERM, SIGUSR1};
  const parallel::DeviceSet devices = open_search_devices(call, wanted);
  announce_devices(call, devices);
  if (devices.placements().size() > 1)
    call.note("a bound uses the first device alone; solve --exact uses all");
  Progress progress(call);
  options.progress = [&](const qap::BoundProgress& news) {
    if (!progress.due()) return;
    progress.show(news.seconds / options.time_limit,
                  fmt::format("{:.1f} s, bound {}, {} iterations", news.seconds,
                              to_string(news.bound), news.iterations));
  };
  const qap::BoundResult result =
      qap::bound(Executor(call.world, devices), loaded ? &loaded->formulation : nullptr, options);
  progress.clear();
  if (result.method == "none") {
    call.note("stopped before the first bound");
    return Exit::signalled;
  }

  call.world.on_root([&] {
    if (!result.obstacle.empty()) call.warn("the DNN bound is not used: " + result.obstacle);
    Writes writes(call, progress);
    if (certificate) {
      writes.attempt([&] {
        io::detail::write_certificate(*certificate, loaded->formulation,
                                      result.certificate.value());
      });
    }
    if (const auto log = call.get<std::string>("log"))
      writes.attempt([&] { log_bound(*log, start_job(call, devices), *loaded, options, result); });
    print_bound(call, *loaded, result, writes);
    writes.confirm();
  });
  if (result.stopped) return Exit::signalled;
  return options.target && !result.reached_target ? Exit::target_missed : Exit::done;
}

}  // namespace

const Command kBound{"bound",
                     "[INSTANCE]",
                     "Find a cost that no solution of a quadratic assignment problem can beat.",
                     "  qapx bound sko64.dat --time-limit 60 --certificate sko64.npy\n"
                     "  qapx bound --flow flow.csv --distance distance.csv\n",
                     true,
                     add_bound_options,
                     find_bound};

}  // namespace qapx::app
