#include "qapx/io/traffic/detail/osm_tags.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include <fmt/core.h>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/units.hpp"

namespace qapx::io::detail {
namespace {

/// The defaults for a kind of road, where its tags give no value.
struct Highway {
  std::string_view kind;
  double kmh;
  double lanes;  ///< In one direction.
  double lane_capacity;
};

constexpr std::array<Highway, 15> kHighways{{{"motorway", 110, 2, 2000},
                                             {"motorway_link", 70, 1, 1500},
                                             {"trunk", 80, 2, 2000},
                                             {"trunk_link", 50, 1, 1500},
                                             {"primary", 60, 1, 1500},
                                             {"primary_link", 50, 1, 1500},
                                             {"secondary", 50, 1, 1000},
                                             {"secondary_link", 40, 1, 1000},
                                             {"tertiary", 40, 1, 800},
                                             {"tertiary_link", 40, 1, 800},
                                             {"unclassified", 40, 1, 600},
                                             {"road", 30, 1, 600},
                                             {"residential", 30, 1, 600},
                                             {"service", 15, 1, 300},
                                             {"living_street", 10, 1, 300}}};

/// Values that keep an ordinary car out. "destination" and "customers" do not, since trips end
/// there.
constexpr std::array<std::string_view, 16> kBarring{
    "no",       "private", "agricultural", "forestry", "emergency", "military",
    "delivery", "permit",  "restricted",   "official", "psv",       "bus",
    "taxi",     "hgv",     "goods",        "disabled"};

bool is_barring(std::string_view list) {
  std::vector<std::string> values;
  take_row(list, ';', values);
  return !values.empty() && std::ranges::all_of(values, [](const std::string& value) {
    return std::ranges::count(kBarring, value) > 0;
  });
}

/// The most specific tag decides. `side` is ":forward" or ":backward".
bool bars_cars(const WayTags& tag, const std::string& side) {
  for (const std::string key : {"motorcar", "motor_vehicle", "vehicle", "access"}) {
    for (const std::string_view value : {tag(key + side), tag(key)}) {
      if (!value.empty()) return is_barring(value);
    }
  }
  return tag("service") == "emergency_access";
}

/// Whether `oneway` and its kin let cars go forward, and backward.
std::array<bool, 2> open_directions(const WayTags& tag) {
  std::string_view oneway;
  for (const char* key : {"oneway:motorcar", "oneway:motor_vehicle", "oneway:vehicle", "oneway"}) {
    if (oneway.empty()) oneway = tag(key);
  }
  // A reversible road changes direction during the day, and the tags do not say when.
  if (oneway == "reversible") return {false, false};
  const std::string_view junction = tag("junction");
  const bool implied =
      tag("highway") == "motorway" || junction == "roundabout" || junction == "circular";
  const bool forward_only =
      oneway == "yes" || oneway == "true" || oneway == "1" || (oneway.empty() && implied);
  return {oneway != "-1" && oneway != "reverse", !forward_only};
}

/// Parses a tag that is just a plausible number. A speed may have a unit too, and is returned in
/// km/h.
std::optional<double> tag_number(std::string_view text, bool is_speed) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const std::string_view rest = trim({std::from_chars(text.data(), end, value).ptr, end});
  if (!(value >= 1 && value < 1000)) return std::nullopt;
  if (rest.empty()) return value;
  const auto unit = is_speed ? find_road_unit(Dimension::speed, rest) : std::nullopt;
  if (!unit) return std::nullopt;
  return *unit / kKilometre * value;
}

}  // namespace

std::optional<Carriageway> carriageway_of(const WayTags& tag, TagDoubts& doubts) {
  const auto* const highway = std::ranges::find(kHighways, tag("highway"), &Highway::kind);
  if (highway == kHighways.end() || tag("area") == "yes") return std::nullopt;
  std::string unread;
  const auto number = [&](const std::string& key) {
    const std::string_view text = tag(key);
    const auto value = tag_number(trim(text), key.starts_with("maxspeed"));
    if (!value && !text.empty() && text != "none" && text != "0")
      unread = fmt::format("{}={}", key, text);
    return value;
  };
  const std::array<std::string, 2> sides{":forward", ":backward"};
  const std::array<bool, 2> open = open_directions(tag);
  const double ways = open[0] && open[1] ? 2 : 1;
  Carriageway road{highway->lane_capacity, {}};
  for (const int side : {0, 1}) {
    if (!open[side] || bars_cars(tag, sides[side])) continue;
    double lanes = highway->lanes;
    if (const auto all = number("lanes")) {
      const double rest = *all - number("lanes:both_ways").value_or(0);
      const auto opposite = number("lanes" + sides[1 - side]);
      lanes = std::max(opposite ? rest - *opposite : rest / ways, 1.0);
    }
    road.directions[side] = {
        number("maxspeed" + sides[side]).value_or(number("maxspeed").value_or(highway->kmh)),
        number("lanes" + sides[side]).value_or(lanes)};
  }
  if (!unread.empty() && doubts.unread++ == 0) doubts.example = unread;
  if (road.directions[0].kmh > 0 || road.directions[1].kmh > 0) return road;
  ++doubts.barred;
  return std::nullopt;
}

}  // namespace qapx::io::detail
