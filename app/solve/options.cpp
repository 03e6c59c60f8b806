#include "qapx/app/solve/options.hpp"

#include <algorithm>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/detail/constraint_input.hpp"
#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/profile.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/app/solve/detail/search.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/sparse/detail/members.hpp"

namespace qapx::app {
namespace {

constexpr double kDefaultSeconds = 10;
constexpr double kDefaultSecondsWithTarget = 60;
constexpr double kDefaultCheckpointSeconds = 300;

po::options_description parameter_options() {
  po::options_description options;
  auto add = options.add_options();
  add("population", text_value("N"),
      "ga, memetic, tempering: individuals or replicas in one search");
  add("crossover", text_value("NAME"), "ga: pmx, or shared-pmx with one pair of cuts a generation");
  add("mutation", text_value("P"), "ga: chance that a child gets one random swap (0.1)");
  add("restart-share", text_value("S"),
      "ga: restart when more than this share has the best cost (0.6)");
  add("restart-interval", text_value("N"), "ga: generations between checks for a restart (50)");
  add("phase", text_value("N"),
      "tabu, memetic, tempering: iterations between kicks, children or exchanges");
  add("tenure-min", text_value("N"),
      "tabu, memetic: fewest iterations for which a swap stays tabu");
  add("tenure-max", text_value("N"), "tabu, memetic: most such iterations; at most n are used");
  add("kick-min", text_value("N"), "tabu: fewest random swaps between phases");
  add("kick-max", text_value("N"), "tabu: most such swaps");
  add("patience", text_value("N"), "tabu: phases without improvement before a restart");
  add("epoch", text_value("N"), "memetic: generations before the first restart; later epochs grow");
  add("diversity", text_value("S"),
      "memetic: share of the facilities in which members differ at first");
  add("hot", text_value("T"), "tempering: highest temperature, over a random swap's mean change");
  add("cold", text_value("T"), "tempering: lowest temperature");
  return options;
}

std::vector<std::string> algorithms_of(const Invocation& call) {
  const std::string list = call.get<std::string>("algorithm").value_or("auto");
  std::vector<std::string> names;
  for (const std::string_view name : list_items(list)) {
    if (name != "auto") qap::parse_algorithm(name);
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  return names;
}

parallel::SolverSetup solver_setup(const Invocation& call) {
  parallel::SolverSetup setup;
  const std::string algorithm = algorithms_of(call).front();
  if (algorithm != "auto") setup.algorithm = qap::parse_algorithm(algorithm);
  const po::options_description parameters = parameter_options();
  for (const auto& parameter : parameters.options()) {
    const std::string& name = parameter->long_name();
    if (const auto text = call.get<std::string>(name.c_str())) setup.settings[name] = *text;
  }
  if (given(call, "no-restart")) setup.settings.emplace("restart-interval", "0");
  setup.searches = count(call, "searches", 1e12).value_or(0);
  return setup;
}

}  // namespace

void detail::add_search_options(po::options_description& options) {
  auto add = options.add_options();
  add("time-limit", text_value("S"),
      "seconds a run (default 10; 60 with a target; none with --iterations)");
  add("open-ended", po::bool_switch(), "no time limit, unless --time-limit gives one");
  add("iterations", text_value("N"), "iterations a search; the answer then depends on no timing");
  add("searches", text_value("P"),
      "independent searches over the whole job (default: fill the devices)");
  add("threads", text_value("N"),
      "CPU threads that each rank searches with (its share of its cores)");
  add("runs", text_value("R"), "repeat the run R times, with different seeds");
  add("start", text_value("FILE"), "a solution to start from; the answer is never worse");
  add("checkpoint", text_value("FILE"),
      "save the searches periodically, on a signal and at the end");
  add("checkpoint-interval", text_value("S"), "seconds between checkpoints (300)");
  add("resume", text_value("FILE"),
      "continue from a checkpoint, on any number of ranks; limits count from its start");
  add("members", text_value("LIST"),
      "the portfolio's members, such as softassign,reannealing (default: all)");
}

void add_solve_options(po::options_description& options) {
  auto add = options.add_options();
  add("algorithm", text_value("NAME"),
      "auto (the default), ga, tabu, memetic, tempering or portfolio; a list such as tabu,ga "
      "compares them");
  add("label", text_value("NAME"),
      "what stats and report call these runs (default: the algorithm)");
  add("target", text_value("COST"), "stop at this cost (default: a benchmark's best-known cost)");
  add("gap", text_value("PERCENT"),
      "stop this close to the best-known cost, or else the lower bound");
  add("no-target", po::bool_switch(), "go on past a benchmark's best-known cost");
  add("exact", po::bool_switch(),
      "go on until the answer is proved optimal; no time limit by default");
  add("proof-memory", text_value("MB"),
      "memory for each rank's open nodes (8000 with a GPU; 1000 a core)");
  detail::add_search_options(options);
  add("sample", po::bool_switch(), "run each search to its own target, and log it as a run");
  add("bound-time", text_value("S"),
      "seconds that the lower bound may take (5% of the limit, at most 5)");
  detail::add_check_option(options);
  add_profile_options(options);
  add_instance_options(options);
  detail::add_constraint_options(options, true);
  add("top", text_value("K"), "give the K best layouts");
  add("apart", text_value("N"), "any two of those differ in at least N facilities (1)");
  const po::options_description parameters = parameter_options();
  for (const auto& parameter : parameters.options()) options.add(parameter);
  add("no-restart", po::bool_switch(), "ga: never restart");
  add("migration-interval", text_value("S"),
      "memetic: send the job's best to every device this often");
}

SolveOptions::SolveOptions(const Invocation& call)
    : solver(solver_setup(call)),
      target(number(call, "target")),
      gap(amount(call, "gap", true)),
      use_best_known(!given(call, "no-target")),
      runs(count(call, "runs", 1e7).value_or(1)),
      seed(call.seed()),
      start(call.get<std::string>("start")),
      output(call.get<std::string>("output")),
      log(call.get<std::string>("log")),
      checkpoint(call.get<std::string>("checkpoint")),
      resume(call.get<std::string>("resume")),
      exact(given(call, "exact")),
      default_bound_time(!given(call, "bound-time")),
      top(static_cast<int>(count(call, "top", qap::kMostAlternatives).value_or(0))),
      apart(static_cast<int>(count(call, "apart", 1e9).value_or(1))),
      algorithms(algorithms_of(call)),
      label(call.get<std::string>("label")) {
  if (given(call, "apart") && top == 0) throw InputError("--apart needs --top K");

  if (const auto megabytes = count(call, "proof-memory", 1e9))
    proof_memory = *megabytes * 1'000'000;
  if (const auto list = call.get<std::string>("members")) {
    for (const std::string_view name : list_items(*list)) {
      qap::detail::parse_member(members.emplace_back(name));
    }
  }
  count(call, "threads", parallel::kMostThreads);
  if (!call.arguments.empty()) instance = call.arguments.front();
  for (const char* aim : {"target", "gap", "sample"}) refuse_together(call, "exact", aim);
  if (runs > 1) refuse_together(call, "exact", "runs");
  refuse_together(call, "target", "gap");
  refuse_together(call, "target", "no-target");
  refuse_together(call, "gap", "no-target");
  refuse_together(call, "no-restart", "restart-interval");
  if (!given(call, "move-cost") && !given(call, "facilities"))
    refuse_together(call, "start", "resume");
  for (const char* saving : {"checkpoint", "resume"}) {
    if (runs > 1) refuse_together(call, "runs", saving);
    refuse_together(call, "sample", saving);
  }
  refuse_together(call, "sample", "migration-interval");
  if (given(call, "migration-interval") && !resume && solver.algorithm != qap::Algorithm::memetic) {
    throw InputError("--migration-interval needs --algorithm memetic");
  }
  if (given(call, "checkpoint-interval") && !checkpoint) {
    throw InputError("--checkpoint-interval needs --checkpoint FILE");
  }

  const std::optional<std::int64_t> iterations = count(call, "iterations", 1e18);
  const std::optional<double> time_limit = amount(call, "time-limit");
  open_ended = !time_limit && !iterations && !exact && call.flag("open-ended");
  default_time_limit = !time_limit && !iterations && !exact && !open_ended;
  if (time_limit) spec.time_limit = *time_limit;
  if (default_time_limit) {
    spec.time_limit = has_explicit_target() ? kDefaultSecondsWithTarget : kDefaultSeconds;
  }
  spec.goal.iterations = iterations.value_or(qap::kForever);
  spec.goal.race = given(call, "sample") ? qap::Race::none
                   : iterations          ? qap::Race::earliest
                                         : qap::Race::first;
  if (checkpoint) {
    spec.checkpoint_interval =
        amount(call, "checkpoint-interval").value_or(kDefaultCheckpointSeconds);
  }
  spec.migration_interval = amount(call, "migration-interval").value_or(qap::kNoTimeLimit);
  bound_time = amount(call, "bound-time", true).value_or(std::min(5.0, spec.time_limit / 20));
}

}  // namespace qapx::app
