#include "qapx/core/traffic/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::traffic {

Incidence::Incidence(const Network& network, Node Road::*end)
    : first(network.nodes + 1), links(network.links.size()) {
  for (const Road& road : network.links) ++first[road.*end];
  std::partial_sum(first.begin(), first.end(), first.begin());
  for (Link link = links.size(); link-- > 0;) links[--first[network.links[link].*end]] = link;
}

double storage_of(const Road& road, double unit, double lane_metres) {
  // The storage must hold the vehicles in transit at capacity. A vehicle's room is freed one step
  // after it leaves.
  const double under_way = road.capacity / 3600 * (std::ceil(road.time * unit) + 2);
  return std::max(std::floor(lane_metres / kVehicleLength), std::ceil(under_way));
}

std::uint64_t fingerprint(const Network& network) {
  std::uint64_t hash = subkey(subkey(network.nodes, network.zones), bits_of(network.unit));
  for (const Road& road : network.links) {
    hash = subkey(hash, std::uint64_t{road.tail} << 32 | road.head);
    for (const double value : {road.time, road.capacity, road.storage}) {
      hash = subkey(hash, bits_of(value));
    }
  }
  return hash;
}

}  // namespace qapx::traffic
