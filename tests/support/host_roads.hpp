// A network as planners see it, in host memory.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/traffic/roads.hpp"
#include "qapx/core/traffic/topology.hpp"

namespace qapx::testing {

/// A link costs its time, which must be at least 1.
struct HostRoads {
  explicit HostRoads(const traffic::Network& network)
      : out(network, &traffic::Road::tail), in(network, &traffic::Road::head) {
    for (const traffic::Road& road : network.links) {
      tails.push_back(road.tail);
      heads.push_back(road.head);
      costs.push_back(static_cast<std::uint32_t>(road.time));
    }
    for (const traffic::Link link : in.links) approaches.push_back({tails[link], costs[link]});
    marks = survey(network, std::vector<std::int32_t>(costs.begin(), costs.end()));
    roads = {network.nodes,
             static_cast<traffic::Link>(costs.size()),
             network.zones,
             0,
             1,
             1,
             tails.data(),
             heads.data(),
             costs.data(),
             out.first.data(),
             out.links.data(),
             in.first.data(),
             approaches.data(),
             marks.data()};
  }

  traffic::Incidence out, in;
  std::vector<std::uint32_t> tails, heads, costs;
  std::vector<traffic::Approach> approaches;
  std::vector<traffic::Marks> marks;
  traffic::Roads roads{};
};

}  // namespace qapx::testing
