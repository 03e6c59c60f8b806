#include "qapx/io/traffic/detail/link_units.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <fmt/core.h>

#include "qapx/io/traffic/detail/units.hpp"

namespace qapx::io::detail {
namespace {

/// The median of what `measure` gives for the links, as far as that is finite and above 0; or 0.
template <class Measure>
double median_over_links(const traffic::Network& network, Measure measure) {
  std::vector<double> values;
  for (const traffic::Road& road : network.links) {
    if (const double value = measure(road); value > 0 && std::isfinite(value))
      values.push_back(value);
  }
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The unit in which most links are about as long as the way between their ends on the globe.
std::optional<double> unit_by_coordinates(const traffic::Network& network) {
  if (!network.geographic || network.points.empty()) return std::nullopt;
  const double metres = median_over_links(network, [&](const traffic::Road& road) {
    return straight_metres(network, road) / road.length;
  });
  for (const double unit : {1.0, kFoot, kKilometre, kMile}) {
    if (metres > 0.7 * unit && metres < 1.1 * unit) return unit;
  }
  return std::nullopt;
}

bool is_imperial(double unit) { return unit == kMile || unit == kFoot || unit == 3600 * kFoot; }

/// osm2gmns writes metres, and the tools that take its files turn them into miles.
double usual_length_unit(std::optional<double> speed, double usual_length, bool from_osm) {
  if (speed == 3600 * kFoot) return kFoot;
  if (speed && is_imperial(*speed)) return kMile;
  if (speed == 3600.0 || (from_osm && usual_length >= 5)) return 1;
  if (speed) return usual_length >= 50 ? 1 : kKilometre;
  return kMile;
}

}  // namespace

double straight_metres(const traffic::Network& network, const traffic::Road& road) {
  constexpr double kMetresOfDegree = 111'200;
  const traffic::Point a = network.points[road.tail];
  const traffic::Point b = network.points[road.head];
  const double east = std::remainder(a.x - b.x, 360) * std::cos(a.y * std::numbers::pi / 180);
  return kMetresOfDegree * std::hypot(east, a.y - b.y);
}

void settle_units(LinkUnits& units, const traffic::Network& network, bool from_osm,
                  std::string_view file, const Caution& warn) {
  constexpr double kLongestUsualLink = 100 * kKilometre;
  const std::optional<double> shown = unit_by_coordinates(network);
  const double usual =
      median_over_links(network, [](const traffic::Road& road) { return road.length; });
  std::string assumed;
  if (!units.length) {
    units.length = shown.value_or(usual_length_unit(units.speed, usual, from_osm));
    assumed =
        fmt::format("lengths are taken for {}{}", road_unit_name(Dimension::length, *units.length),
                    shown ? ", which fits the nodes' coordinates" : "");
  }
  if (!units.speed) {
    units.speed = is_imperial(*units.length) ? kMile : kKilometre;
    assumed += assumed.empty() ? "speeds are taken for " : ", and speeds for ";
    assumed += road_unit_name(Dimension::speed, *units.speed);
  }
  if (!assumed.empty()) {
    warn(fmt::format("{}: {}; if that is wrong, give --length-unit and --speed-unit", file,
                     assumed));
  }
  const std::string_view taken = road_unit_name(Dimension::length, *units.length);
  if (shown && shown != units.length) {
    warn(fmt::format(
        "{0}: lengths are stated in {1}, but the nodes' coordinates fit {2}; if so, give "
        "--length-unit {2}",
        file, taken, road_unit_name(Dimension::length, *shown)));
  } else if (!shown && usual * *units.length > kLongestUsualLink) {
    warn(fmt::format("{}: half of the links are {:g} {} or longer; is the --length-unit another?",
                     file, usual, taken));
  }
}

}  // namespace qapx::io::detail
