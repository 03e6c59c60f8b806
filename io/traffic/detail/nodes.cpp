#include "qapx/io/traffic/detail/nodes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "qapx/core/traffic/topology.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/formats.hpp"

namespace qapx::io::detail {
namespace {

using Members = std::vector<const NodeFile::Entry*>;

/// The member that stands for a zone: one with links, if possible a centroid, and else one in the
/// largest component; of these the nearest to the zone's middle.
const NodeFile::Entry& representative(const Members& members, const NamedNetwork& roads,
                                      const std::vector<traffic::Node>& component) {
  traffic::Point middle;
  for (const NodeFile::Entry* member : members) {
    middle.x += member->point.x / static_cast<double>(members.size());
    middle.y += member->point.y / static_cast<double>(members.size());
  }
  return *std::ranges::min(members, {}, [&](const NodeFile::Entry* member) {
    const auto node = find_node(roads, member->id);
    return std::tuple(!node, !member->centroid,
                      !node || !std::ranges::binary_search(component, *node),
                      std::hypot(member->point.x - middle.x, member->point.y - middle.y));
  });
}

}  // namespace

std::optional<traffic::Node> find_node(const NamedNetwork& roads, std::string_view id) {
  const auto node = roads.nodes.find(id);
  return node ? node : roads.nodes.find(without_zero_fraction(id));
}

std::optional<traffic::Node> place_nodes(const NodeFile& file, NamedNetwork& roads) {
  traffic::Network& network = roads.network;
  std::vector<bool> placed(network.nodes);
  std::vector<traffic::Point> points(network.nodes);
  bool geographic = true;
  traffic::Point latest;
  for (const NodeFile::Entry& entry : file.entries) {
    const auto node = find_node(roads, entry.id);
    if (!node) continue;  // No link has it.
    placed[*node] = true;
    latest = points[*node] = entry.point;
    geographic = geographic && std::abs(latest.x) <= 180 && std::abs(latest.y) <= 85;
  }
  for (const traffic::Road& road : network.links) {
    for (const traffic::Node end : {road.tail, road.head}) {
      if (!placed[end]) return end;
    }
  }
  for (traffic::Node node = 0; node < network.nodes; ++node) {
    if (!placed[node]) points[node] = latest;
  }
  network.points = std::move(points);
  network.geographic = geographic;
  return std::nullopt;
}

void place_zones(const NodeFile& file, NamedNetwork& roads) {
  std::map<std::string_view, Members> zones;
  for (const NodeFile::Entry& entry : file.entries) {
    if (!entry.zone.empty()) zones[entry.zone].push_back(&entry);
  }
  std::vector<traffic::Node> component;
  for (const auto& [zone, members] : zones) {
    if (members.size() > 1 && component.empty()) component = largest_component(roads.network);
    const NodeFile::Entry& chosen = representative(members, roads, component);
    roads.zones[std::string(zone)] = {find_node(roads, chosen.id).value_or(traffic::kNone),
                                      members.size() > 1 && !chosen.centroid};
  }
}

void apply_nodes(const NodeFile& file, NamedNetwork& roads) {
  place_zones(file, roads);
  if (!file.has_points) return;
  if (const auto missing = place_nodes(file, roads))
    throw InputError("{}: the node {} is missing", file.name, excerpt(roads.nodes[*missing]));
}

}  // namespace qapx::io::detail
