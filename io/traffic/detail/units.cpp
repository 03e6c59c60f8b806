#include "qapx/io/traffic/detail/units.hpp"

#include <algorithm>
#include <array>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

struct RoadUnit {
  Dimension dimension;
  double size;
  std::array<std::string_view, 9> names;
};

constexpr std::array<RoadUnit, 14> kRoadUnits{{
    {Dimension::time, 1e-3, {"milliseconds", "ms"}},
    {Dimension::time, 1, {"seconds", "second", "secs", "sec", "s"}},
    {Dimension::time, 60, {"minutes", "minute", "mins", "min"}},
    {Dimension::time, 3600, {"hours", "hour", "hrs", "hr", "h"}},
    {Dimension::time, 86400, {"days"}},
    {Dimension::length, 1, {"metres", "metre", "meters", "meter", "m"}},
    {Dimension::length, kKilometre, {"km", "kilometres", "kilometre", "kilometers", "kilometer"}},
    {Dimension::length, kFoot, {"feet", "foot", "ft"}},
    {Dimension::length, kMile, {"miles", "mile", "mi"}},
    {Dimension::speed, 3600, {"m/s", "mps", "meters per second", "metres per second"}},
    {Dimension::speed,
     kKilometre,
     {"km/h", "kmh", "kph", "kmph", "km/hr", "km per hour", "kilometer/hour", "kilometers per hour",
      "kilometres per hour"}},
    {Dimension::speed, kMile, {"mph", "mi/h", "mile/hour", "miles/hour", "miles per hour"}},
    {Dimension::speed, 3600 * kFoot, {"ft/s", "fps", "feet per second"}},
    {Dimension::speed, 1852, {"knots"}},
}};

}  // namespace

std::string name_key(std::string_view name) {
  std::string key;
  for (const char c : fold_name(name)) {
    if (std::string_view("_()[]/.").find(c) == std::string_view::npos) {
      key += c;
    } else if (!key.empty() && key.back() != '_') {
      key += '_';
    }
  }
  if (key.ends_with('_')) key.pop_back();
  return key;
}

std::optional<double> find_road_unit(Dimension dimension, std::string_view name) {
  const std::string key = name_key(name);
  const auto is_it = [&](std::string_view own) { return !own.empty() && name_key(own) == key; };
  for (const RoadUnit& unit : kRoadUnits) {
    if (unit.dimension == dimension && std::ranges::any_of(unit.names, is_it)) return unit.size;
  }
  return std::nullopt;
}

std::optional<double> unit_in_name(Dimension dimension, std::string_view name) {
  constexpr std::size_t kLongestUnit = 24;
  const std::string key = name_key(name);
  for (std::size_t at = key.size() - std::min(key.size(), kLongestUnit); at < key.size(); ++at) {
    if (at > 0 && key[at - 1] != '_') continue;
    if (const auto unit = find_road_unit(dimension, key.substr(at))) return unit;
  }
  return std::nullopt;
}

std::string_view road_unit_name(Dimension dimension, double unit) {
  for (const RoadUnit& known : kRoadUnits) {
    if (known.dimension == dimension && known.size == unit) return known.names.front();
  }
  return "the given unit";
}

}  // namespace qapx::io::detail
