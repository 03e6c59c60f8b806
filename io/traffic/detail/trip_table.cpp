// Trips as rows of a table, between nodes or, as in GMNS's demand.csv, between zones.
#include <set>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/departures.hpp"
#include "qapx/io/traffic/detail/nodes.hpp"
#include "qapx/io/traffic/detail/roles.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::string_view kTripFlag = "--trip-column";
constexpr Role kCountRole{"trips", "trips count demand volume flow | total vehicles"};
constexpr Role kDepartureRole{"departure",
                              "departure departure_time depart | time | departure* "
                              "departure_time* depart* | dep_time start_time"};

class TripTable {
 public:
  TripTable(const Table& table, const NamedNetwork& roads, const TripOptions& options)
      : table_(table), roads_(roads), roles_(table, options.columns, kTripFlag) {
    find_ends(roles_, table, kTripFlag);
    from_ = take_end(kFromRole);
    to_ = take_end(kToRole);
    id_ = roles_.take({"id", "id | agent | person | agent_id | person_id | trip_id"});
    for (const std::string& name : options.columns_of_classes) roles_.pass_over(name);
    count_ = roles_.take(kCountRole);
    departure_ = roles_.take(kDepartureRole);
    planner_ = roles_.take({"planner", "planner"});
    roles_.confirm_choices();
    const auto named_unit = roles_.unit(departure_, Dimension::time);
    departures_ = Departures(named_unit && !options.departure_unit ? DepartureUnit{*named_unit}
                                                                   : options.departure_unit);
  }

  NamedDemand read(const Caution& warn) {
    table_.for_each_record(roles_.header(), [&](const Row& row) { add_row(row); });
    // Published demand has a few zones that its network lacks. Many mean that the files differ.
    if (10 * strays_ > named_.demand.flows.size()) throw InputError("{}", first_stray_);
    if (named_.demand.flows.empty()) return {};
    if (strays_ > 0) warn(fmt::format("{}; {} such rows are left out", first_stray_, strays_));
    const auto tell = [&](bool holds, const std::string& what) {
      if (holds) warn(fmt::format("{}: {}", table_.name(), what));
    };
    const bool has_others = roles_.report(warn);
    tell(has_others && !count_, "each row is one trip, unless --trip-column trips=NAME is given");
    departures_.report(table_.name(), warn);
    tell((from_.of_zones || to_.of_zones) && roads_.zones.empty(),
         "zones are taken for the nodes with their ids; if that is wrong, give --nodes with a "
         "column 'zone_id'");
    tell(!wide_zones_.empty(),
         fmt::format("{} zones have several nodes and no centroid; their trips use the node "
                     "nearest the middle",
                     wide_zones_.size()));
    tell(uncounted_ > 0,
         fmt::format("{} rows have no number of trips, and are left out", uncounted_));
    return std::move(named_);
  }

 private:
  struct End {
    std::optional<int> column;
    bool of_zones = false;
  };

  End take_end(const Role& role) {
    const auto column = roles_.take(role);
    if (!column) roles_.spot(roles_.header()).fail("no column is left for {}", role.name);
    const std::string name = name_key(roles_.header()[*column]);
    return {column, name.find("zone") != std::string::npos || name.ends_with("taz")};
  }

  /// kNone for a zone that has no node with a link.
  traffic::Node node_at(const Row& row, const End& end) {
    const Spot spot = roles_.spot(row);
    const std::string_view id = unguarded(roles_.cell(row, end.column));
    if (!end.of_zones || roads_.zones.empty()) {
      if (const auto node = find_node(roads_, id)) return *node;
      spot.fail("the network has no node {}{}", excerpt(id),
                end.of_zones ? "; for zones, give --nodes with a column 'zone_id'" : "");
    }
    const auto zone = roads_.zones.find(without_zero_fraction(id));
    if (zone == roads_.zones.end() || zone->second.node == traffic::kNone) {
      if (first_stray_.empty()) {
        first_stray_ = fmt::format("{}:{}: no node of the network has the zone {}", spot.file,
                                   spot.line, excerpt(id));
      }
      return traffic::kNone;
    }
    if (zone->second.one_of_many) wide_zones_.insert(zone->second.node);
    return zone->second.node;
  }

  void add_row(const Row& row) {
    const Spot spot = roles_.spot(row);
    // A matrix of zones often has nothing on its diagonal.
    if (count_ && roles_.cell(row, count_).empty() && from_.of_zones) {
      ++uncounted_;
      return;
    }
    traffic::Flow flow{node_at(row, from_), node_at(row, to_)};
    if (flow.from == traffic::kNone || flow.to == traffic::kNone) {
      ++strays_;
      return;
    }
    if (count_)
      flow.count = spot.amount("the number of trips", to_double(table_.number(row, *count_)));
    if (!roles_.cell(row, departure_).empty())
      flow.departure = departures_.read(table_, row, *departure_);
    if (const std::string_view name = roles_.cell(row, planner_); !name.empty()) {
      const auto kind = traffic::find_planner(fold_name(name));
      if (!kind) spot.fail("there is no planner {}; see qapx traffic --help", excerpt(name));
      flow.planner = *kind;
    }
    spot.add_flow(named_.demand, flow);
    if (id_) named_.agents.emplace_back(unguarded(roles_.cell(row, id_)));
  }

  const Table& table_;
  const NamedNetwork& roads_;
  Roles roles_;
  End from_, to_;
  std::optional<int> id_, count_, departure_, planner_;
  Departures departures_{std::nullopt};
  NamedDemand named_;
  std::set<traffic::Node> wide_zones_;
  std::size_t uncounted_ = 0;
  std::size_t strays_ = 0;  ///< Rows with a zone that has no node.
  std::string first_stray_;
};

}  // namespace

NamedDemand parse_trip_table(const Table& table, const NamedNetwork& roads,
                             const TripOptions& options, const Caution& warn) {
  return TripTable(table, roads, options).read(warn);
}

}  // namespace qapx::io::detail
