#include "qapx/app/tune/options.hpp"

#include <algorithm>

#include <boost/program_options/value_semantic.hpp>
#include <fmt/format.h>

#include "qapx/app/options.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/text/detail/quantity.hpp"

namespace qapx::app {
namespace {

constexpr double kDefaultUses = 1000;
constexpr double kMostTrials = 1e6;
constexpr std::array<std::string_view, 4> kRuleNames{"look-ahead", "one-step", "random",
                                                     "exhaustive"};

template <class Enum, std::size_t N>
std::optional<Enum> one_of(const Invocation& call, const char* name,
                           const std::array<std::string_view, N>& names) {
  const auto text = call.get<std::string>(name);
  if (!text) return std::nullopt;
  const auto found = std::ranges::find(names, *text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw InputError("--{} {}: give one of {}", name, *text, fmt::join(names, ", "));
}

void refuse_with(const Invocation& call, const char* one,
                 std::initializer_list<const char*> others) {
  for (const char* other : others) refuse_together(call, one, other);
}

bool tunes_own_kernels(const Invocation& call) {
  return given(call, "qap") || given(call, "graph");
}

void check_combination(const Invocation& call) {
  if (!call.arguments.empty()) {
    throw InputError("'{}' belongs to no option; write --space FILE or --replay FILE",
                     call.arguments.front());
  }
  if (!given(call, "space") && !given(call, "replay") && !tunes_own_kernels(call) &&
      !given(call, "simulate")) {
    throw InputError(
        "say what to tune, with --space, --replay, --qap, --graph or --simulate; see qapx tune "
        "--help");
  }
  refuse_with(call, "simulate",
              {"space", "replay", "max-trials", "budget", "target", "abort", "confirm", "online",
               "resume", "log", "at", "adapt", "setup", "machine", "maximize"});
  for (const char* own : {"qap", "graph"}) {
    refuse_with(call, own,
                {"space", "replay", "simulate", "online", "at", "adapt", "machine", "setup",
                 "repetitions", "maximize"});
  }
  refuse_together(call, "qap", "graph");
  for (const auto& [name, subject] : {std::pair{"qap-target", "qap"},
                                      {"algorithm", "qap"},
                                      {"threads", "qap"},
                                      {"precision", "graph"},
                                      {"format", "graph"},
                                      {"undirected", "graph"},
                                      {"metric", "replay"},
                                      {"parameters", "replay"}}) {
    if (given(call, name) && !given(call, subject))
      throw InputError("--{} needs --{}", name, subject);
  }
  if (given(call, "profile") && !tunes_own_kernels(call))
    throw InputError("--profile needs --qap or --graph");
  refuse_with(call, "space", {"replay", "setup", "repetitions"});
  refuse_with(call, "replay", {"at", "adapt", "repetitions"});
  refuse_with(call, "online", {"max-trials", "budget", "target", "abort", "confirm", "adapt"});
  if (given(call, "risk") && !given(call, "online")) throw InputError("--risk needs --online");
}

std::optional<io::detail::Quantity> target_with_unit(const Invocation& call) {
  const auto target = io::detail::parse_quantity(call.get<std::string>("target").value_or(""));
  const bool has_unit = target && target->unit.known && !target->unit.name.empty();
  return has_unit && target->value({}) ? target : std::nullopt;
}

tune::Goal goal_of(const Invocation& call) {
  tune::Goal goal;
  goal.rule = one_of<tune::Rule>(call, "rule", kRuleNames).value_or(goal.rule);
  goal.uses = amount(call, "uses");
  goal.budget = amount(call, "budget");
  if (const auto target = target_with_unit(call)) {
    goal.target = target->value({});
  } else if (const auto plain = number(call, "target")) {
    goal.target = to_double(*plain);
  }
  goal.maximize = call.flag("maximize");
  const auto most = count(call, "max-trials", kMostTrials);
  if (!goal.uses && !goal.budget && !goal.target && !most) goal.uses = kDefaultUses;
  const bool whole_space = goal.rule == tune::Rule::exhaustive;
  goal.max_trials =
      most.value_or(whole_space ? static_cast<std::int64_t>(kMostTrials) : goal.max_trials);
  goal.abort = amount(call, "abort", true).value_or(goal.abort);
  if (goal.abort > 0 && goal.abort <= 1) {
    throw InputError("--abort {}: give a factor above 1, or 0 for never", goal.abort);
  }
  if (tunes_own_kernels(call)) goal.confirmations = 20;
  const bool unconfirmed = amount(call, "confirm", true) == 0.0;
  goal.confirmations =
      unconfirmed ? 0 : static_cast<int>(count(call, "confirm", 1e4).value_or(goal.confirmations));
  if (tunes_own_kernels(call) && goal.confirmations < 2)
    throw InputError("--qap and --graph need --confirm 2 or more");
  goal.online = count(call, "online", kMostTrials).value_or(0);
  goal.risk = amount(call, "risk").value_or(goal.risk);
  if (goal.uses > 1e18) throw InputError("--uses: give at most 1e18");
  if (tune::is_baseline(goal.rule)) {
    if (given(call, "simulate") || goal.online > 0) {
      throw InputError("--simulate and --online take --rule look-ahead or one-step");
    }
    call.warn_if_given("a baseline", {"uses", "abort"});
  }
  return goal;
}

}  // namespace

void add_tune_options(po::options_description& options) {
  auto add = options.add_options();
  add("space", text_value("FILE"), "tune the program that this space file describes");
  add("replay", text_value("SPACE.csv"), "tune on a table of measured times");
  add("qap", text_value("INSTANCE"), "tune qapx's own search, for problems like this one");
  add("graph", text_value("FILE"), "tune PageRank's kernel, for graphs like this one");
  add("simulate", po::bool_switch(), "repeat the simulation of Suda's paper");
  add("uses", text_value("KAPPA"),
      "future runs; stop when a trial costs more than it saves them (1000 if no other limit)");
  add("max-trials", text_value("N"),
      "search for at most N trials (1000); re-measuring comes on top");
  add("budget", text_value("S"),
      "start no trial after S seconds of trials, and make the most of them");
  add("target", text_value("COST"),
      "reach this cost, such as 0.5 or 500ms, as cheaply as possible");
  add("maximize", po::bool_switch(), "the cost is a metric such as a throughput: higher is better");
  add("rule", text_value("NAME"), "look-ahead (the default), one-step, random or exhaustive");
  add("abort", text_value("F"), "end a timed trial at F times the best time (3); 0 for never");
  add("confirm", text_value("N"),
      "fresh measurements of the winner and of the default (5; qap and graph: 20)");
  add("resume", text_value("FILE.h5"), "continue this log's last search of the same space");
  add("online", text_value("N"), "make N real runs that go on learning, from what --log holds");
  add("risk", text_value("F"), "online: avoid settings that may cost F times the best");
  add("at", po::value<std::vector<std::string>>()->value_name("n=3000"),
      "choose for these features instead of the listed ones (repeatable)");
  add("adapt", text_value("WAY"),
      "c2p0, c2p2, c0p2, c0p1, c1p0 or c1p2 (default: by the space file)");
  add("machine", text_value("NAME"),
      "ranks with one name share a search (default: the device's model)");
  add("qap-target", text_value("COST"),
      "qap: the cost that runs are timed to (default: the best known)");
  add("algorithm", text_value("NAME"), "qap: as for solve");
  add("threads", text_value("N"), "qap: as for solve");
  add("precision", text_value("single|double"), "graph: as for qapx graph");
  add("format", text_value("NAME"), "graph: as for qapx graph");
  add("undirected", po::bool_switch(), "graph: as for qapx graph");
  add("profile", text_value("FILE"),
      "qap and graph: where the result is kept (~/.cache/qapx/profile.csv)");
  add("metric", text_value("COLUMN"), "replay: the column of costs (time_ms)");
  add("parameters", text_value("A,B"), "replay: the columns of parameters (all the others)");
  add("setup", text_value("S"), "replay: seconds of set-up that each trial is charged (0)");
  add("repetitions", text_value("N"), "simulate: how often (2000)");
}

TuneOptions::TuneOptions(const Invocation& call)
    : space(call.get<std::string>("space")),
      replay(call.get<std::string>("replay")),
      simulate(call.flag("simulate")),
      seed(call.seed()),
      adaptation(one_of<tune::Adaptation>(call, "adapt", tune::kAdaptationNames)),
      situations(call.get<std::vector<std::string>>("at").value_or(std::vector<std::string>{})),
      setup(amount(call, "setup", true).value_or(0)),
      repetitions(count(call, "repetitions", 1e6).value_or(2000)),
      output(copy_of_result(call)),
      log(call.get<std::string>("log")),
      resume(given(call, "resume")) {
  check_combination(call);
  goal = goal_of(call);
  if (const auto target = target_with_unit(call)) target_unit = target->unit.name;
  rule = kRuleNames.at(static_cast<int>(goal.rule));
  if (resume && log.has_value() && log != call.get<std::string>("resume")) {
    throw InputError("--resume appends to the log that it reads; drop --log");
  }
  if (resume) log = call.get<std::string>("resume");
  if (goal.online > 0 && !log) throw InputError("--online keeps what it learns in --log FILE.h5");
  if (goal.online > 0) adaptation = tune::Adaptation::c2p0;
}

}  // namespace qapx::app
