#include "qapx/core/traffic/detail/origins.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/portable/random.hpp"

namespace qapx::traffic::detail {

Origins::Origins(const StaticScenario& scenario, bool all_zones) {
  const Network& network = scenario.network;
  std::vector<bool> is_zone(network.nodes);
  for (const UserClass& users : scenario.classes) {
    for (const Flow& flow : users.demand.flows)
      is_zone[flow.from] = is_zone[end_of(network, flow)] = true;
  }
  for (Node node = 0; node < network.nodes; ++node) {
    if (is_zone[node]) zones_.push_back(node);
  }

  for (std::uint32_t kind = 0; kind < scenario.classes.size(); ++kind) {
    const std::vector<std::uint32_t>& order =
        flows_.emplace_back(flows_by(&Flow::from, network.nodes, scenario.classes[kind].demand));
    const std::vector<Flow>& flows = scenario.classes[kind].demand.flows;
    auto next = order.begin();
    for (const Node zone : zones_) {
      const auto first = next;
      while (next != order.end() && flows[*next].from == zone) ++next;
      if (all_zones || next != first) all_.push_back({kind, zone, {first, next}});
    }
  }
}

std::vector<Origin> Origins::share(int part, int parts) const {
  std::vector<Origin> own;
  for (std::size_t k = part; k < all_.size(); k += parts) own.push_back(all_[k]);
  // Neighbouring origins have similar routes, so they are shuffled to keep them from shifting flow
  // at the same time.
  std::ranges::sort(
      own, {}, [](const Origin& origin) { return std::pair(origin.user_class, mix(origin.node)); });
  return own;
}

}  // namespace qapx::traffic::detail
