// Links as rows of a table: our own, or link.csv of the General Modeling Network Specification.
#include <algorithm>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/gmns.hpp"
#include "qapx/io/traffic/detail/nodes.hpp"
#include "qapx/io/traffic/detail/roles.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::string_view kLinkFlag = "--link-column";
constexpr double kUsualKmh = 40;

constexpr Role kTimeRole{"time",
                         "time free_flow_time | travel_time seconds | minutes | time* "
                         "free_flow_time* | travel_time* | vdf_fftt vdf_fftt1"};
constexpr Role kLengthRole{"length", "length | length* | distance* | distance", Dimension::length};
constexpr Role kGmnsLengthRole{"length", "length* | vdf_length* | length | distance* | distance",
                               Dimension::length};
constexpr Role kSpeedRole{"speed",
                          "speed_kmh speed_kph | freespeed free_speed | speed | free_speed* "
                          "free_flow_speed* | free_flow_speed | speed* | speed_limit*",
                          Dimension::speed};
constexpr Role kGmnsSpeedRole{
    "speed", "free_speed* | vdf_free_speed* | free_speed | speed* | speed_limit* | speed",
    Dimension::speed};

class LinkTable {
 public:
  LinkTable(const Table& table, const RoadOptions& options)
      : table_(table), options_(options), roles_(table, options.link_columns, kLinkFlag) {
    find_ends(roles_, table, kLinkFlag);
    gmns_ = is_gmns(roles_);
    take_columns();
    roles_.confirm_choices();
    time_unit_ = roles_.unit(time_, Dimension::time);
    if (time_ && name_key(roles_.header()[*time_]).starts_with("vdf_fftt")) time_unit_ = 60;
    roads_.network.unit = options.time_unit.value_or(gmns_ ? 1 : time_unit_.value_or(1));
    units_ = {roles_.unit(length_, Dimension::length), roles_.unit(speed_, Dimension::speed)};
    if (!units_.length) units_.length = options.length_unit;
    if (!units_.speed) units_.speed = options.speed_unit;
    in_metres_and_kmh_ = !gmns_ && !units_.length && units_.speed == kKilometre;
  }

  NamedNetwork read(const Caution& warn) {
    table_.for_each_record(roles_.header(), [&](const Row& row) { add_row(row); });
    if (!has_ids()) roads_.links = IdList(roads_.network.links.size());
    if (roads_.network.links.empty()) return {};
    roles_.report(warn);
    if (options_.nodes) {
      apply_nodes(read_node_file(*options_.nodes, options_.node_columns, warn), roads_);
    } else if (gmns_) {
      read_nodes_beside(table_.name(), options_.node_columns, roads_, warn);
    }
    if (std::ranges::any_of(speeds_, [](double speed) { return speed != 0; })) set_times(warn);
    const auto tell = [&](std::size_t links, const std::string& what) {
      if (links > 0) warn(fmt::format("{}: {} links {}", table_.name(), links, what));
    };
    tell(not_for_cars_, "are not for cars, and are left out");
    tell(unmeasured_.size(), "have no length, and get the distance between their nodes");
    tell(2 * instant_ > speeds_.size() ? instant_ : 0,
         "take less than a second by length / speed; give --length-unit and --speed-unit");
    tell(options_.costs ? without_capacity_ : 0,
         fmt::format("have no capacity, and get {} vehicles a lane", traffic::kLaneCapacity));
    tell(endless_, "take an infinite time, and are closed");
    tell(std::ranges::count(speeds_, kNoSpeed),
         fmt::format("have no speed, and get {} km/h; see --default-speed", kUsualKmh));
    return std::move(roads_);
  }

 private:
  static constexpr double kNoSpeed = -1;

  void take_columns() {
    from_ = roles_.take(kFromRole);
    to_ = roles_.take(kToRole);
    id_ = roles_.take({"id", "id | link_id | link"});
    time_ = roles_.take(kTimeRole);
    minutes_ = roles_.take({"time", "minutes"});
    length_ = roles_.take(gmns_ ? kGmnsLengthRole : kLengthRole);
    speed_ = roles_.take(gmns_ ? kGmnsSpeedRole : kSpeedRole);
    if (!gmns_ && roles_.unit(speed_, Dimension::speed))
      bare_speed_ = roles_.take({"speed", "speed | freespeed | free_speed"});
    if (!time_ && !speed_) time_ = roles_.take({"time", "cost"});
    capacity_ = roles_.take({"capacity", gmns_ ? "link_capacity" : "capacity | link_capacity"});
    lane_capacity_ = roles_.take(
        {"lane_capacity", "lane_capacity capacity_per_lane lane_capacity_in_vhc_per_hour"});
    if (gmns_ && !lane_capacity_) lane_capacity_ = roles_.take({"lane_capacity", "capacity"});
    lanes_ = roles_.take({"lanes", "lanes | number_of_lanes num_lanes"});
    storage_ = roles_.take({"storage", "storage"});
    two_way_ = roles_.take({"two_way", "two_way"});
    directed_ = roles_.take({"directed", "directed"});
    uses_ = roles_.take({"uses", "allowed_uses | allowed_use | allowed_us"});
    if (!options_.costs) return;
    b_ = roles_.take({"b", "alpha bpr_alpha bpr_b vdf_alpha vdf_alpha1 | b"});
    power_ = roles_.take({"power", "power bpr_power beta bpr_beta vdf_beta vdf_beta1"});
    toll_ = roles_.take({"toll", "toll | vdf_toll vdf_toll1"});
  }

  [[nodiscard]] bool has_ids() const { return id_ || two_way_ || directed_ || uses_; }

  /// GMNS has more ways to leave a cell empty.
  bool is_given(const Row& row, std::optional<int> column) {
    const std::string_view cell = roles_.cell(row, column);
    return !cell.empty() && !(gmns_ && (cell == "NaN" || cell == "NULL"));
  }

  std::optional<double> amount(const Row& row, std::optional<int> column) {
    return is_given(row, column) ? roles_.amount(row, column) : std::nullopt;
  }

  double capacity_of(const Row& row) {
    if (const auto capacity = amount(row, capacity_)) return *capacity;
    if (!is_given(row, lane_capacity_)) ++without_capacity_;
    return amount(row, lane_capacity_).value_or(traffic::kLaneCapacity) *
           amount(row, lanes_).value_or(1);
  }

  /// Sets the road's time and returns 0, or returns a speed whose unit has yet to be settled.
  double time_or_speed(const Row& row, traffic::Road& road) {
    const double unit = roads_.network.unit;
    if (is_infinity(roles_.cell(row, time_))) {
      ++endless_;
      return road.capacity = 0;
    }
    std::optional<double> time = amount(row, time_);
    if (time && time_unit_) *time *= *time_unit_ / unit;
    if (const auto minutes = time ? std::nullopt : amount(row, minutes_))
      time = *minutes * (60 / unit);
    if (time) {
      road.time = *time;
      return 0;
    }
    std::optional<double> speed = amount(row, speed_);
    const std::optional<double> bare = speed ? std::nullopt : amount(row, bare_speed_);
    if (!speed) speed = bare ? bare : options_.default_speed;
    const bool complete = gmns_ ? speed != 0.0 || road.capacity == 0
                                : is_given(row, length_) && speed.value_or(0) > 0;
    if (!complete) {
      roles_.spot(row).fail("a link needs a 'time', or a 'length' and a 'speed' above 0{}",
                            time_ || (length_ && speed_) ? "" : "; name others with --link-column");
    }
    if (speed.value_or(0) == 0) return speed ? 0 : kNoSpeed;
    if (!bare && !in_metres_and_kmh_ && (gmns_ || units_.length || units_.speed)) return *speed;
    if (!bare && in_metres_and_kmh_) speed = *speed / 3.6 * unit;
    road.time = roles_.spot(row).amount("length / speed", road.length / *speed);
    if (!in_metres_and_kmh_ && !options_.time_unit && road.time < 1) ++instant_;
    return 0;
  }

  bool is_two_way(const Row& row) {
    if (is_given(row, two_way_)) return table_.boolean(row, *two_way_);
    return is_given(row, directed_) && !table_.boolean(row, *directed_);
  }

  traffic::Node add_end(const Row& row, std::optional<int> column) {
    const std::string_view id = unguarded(roles_.cell(row, column));
    return roles_.spot(row).add_node(roads_, gmns_ ? without_zero_fraction(id) : id);
  }

  void add_row(const Row& row) {
    if (excludes_cars(roles_.cell(row, uses_))) {
      ++not_for_cars_;
      return;
    }
    const Spot spot = roles_.spot(row);
    traffic::Road road{add_end(row, from_),
                       add_end(row, to_),
                       0,
                       capacity_of(row),
                       amount(row, length_).value_or(0),
                       amount(row, storage_).value_or(0)};
    if (options_.costs) {
      road.b = amount(row, b_).value_or(kUnsaid);
      road.power = amount(row, power_).value_or(kUnsaid);
      road.toll = amount(row, toll_).value_or(0);
    }
    const double speed = time_or_speed(row, road);
    const auto add = [&](std::string_view suffix) {
      if (speed != 0 && !is_given(row, length_)) unmeasured_.emplace_back(speeds_.size(), row.line);
      spot.add_link(roads_.network, road);
      speeds_.push_back(speed);
      if (!has_ids()) return;
      std::string id = id_ ? std::string(unguarded(roles_.cell(row, id_)))
                           : std::to_string(row.index - roles_.header().index);
      if (id.empty()) spot.fail("a link's id is empty");
      id += suffix;
      if (!roads_.links.add(id).second) spot.fail("the link {} comes twice", excerpt(id));
    };
    add("");
    if (!is_two_way(row)) return;
    std::swap(road.tail, road.head);
    add("r");
  }

  void set_times(const Caution& warn) {
    traffic::Network& network = roads_.network;
    if (gmns_) read_config_beside(table_.name(), units_);
    settle_units(units_, network, roles_.has({"", "osm_way_id"}), table_.name(), warn);
    for (const auto& [link, line] : unmeasured_) {
      if (!network.geographic || network.points.empty())
        Spot{table_.name(), line}.fail(
            "a link needs a 'length', or nodes with longitude and latitude");
      network.links[link].length = straight_metres(network, network.links[link]) / *units_.length;
    }
    for (traffic::Link link = 0; link < speeds_.size(); ++link) {
      if (speeds_[link] == 0) continue;
      const bool given = speeds_[link] != kNoSpeed;
      const double hours_of_one = *units_.length / (given ? *units_.speed : kKilometre);
      traffic::Road& road = network.links[link];
      road.time = Spot{table_.name(), roles_.header().line}.amount(
          "a link's length / speed",
          road.length * hours_of_one * (3600 / network.unit) / (given ? speeds_[link] : kUsualKmh));
    }
  }

  const Table& table_;
  const RoadOptions& options_;
  Roles roles_;
  bool gmns_ = false;
  std::optional<int> from_, to_, id_, time_, length_, speed_, capacity_, lane_capacity_, lanes_,
      storage_, two_way_, directed_, uses_, b_, power_, toll_;
  std::optional<int> minutes_, bare_speed_;  ///< For the rows without a `time_` or a `speed_`.
  std::optional<double> time_unit_;          ///< If the column's name gives it.
  LinkUnits units_;
  bool in_metres_and_kmh_ = false;
  NamedNetwork roads_;
  std::vector<double> speeds_;  ///< Each link's speed, or 0 if its time is given.
  /// The links without a length, each with its line.
  std::vector<std::pair<traffic::Link, std::size_t>> unmeasured_;
  std::size_t instant_ = 0;
  std::size_t not_for_cars_ = 0;
  std::size_t endless_ = 0;
  std::size_t without_capacity_ = 0;
};

}  // namespace

NamedNetwork parse_link_table(const Table& table, const RoadOptions& options, const Caution& warn) {
  return LinkTable(table, options).read(warn);
}

}  // namespace qapx::io::detail
