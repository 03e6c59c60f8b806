#include "qapx/app/traffic/detail/equilibrium_options.hpp"

#include <algorithm>
#include <cctype>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app::detail {
namespace {

constexpr double kMostIterations = 1e6;

double amount_in(std::string_view option, std::string_view text) {
  const auto value = io::parse_number(text);
  if (!value || !(to_double(*value) >= 0 && to_double(*value) <= 1e12))
    throw InputError("--{}: {} is not a number from 0 to 1e12", option, io::excerpt(text));
  return to_double(*value);
}

/// Parses a --class. `source` holds the defaults from the other options.
ClassSource class_of(const std::string& text, ClassSource source) {
  const std::vector<std::string_view> items = list_items(text);
  io::detail::ClassOptions& options = source.options;
  options.name = items.front();
  // The name becomes part of a column's heading.
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 128;
  };
  if (options.name.empty() || !std::ranges::all_of(options.name, is_plain)) {
    throw InputError(
        "--class {}: begin with a name of letters, digits, '_' and '-', as in "
        "trucks,trips=trucks.csv,pce=2",
        io::excerpt(text));
  }
  for (const std::string_view item : std::span(items).subspan(1)) {
    const std::size_t mark = std::min(item.find('='), item.size());
    const std::string_view key = mark < item.size() ? io::trim(item.substr(0, mark)) : "";
    const std::string_view value = io::trim(item.substr(std::min(mark + 1, item.size())));
    if (key == "trips") {
      source.trips = value;
    } else if (key == "column") {
      source.column = value;
    } else if (key == "scale") {
      options.scale = amount_in("class", value);
    } else if (key == "pce") {
      options.pce = amount_in("class", value);
    } else if (key == "toll-factor") {
      options.factors.toll = amount_in("class", value);
    } else if (key == "distance-factor") {
      options.factors.distance = amount_in("class", value);
    } else {
      throw InputError(
          "--class {}: {} is not trips=FILE, column=NAME, scale=X, pce=X, "
          "toll-factor=X or distance-factor=X",
          options.name, io::excerpt(item));
    }
  }
  if (options.pce == 0) throw InputError("--class {}: give a pce above 0", options.name);
  return source;
}

std::vector<ClassSource> classes_of(const Invocation& call) {
  const ClassSource all{
      {.factors = {amount(call, "toll-factor", true), amount(call, "distance-factor", true)}},
      call.get<std::string>("trips"),
      std::nullopt};
  std::vector<ClassSource> classes;
  for (const std::string& text :
       call.get<std::vector<std::string>>("class").value_or(std::vector<std::string>())) {
    ClassSource added = class_of(text, all);
    const std::string& name = added.options.name;
    if (std::ranges::any_of(classes, [&](const auto& other) { return other.options.name == name; }))
      throw InputError("--class {} comes twice", name);
    if (added.trips && !given(call, "network"))
      throw InputError("--class {} needs the --network that its trips are for", name);
    if (!added.trips && (added.column || given(call, "network")) && !given(call, "agents"))
      throw InputError("--class {} needs trips=FILE, or --trips", name);
    classes.push_back(std::move(added));
  }
  if (classes.empty()) return {all};
  if (all.trips && std::ranges::count(classes, all.trips, &ClassSource::trips) == 0)
    throw InputError("no class takes --trips {}; add one, such as --class cars", *all.trips);
  return classes;
}

std::optional<io::BprLaw> law_of(const Invocation& call) {
  const auto text = call.get<std::string>("bpr");
  if (!text) return std::nullopt;
  const std::vector<std::string_view> items = list_items(*text);
  if (items.size() != 2) throw InputError("--bpr {}: give B,POWER, as in 0.15,4", *text);
  return io::BprLaw{amount_in("bpr", items[0]), amount_in("bpr", items[1])};
}

}  // namespace

AssignOptions::AssignOptions(const Invocation& call)
    : classes(classes_of(call)),
      system_optimum(call.flag("system-optimum")),
      law(law_of(call)),
      skims(call.get<std::string>("skims")) {
  settings.gap = amount(call, "gap", true).value_or(settings.gap);
  settings.iterations = count(call, "iterations", kMostIterations).value_or(settings.iterations);
  settings.time_limit = amount(call, "time-limit").value_or(settings.time_limit);
  settings.skims = skims.has_value();
  settings.keep_bushes = given(call, "checkpoint");
}

Checkpointing::Checkpointing(const Invocation& call)
    : to(call.get<std::string>("checkpoint")),
      from(call.get<std::string>(given(call, "start") ? "start" : "resume")),
      interval(amount(call, "checkpoint-interval").value_or(300)) {
  refuse_together(call, "start", "resume");
  if (given(call, "checkpoint-interval") && !to)
    throw InputError("--checkpoint-interval needs --checkpoint FILE");
}

traffic::LearningSettings learning_of(const Invocation& call) {
  traffic::LearningSettings settings;
  settings.iterations = count(call, "iterations", kMostIterations).value_or(settings.iterations);
  settings.gap = amount(call, "gap", true).value_or(settings.gap);
  settings.learn = amount(call, "learn", true).value_or(settings.learn);
  if (settings.learn > 1)
    throw InputError("--learn {}: give a share from 0 to 1, such as 0.1", settings.learn);
  settings.time_bin = count(call, "time-bin", 1e6).value_or(settings.time_bin);
  return settings;
}

void add_equilibrium_options(po::options_description& options) {
  auto add = options.add_options();
  add("gap", text_value("G"), "stop at this relative gap (assign: 1e-6)");
  add("iterations", text_value("N"), "assign: at most so many; simulate: days of learning");
  add("time-limit", text_value("S"), "assign: stop after so many seconds");
  add("toll-factor", text_value("X"), "assign: the time that a unit of toll is worth (0)");
  add("distance-factor", text_value("X"), "assign: the same for a unit of length (0)");
  add("class", po::value<std::vector<std::string>>()->value_name("NAME[,KEY=VALUE...]"),
      "assign: a class of users, with the keys trips, column, scale, pce, toll-factor and "
      "distance-factor; may be repeated");
  add("bpr", text_value("B,POWER"), "assign: the law of links that have none (0.15,4)");
  add("system-optimum", po::bool_switch(), "assign: seek the least total cost instead");
  add("skims", text_value("FILE"), "assign: write the congested costs between all zones");
  add("start", text_value("FILE"), "assign: start from the --checkpoint of a like scenario");
  add("learn", text_value("SHARE"),
      "of the agents, who look for a quicker route after a day (0.3)");
  add("time-bin", text_value("S"), "seconds over which learning averages a link's times (300)");
  add("checkpoint", text_value("FILE"),
      "save the routes at the end, on a signal, and between days");
  add("checkpoint-interval", text_value("S"), "seconds between checkpoints of learning (300)");
  add("resume", text_value("FILE"), "go on from a checkpoint, on any number of ranks");
}

}  // namespace qapx::app::detail
