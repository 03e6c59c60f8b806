// Units of time, length and speed, as flags, GMNS's config.csv and the names of columns spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace qapx::io::detail {

/// Their units are given in seconds, in metres, and in metres an hour.
enum class Dimension { time, length, speed };

inline constexpr double kFoot = 0.3048;
inline constexpr double kKilometre = 1000;  ///< Or a kilometre an hour.
inline constexpr double kMile = 1609.344;   ///< Or a mile an hour.

/// `fold_name`, with brackets and other marks as word breaks: "Speed (km/h)" gives "speed_km_h".
std::string name_key(std::string_view name);

std::optional<double> find_road_unit(Dimension dimension, std::string_view name);

/// The unit that ends a column's name, as in "length_in_mile".
std::optional<double> unit_in_name(Dimension dimension, std::string_view name);

/// A name that `find_road_unit` knows.
std::string_view road_unit_name(Dimension dimension, double unit);

}  // namespace qapx::io::detail
