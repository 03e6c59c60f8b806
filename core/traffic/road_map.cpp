#include "qapx/core/traffic/road_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/traffic/topology.hpp"

namespace qapx::traffic {
namespace {

/// The median cost of the links whose cost is above the minimum of 1.
Cost usual_of(std::vector<std::uint32_t> costs) {
  std::erase(costs, 1);
  if (costs.empty()) return 1;
  const auto middle = costs.begin() + std::ssize(costs) / 2;
  std::ranges::nth_element(costs, middle);
  return *middle;
}

}  // namespace

RoadMap::RoadMap(const Device& device, const Network& network, double longest_seconds, bool bounds,
                 const std::function<bool()>& stop)
    : network_(network),
      in_(network, &Road::head),
      dearest_(static_cast<double>(dearest(network))),
      tails_(device, "qapx::traffic::tails", column_of(network, &Road::tail)),
      heads_(device, "qapx::traffic::heads", column_of(network, &Road::head)),
      costs_(device, "qapx::traffic::costs", network.links.size()),
      first_out_(device),
      out_(device),
      first_in_(device, "qapx::traffic::first_in", in_.first),
      approaches_(device, "qapx::traffic::approaches", network.links.size()),
      marks_(device) {
  const Incidence out(network, &Road::tail);
  first_out_ = Buffer(device, "qapx::traffic::first_out", out.first);
  out_ = Buffer(device, "qapx::traffic::out", out.links);

  for (const Road& road : network.links) {
    longest_seconds = std::max(longest_seconds, road.time * network.unit);
  }
  roads_ = {.nodes = network.nodes,
            .links = static_cast<Link>(network.links.size()),
            .zones = network.zones,
            .mark_shift = 0,
            .unit = std::max(longest_seconds, 1e-100) / dearest_,
            .usual_cost = 1,
            .tails = tails_.data(),
            .heads = heads_.data(),
            .costs = costs_.data(),
            .first_out = first_out_.data(),
            .out = out_.data(),
            .first_in = first_in_.data(),
            .approaches = approaches_.data(),
            .marks = nullptr};
  for (const Road& road : network.links) free_costs_.push_back(cost_of(road.time * network.unit));
  roads_.usual_cost = usual_of(free_costs_);
  upload(free_costs_);
  if (bounds) place_landmarks(device, stop);
}

void RoadMap::set_seconds(std::span<const double> seconds) {
  std::vector<std::uint32_t> costs = free_costs_;
  for (Link link = 0; link < costs.size(); ++link) {
    costs[link] = std::max(costs[link], cost_of(seconds[link]));
  }
  upload(costs);
}

std::uint32_t RoadMap::cost_of(double seconds) const {
  if (std::isinf(seconds)) return kClosed;
  return static_cast<std::uint32_t>(std::clamp(seconds / roads_.unit + 0.5, 1.0, dearest_));
}

void RoadMap::upload(const std::vector<std::uint32_t>& costs) const {
  std::vector<Approach> approaches;
  approaches.reserve(costs.size());
  for (const Link link : in_.links) approaches.push_back({network_.links[link].tail, costs[link]});
  costs_.write(costs);
  approaches_.write(approaches);
}

void RoadMap::place_landmarks(const Device& device, const std::function<bool()>& stop) {
  const Cost total = std::accumulate(free_costs_.begin(), free_costs_.end(), Cost{0});
  while (total >> roads_.mark_shift >= 1 << 29) ++roads_.mark_shift;
  // Rounding each link down keeps the bounds below the true costs.
  std::vector<std::int32_t> coarse;
  coarse.reserve(free_costs_.size());
  for (const Cost cost : free_costs_) {
    coarse.push_back(static_cast<std::int32_t>(cost >> roads_.mark_shift));
  }
  marks_ = Buffer(device, "qapx::traffic::marks", survey(network_, coarse, stop));
  roads_.marks = marks_.data();
}

}  // namespace qapx::traffic
