// The units of a table's lengths and speeds, from what the user and the files say of them.
#pragma once

#include <optional>
#include <string_view>

#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

/// The size of a table's unit of length in metres, and of its unit of speed in metres an hour.
struct LinkUnits {
  std::optional<double> length;
  std::optional<double> speed;
};

/// Metres between the ends of a link on the globe. The network's points are geographic.
double straight_metres(const traffic::Network& network, const traffic::Road& road);

/// Fills the gaps in `units`, and says how. It also warns of a stated unit of length that the
/// network belies. Lengths are the file's own. `from_osm` says that osm2gmns wrote it.
void settle_units(LinkUnits& units, const traffic::Network& network, bool from_osm,
                  std::string_view file, const Caution& warn);

}  // namespace qapx::io::detail
