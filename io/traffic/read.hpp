// Road networks and demand from files. docs/traffic-input.md gives the formats.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/traffic/demand.hpp"
#include "qapx/io/traffic/id_list.hpp"

namespace qapx::io {

/// Where the trips of a zone start and end.
struct ZoneNode {
  traffic::Node node = traffic::kNone;  ///< kNone if no link meets the zone.
  bool one_of_many = false;             ///< The zone has several nodes, and no centroid.
};

/// What a unit of toll and of length cost, where a TNTP file says so.
struct CostFactors {
  std::optional<double> toll = {};
  std::optional<double> distance = {};
};

struct NamedNetwork {
  traffic::Network network;
  IdList nodes;
  IdList links;
  std::map<std::string, ZoneNode, std::less<>> zones = {};  ///< By id, if the nodes name any.
  CostFactors factors = {};
};

struct NamedDemand {
  traffic::Demand demand;
  std::vector<std::string> agents;  ///< An id for each flow, or none at all.
  CostFactors factors = {};
};

using Caution = std::function<void(const std::string&)>;

/// Maps a role such as "time" to the name of its column, or to "" if no column shall have it.
using ColumnChoices = std::map<std::string, std::string, std::less<>>;

/// Road::b and Road::power.
struct BprLaw {
  double b;
  double power;
};

/// What the files of a network may leave unsaid.
struct RoadOptions {
  std::optional<double> time_unit = {};      ///< In seconds.
  std::optional<double> length_unit = {};    ///< In metres.
  std::optional<double> speed_unit = {};     ///< In metres an hour.
  std::optional<double> default_speed = {};  ///< In that unit, for the links that have none.
  ColumnChoices link_columns = {};
  std::optional<std::filesystem::path> nodes = {};
  ColumnChoices node_columns = {};
  bool costs = false;  ///< Whether to read the links' laws and tolls, and the file's factors.
  std::optional<BprLaw> law = {};  ///< For the links that have none.
};

/// The unit of departure times that are plain numbers.
struct DepartureUnit {
  double seconds = 1;
  /// Whether the two digits after the hours are minutes, as in 17.05 or 1705. `seconds` is then
  /// 3,600 for the first form and 36 for the second.
  bool clock_digits = false;
};

struct TripOptions {
  std::optional<DepartureUnit> departure_unit = {};
  ColumnChoices columns = {};
  bool costs = false;  ///< Whether to read the file's factors.
  /// Columns with other classes' trips, which are left out without a warning.
  std::vector<std::string> columns_of_classes = {};
};

/// With nodes and links numbered from 1.
NamedNetwork numbered(traffic::Network network);

/// The links, with the points and zones of their nodes. GMNS's node.csv and config.csv are found
/// beside its link.csv.
NamedNetwork read_roads(const std::filesystem::path& path, const RoadOptions& options,
                        const Caution& warn);

/// Sets the network's points and zones.
void read_nodes(const std::filesystem::path& path, const ColumnChoices& columns,
                NamedNetwork& roads, const Caution& warn);

NamedDemand read_trips(const std::filesystem::path& path, const NamedNetwork& roads,
                       const TripOptions& options, const Caution& warn);

// The same three, with the usual options.

/// `unit` is the seconds in the unit of the times in a TNTP or CSV file, if it is not the usual
/// one.
NamedNetwork read_network(const std::filesystem::path& path, std::optional<double> unit,
                          const Caution& warn);

void read_points(const std::filesystem::path& path, NamedNetwork& roads);

NamedDemand read_demand(const std::filesystem::path& path, const NamedNetwork& roads,
                        const Caution& warn);

/// Seconds, as a number or as H:MM or H:MM:SS, from 0 to kLastTime. Fractions are rounded up.
std::optional<traffic::Time> parse_clock(std::string_view text);

/// As H:MM:SS.
std::string clock_text(traffic::Time seconds);

}  // namespace qapx::io
