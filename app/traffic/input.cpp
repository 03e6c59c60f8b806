#include "qapx/app/traffic/input.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/core/traffic/detail/queue_check.hpp"
#include "qapx/core/traffic/generators.hpp"
#include "qapx/core/traffic/road_map.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/checkpoints.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::app {
namespace {

constexpr std::int64_t kUsualAgents = 10000;
constexpr std::uint64_t kGridSeed = 1;
// The approximate memory that a whole run needs for each.
constexpr double kBytesOfNode = 1200;
constexpr double kBytesOfBareNode = 250;  // Without its links.
constexpr double kBytesOfTrip = 200;

void require_room(double count, double bytes_each, std::size_t memory, const char* things) {
  if (count * bytes_each <= static_cast<double>(memory)) return;
  throw InputError(
      "the input is too large: {:.0f} {} need about {:.3g} GB, and a rank has {:.3g} GB", count,
      things, count * bytes_each / 1e9, memory / 1e9);
}

/// Warns of an extremely slow link. Planners derive their unit of cost from the slowest link, so
/// they would lose small differences.
void check_spread(const io::NamedNetwork& roads, const io::Caution& warn) {
  std::vector<double> times = column_of(roads.network, &traffic::Road::time);
  const auto slowest = std::ranges::max_element(times) - times.begin();
  const double longest = times[slowest];
  std::erase(times, 0);
  const auto quick = times.begin() + std::ssize(times) / 4;
  std::ranges::nth_element(times, quick);
  if (times.empty() || longest < 1e7 * *quick) return;
  warn(
      fmt::format("the link {} takes {:g}, which makes planners blind to small differences; to "
                  "close it, set its capacity to 0",
                  io::excerpt(roads.links[slowest]), longest));
}

io::NamedNetwork load_network(const TrafficOptions& options, std::size_t memory,
                              const io::Caution& warn) {
  const double side = options.grid_side.value_or(0);
  require_room(std::max(side * side, 1.0 * options.scale_to.value_or(0)), kBytesOfNode, memory,
               "nodes");
  io::NamedNetwork roads = options.grid_side
                               ? io::numbered(traffic::grid_network(*options.grid_side, kGridSeed))
                               : io::read_roads(options.network, options.road_options, warn);
  require_room(roads.network.nodes, kBytesOfBareNode, memory, "nodes");
  if (const auto law = options.grid_side ? options.road_options.law : std::nullopt) {
    for (traffic::Road& road : roads.network.links) road.b = law->b, road.power = law->power;
  }
  if (options.grid_side && options.time_unit) warn("--time-unit has no effect on a grid");
  if (!options.assign) check_spread(roads, warn);
  if (options.nodes && options.grid_side)
    io::read_nodes(*options.nodes, options.road_options.node_columns, roads, warn);
  const auto needs_points = [](const std::optional<std::string>& path) {
    return path && io::is_geojson(*path);
  };
  if (roads.network.points.empty() &&
      (needs_points(options.output) || needs_points(options.links) ||
       (options.assign && needs_points(options.assign->skims)))) {
    throw InputError("{} has no coordinates, which GeoJSON needs; give --nodes", options.network);
  }
  return options.scale_to ? io::numbered(resized(roads.network, *options.scale_to))
                          : std::move(roads);
}

io::NamedDemand load_demand(const TrafficOptions& options, const io::NamedNetwork& roads,
                            std::size_t memory, const io::Caution& warn) {
  if (!options.trips) {
    const std::int64_t agents = options.agents.value_or(kUsualAgents);
    require_room(agents, kBytesOfTrip, memory, "agents");
    return {random_demand(roads.network, agents, options.draws.seed), {}};
  }
  io::NamedDemand named = io::read_trips(*options.trips, roads, options.trip_options, warn);
  traffic::Demand& demand = named.demand;
  const double total = demand.trips();
  if (total == 0) throw InputError("{}: there is no trip by car", *options.trips);
  if (total > 1e12)
    throw InputError("{}: {:.13g} trips are beyond the limit of 1e12", *options.trips, total);
  const bool chained =
      std::ranges::any_of(demand.flows, [](const traffic::Flow& flow) { return flow.pause >= 0; });
  if (options.simulates)
    require_room(options.agents ? *options.agents : total, kBytesOfTrip, memory, "trips");
  if (options.agents && chained) throw InputError("--agents cannot scale plans of several legs");
  for (traffic::Flow& flow : demand.flows) {
    if (options.agents) flow.count *= static_cast<double>(*options.agents) / total;
    if (options.planner) flow.route = {};
  }
  return named;
}

std::vector<traffic::Closure> closures_on(const io::NamedNetwork& roads,
                                          const TrafficOptions& options) {
  std::vector<traffic::Closure> closures;
  for (const NamedClosure& closure : options.closures) {
    const auto link = roads.links.find(closure.link);
    if (!link)
      throw InputError("--close: the network has no link {}; --links lists them",
                       io::excerpt(closure.link));
    closures.push_back({*link, closure.from, closure.until});
  }
  return closures;
}

io::Checkpoint read_start(const std::string& file) try {
  return io::read_checkpoint(file);
} catch (const InputError& error) {
  throw InputError("{}; assign starts from the file that its --checkpoint wrote", error.what());
}

}  // namespace

io::NamedScenario load_scenario(const Invocation& call, const TrafficOptions& options,
                                std::size_t memory) {
  const io::Caution warn = [&](const std::string& doubt) { call.warn(doubt); };
  io::NamedNetwork roads = load_network(options, memory, warn);
  std::vector<traffic::Closure> closures = closures_on(roads, options);
  io::NamedDemand trips = load_demand(options, roads, memory, warn);
  io::NamedScenario named{{std::move(roads.network), std::move(trips.demand), options.draws,
                           options.conduct, std::move(closures)},
                          std::move(roads.nodes),
                          std::move(roads.links),
                          std::move(trips.agents)};
  if (!options.simulates) return named;
  if (const auto doubt = traffic::detail::doubt_about_queues(named.scenario)) {
    warn(fmt::format("{} makes no sense as queues: {}; for a static model, use qapx traffic assign",
                     options.network, *doubt));
  }
  return named;
}

detail::StaticInput detail::load_static(const Invocation& call, const TrafficOptions& options,
                                        std::size_t memory) {
  const io::Caution warn = [&](const std::string& doubt) { call.warn(doubt); };
  const AssignOptions& wanted = options.assign.value();
  io::NamedNetwork roads = load_network(options, memory, warn);
  for (const traffic::Closure& closure : closures_on(roads, options))
    roads.network.links[closure.link].capacity = 0;
  StaticInput input;
  for (const ClassSource& source : wanted.classes) {
    TrafficOptions own = options;
    own.trips = source.trips;
    if (source.trips) own.agents.reset();
    for (const ClassSource& other : wanted.classes) {
      if (other.column && other.trips == source.trips)
        own.trip_options.columns_of_classes.push_back(*other.column);
    }
    if (source.column) own.trip_options.columns["trips"] = *source.column;
    input.scenario.classes.push_back(
        io::detail::user_class(source.options, load_demand(own, roads, memory, warn), roads, warn));
  }
  if (const double total = input.scenario.trips(); options.agents && total > 0) {
    for (traffic::UserClass& users : input.scenario.classes) {
      for (traffic::Flow& flow : users.demand.flows)
        flow.count *= static_cast<double>(*options.agents) / total;
    }
  }
  input.scenario.network = input.named.scenario.network = std::move(roads.network);
  input.scenario.system_optimum = wanted.system_optimum;
  input.named.nodes = std::move(roads.nodes);
  input.named.links = std::move(roads.links);
  if (const auto& file = options.checkpointing.from) {
    input.start =
        io::detail::bushes_of(read_start(*file), *file, input.scenario, input.named.nodes, warn);
  }
  return input;
}

}  // namespace qapx::app
