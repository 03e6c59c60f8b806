#include "qapx/io/traffic/read.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/formats.hpp"
#include "qapx/io/traffic/detail/nodes.hpp"

namespace qapx::io {
namespace {

bool ends_in(const std::filesystem::path& path, std::initializer_list<std::string_view> suffixes) {
  const std::string name = fold_name(path.filename().string());
  return std::ranges::any_of(suffixes, [&](std::string_view end) { return name.ends_with(end); });
}

bool is_xml(const std::filesystem::path& path) { return ends_in(path, {".xml", ".xml.gz"}); }

std::string text_of(const std::filesystem::path& path) {
  std::string text = read_text(path);
  if (text.starts_with("<?xml")) {
    throw InputError("{}:1: this is XML; name it *.xml for MATSim, or *.osm", path.string());
  }
  return text;
}

NamedNetwork parse_network(const std::filesystem::path& path, const RoadOptions& options,
                           const Caution& warn) {
  const bool is_osm = ends_in(path, {".pbf", ".osm", ".osm.gz", ".osm.bz2"});
  NamedNetwork roads;
  if (is_osm || is_xml(path)) {
    if (options.time_unit) warn("--time-unit has no effect on MATSim and OpenStreetMap files");
    roads = is_osm ? detail::read_osm(path, warn) : detail::read_matsim_network(path);
    for (traffic::Road& road : roads.network.links) {
      if (options.costs) road.b = road.power = detail::kUnsaid;
    }
  } else {
    std::string text = text_of(path);
    if (!detail::is_tntp(text))
      return detail::parse_link_table({std::move(text), path.string()}, options, warn);
    roads = detail::parse_tntp_network(text, path.string(), options, warn);
    roads.network.unit = options.time_unit.value_or(60);
  }
  if (options.length_unit || options.speed_unit || options.default_speed ||
      !options.link_columns.empty())
    warn("--length-unit, --speed-unit, --default-speed and --link-column only concern tables");
  if (options.nodes && !roads.network.links.empty())
    read_nodes(*options.nodes, options.node_columns, roads, warn);
  return roads;
}

}  // namespace

NamedNetwork numbered(traffic::Network network) {
  IdList nodes(network.nodes);
  IdList links(network.links.size());
  return {std::move(network), std::move(nodes), std::move(links)};
}

NamedNetwork read_roads(const std::filesystem::path& path, const RoadOptions& options,
                        const Caution& warn) {
  NamedNetwork roads = parse_network(path, options, warn);
  if (roads.network.links.empty()) throw InputError("{}: there is no link for cars", path.string());
  if (options.costs) detail::complete_laws(roads.network, path.string(), options, warn);
  return roads;
}

void read_nodes(const std::filesystem::path& path, const ColumnChoices& columns,
                NamedNetwork& roads, const Caution& warn) {
  detail::apply_nodes(detail::read_node_file(path, columns, warn), roads);
}

NamedDemand read_trips(const std::filesystem::path& path, const NamedNetwork& roads,
                       const TripOptions& options, const Caution& warn) {
  std::string text = is_xml(path) ? "" : text_of(path);
  if (!is_xml(path) && !detail::is_tntp(text))
    return detail::parse_trip_table({std::move(text), path.string()}, roads, options, warn);
  if (options.departure_unit || !options.columns.empty())
    warn("--departure-unit and --trip-column only concern tables");
  return is_xml(path) ? detail::read_matsim_plans(path, roads, warn)
                      : detail::parse_tntp_trips(text, path.string(), roads, options, warn);
}

NamedNetwork read_network(const std::filesystem::path& path, std::optional<double> unit,
                          const Caution& warn) {
  return read_roads(path, {.time_unit = unit}, warn);
}

void read_points(const std::filesystem::path& path, NamedNetwork& roads) {
  read_nodes(path, {}, roads, [](const std::string&) {});
}

NamedDemand read_demand(const std::filesystem::path& path, const NamedNetwork& roads,
                        const Caution& warn) {
  return read_trips(path, roads, {}, warn);
}

std::optional<traffic::Time> parse_clock(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  if (colons > 2) return std::nullopt;
  double seconds = 0;
  for (int field = 0; field <= colons; ++field) {
    const std::string_view word = text.substr(0, text.find(':'));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const auto value = parse_number(word);
    if (!value || word.starts_with('-') || (field > 0 && to_double(*value) >= 60))
      return std::nullopt;
    seconds = 60 * seconds + to_double(*value);
  }
  if (colons == 1) seconds *= 60;
  if (seconds > traffic::kLastTime) return std::nullopt;
  return static_cast<traffic::Time>(std::ceil(seconds));
}

std::string clock_text(traffic::Time seconds) {
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace qapx::io
