#include "qapx/app/traffic/options.hpp"

#include <algorithm>
#include <numeric>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/traffic/table_options.hpp"
#include "qapx/app/view.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/traffic/generators.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::app {
namespace {

using traffic::Time;

constexpr std::string_view kGrid = "grid:";

/// Removes and returns the text before the first `separator`, and drops the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

Time time_of(std::string_view option, std::string_view text) {
  const auto seconds = io::parse_clock(text);
  if (!seconds) {
    throw InputError("--{}: {} is not H:MM, H:MM:SS or seconds from 0 to {}", option,
                     io::excerpt(text), traffic::kLastTime);
  }
  return *seconds;
}

/// "FROM" or "FROM-UNTIL"; the end is kNever in the first form.
std::pair<Time, Time> span_of(std::string_view option, std::string_view text) {
  std::string_view rest = text;
  const Time from = time_of(option, take_until(rest, '-'));
  const Time until = rest.empty() ? traffic::kNever : time_of(option, rest);
  if (until < from) throw InputError("--{}: {} ends before it starts", option, io::excerpt(text));
  return {from, until};
}

NamedClosure closure_of(const std::string& text) {
  const std::size_t mark = text.rfind('@');
  if (mark == std::string::npos) return {text};
  const auto [from, until] = span_of("close", std::string_view(text).substr(mark + 1));
  return {text.substr(0, mark), from, until};
}

std::vector<double> shares_of(const std::string& text) {
  std::vector<double> shares(traffic::planners().size());
  for (std::string_view item : list_items(text)) {
    const std::string_view name = io::trim(take_until(item, ':'));
    const auto kind = traffic::find_planner(name);
    if (!kind)
      throw InputError("--planner: there is no {}; see qapx traffic --help", io::excerpt(name));
    const auto share = io::parse_number(item.empty() ? "1" : item);
    if (!share || to_double(*share) < 0)
      throw InputError("--planner: {} is no share", io::excerpt(item));
    shares[*kind] += to_double(*share);
  }
  const double total = std::reduce(shares.begin(), shares.end());
  if (total == 0) throw InputError("--planner {}: give some planner a share", text);
  for (double& share : shares) share /= total;
  return shares;
}

std::optional<double> unit_of(const Invocation& call) {
  const auto text = call.get<std::string>("time-unit");
  if (text == "seconds") return 1;
  if (text == "minutes") return 60;
  if (text == "hours") return 3600;
  const auto seconds = io::parse_number(text.value_or("1"));
  if (!seconds || to_double(*seconds) < 1e-6 || to_double(*seconds) > 1e6) {
    throw InputError("--time-unit {}: give seconds, minutes, hours, or a number of seconds", *text);
  }
  return text ? std::optional(to_double(*seconds)) : std::nullopt;
}

traffic::Draws draws_of(const Invocation& call) {
  traffic::Draws draws;
  draws.seed = call.seed().value_or(draws.seed);
  if (const auto text = call.get<std::string>("planner")) draws.planner_shares = shares_of(*text);
  if (const auto text = call.get<std::string>("departures")) {
    const auto [from, until] = span_of("departures", *text);
    draws.first_departure = from;
    draws.departure_span = until == traffic::kNever ? 1 : std::max(until - from, 1);
  }
  return draws;
}

traffic::Conduct conduct_of(const Invocation& call) {
  traffic::Conduct conduct;
  conduct.interval = count(call, "interval", 1e6).value_or(conduct.interval);
  conduct.patience = count(call, "patience", 1e6).value_or(conduct.patience);
  conduct.replan_share = amount(call, "replan", true).value_or(0);
  if (conduct.replan_share > 1) {
    throw InputError("--replan {}: give a share from 0 to 1, such as 0.1", conduct.replan_share);
  }
  if (const auto text = call.get<std::string>("until")) conduct.until = time_of("until", *text);
  return conduct;
}

traffic::PlanSettings planning_of(const Invocation& call) {
  traffic::PlanSettings planning;
  planning.seed = call.seed().value_or(planning.seed);
  planning.trials = count(call, "trials", 1e6).value_or(planning.trials);
  planning.separate = call.flag("separate");
  planning.team_size = count(call, "team-size", traffic::kLargestTeam).value_or(planning.team_size);
  if (planning.team_size % 32 != 0)
    throw InputError("--team-size {}: give a multiple of 32", planning.team_size);
  const std::string placement = call.get<std::string>("placement").value_or("scratch");
  if (placement != "scratch" && placement != "device") {
    throw InputError("--placement {}: give scratch or device", placement);
  }
  planning.scratch = placement == "scratch";
  planning.band = amount(call, "band", true).value_or(0);
  if (planning.band > 1000) throw InputError("--band {}: give at most 1000", planning.band);
  if (const auto mebibytes = count(call, "workspace", 1e7)) planning.workspace = *mebibytes << 20;
  return planning;
}

/// Refuses the options of other actions, or warns of those that do no harm.
void refuse_others_options(const Invocation& call, const std::string& action) {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* user) {
    for (const char* const name : names) {
      if (given(call, name)) throw InputError("--{} is for {}", name, user);
    }
  };
  if (action != "route") refuse({"paths"}, "route");
  if (action != "assign") {
    refuse({"time-limit", "toll-factor", "distance-factor", "class", "bpr", "system-optimum",
            "skims", "start"},
           "assign");
  }
  if (action == "route") refuse({"close", "iterations"}, "assign and simulate");
  const bool learns = action == "simulate" && given(call, "iterations");
  if (!learns) refuse({"learn", "time-bin", "checkpoint-interval"}, "simulate --iterations");
  if (!learns && action != "assign")
    refuse({"gap", "checkpoint", "resume"}, "assign, and for simulate --iterations");
  if (learns) refuse({"view"}, "a single day, without --iterations");
  if (action == "simulate") return;
  refuse({"view"}, "simulate");
  call.warn_if_given(action, {"departures", "until", "interval", "replan", "patience"});
  if (action == "route") return;
  call.warn_if_given(
      action, {"planner", "trials", "separate", "team-size", "placement", "band", "workspace"});
}

}  // namespace

int parse_grid_side(std::string_view text) {
  const auto whole = whole_number(text, 2, traffic::kLargestGrid);
  if (!whole) {
    throw InputError("a grid's side is from 2 to the limit of {}, and not {}",
                     traffic::kLargestGrid, io::excerpt(text));
  }
  return static_cast<int>(*whole);
}

TrafficOptions::TrafficOptions(const Invocation& call)
    : network(call.get<std::string>("network").value_or("grid:32")),
      nodes(call.get<std::string>("nodes")),
      trips(call.get<std::string>("trips")),
      time_unit(unit_of(call)),
      scale_to(count(call, "scale-to", traffic::kMostNodes)),
      agents(count(call, "agents", traffic::kMostTrips)),
      planner(call.get<std::string>("planner")),
      draws(draws_of(call)),
      conduct(conduct_of(call)),
      planning(planning_of(call)),
      output(call.get<std::string>("output")),
      links(call.get<std::string>("links")),
      log(call.get<std::string>("log")),
      paths(call.flag("paths")),
      view(view_settings(call)),
      road_options(road_options_of(call, time_unit)),
      trip_options(trip_options_of(call)),
      checkpointing(call) {
  const std::string action = call.arguments.size() == 1 ? call.arguments.front() : "";
  if (action != "route" && action != "assign" && action != "simulate") {
    throw InputError(
        "give one word, route, assign or simulate, and name files by --network and --trips");
  }
  simulates = action == "simulate";
  if (network.starts_with(kGrid)) grid_side = parse_grid_side(network.substr(kGrid.size()));
  if (trips && !given(call, "network"))
    throw InputError("--trips needs the --network that it is for");
  if (grid_side)
    call.warn_if_given("a grid", {"length-unit", "speed-unit", "default-speed", "link-column"});
  if (!trips && !given(call, "class"))
    call.warn_if_given("random trips", {"departure-unit", "trip-column"});
  refuse_together(call, "scale-to", "trips");
  for (const std::string& text :
       call.get<std::vector<std::string>>("close").value_or(std::vector<std::string>())) {
    closures.push_back(closure_of(text));
  }
  view_speed = amount(call, "view-speed", true).value_or(view_speed);
  if (!view && given(call, "view-speed")) throw InputError("--view-speed needs --view");
  refuse_others_options(call, action);
  if (action == "assign") {
    assign.emplace(call);
    road_options.costs = trip_options.costs = true;
    road_options.law = assign->law;
    for (const NamedClosure& closure : closures) {
      if (closure.from == 0 && closure.until == traffic::kNever) continue;
      throw InputError("--close {}: assign knows no time of day; give the link alone",
                       closure.link);
    }
    if (scale_to && assign->classes.front().trips) refuse_together(call, "scale-to", "class");
  }
  if (simulates && given(call, "iterations")) learning = detail::learning_of(call);
}

void add_traffic_options(po::options_description& options) {
  auto add = options.add_options();
  add("network", text_value("FILE"),
      "TNTP, MATSim, OpenStreetMap, GMNS or CSV; or grid:SIDE (grid:32)");
  add("nodes", text_value("FILE"), "coordinates and zones: TNTP, GMNS, CSV or GeoJSON");
  add("trips", text_value("FILE"), "TNTP, MATSim plans, GMNS or CSV (random trips)");
  add("time-unit", text_value("UNIT"),
      "of the network's times: seconds (CSV), minutes (TNTP), hours, or so many seconds");
  add_table_options(options);
  add("scale-to", text_value("NODES"), "tile or crop the network to this size");
  add("agents", text_value("N"), "draw so many random trips (10000), or scale --trips to so many");
  add("planner", text_value("NAME"), "a planner (astar), or shares as in astar:3,rta:1");
  add("trials", text_value("N"), "most walks of lrta for one route (100)");
  add("links", text_value("FILE"),
      "write the links' volumes; -o writes the trips; CSV, or *.geojson");
  add("paths", po::bool_switch(), "route: add each route's nodes to -o");
  add("departures", text_value("FROM-UNTIL"), "times for trips that have none (0:00-1:00)");
  add("until", text_value("TIME"), "stop at this time (when all have arrived)");
  add("interval", text_value("S"), "seconds between plannings (300)");
  add("replan", text_value("SHARE"), "of the agents, who plan again on the way at each (0)");
  add("patience", text_value("S"), "wait before a vehicle forces its way into a full link (30)");
  add("close", po::value<std::vector<std::string>>()->value_name("LINK[@FROM[-UNTIL]]"),
      "close a link; may be repeated");
  detail::add_equilibrium_options(options);
  add_view_options(options);
  add("view-speed", text_value("X"), "simulated seconds a second, or 0 for full speed (60)");
  add("separate", po::bool_switch(), "search once for each trip, even where trips could share");
  add("team-size", text_value("N"), "threads of a GPU team: 32 to 256 (64)");
  add("placement", text_value("WHERE"),
      "of a team's costs: scratch memory if they fit (scratch), or device");
  add("band", text_value("X"),
      "width of a search's rounds, in usual links (4 on a GPU; a heap on a CPU)");
  add("workspace", text_value("MIB"), "memory of all searches on one device (4096)");
  detail::add_check_option(options);
}

}  // namespace qapx::app
