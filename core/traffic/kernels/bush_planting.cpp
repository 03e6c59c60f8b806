// The first bushes, and their load.
#include "qapx/core/traffic/detail/bush.hpp"

namespace qapx::traffic::detail {
namespace {

/// Builds and loads a bush. Until it is loaded, its flows are weights, in whose ratio a node's flow
/// is split among its incoming arcs.
struct PlantBush {
  struct Tools {
    /// The search aims at a node beyond the last, which it never finds.
    QAPX_INLINE Tools(const Context& search, Workspace& workspace)
        : frontier(search, workspace),
          costs(search.roads.nodes + 1, workspace),
          through(workspace.take<Quanta>(search.roads.nodes)) {}

    Frontier frontier;
    Labels costs;
    Quanta* through;
  };

  PerBush<const Sink> sinks;
  PerBush<const LinkShare> start;

  template <class Bush>
  QAPX_INLINE void operator()(Bush& bush, Tools& tools, std::uint32_t index) const {
    const Aim everywhere{bush.outline.origin, bush.roads.nodes, false};
    tools.costs.renew(bush.team);
    tools.frontier.start(bush.team, tools.costs, everywhere);
    tools.frontier.settle(bush.team, tools.costs, everywhere);
    take_start(bush, index);
    const std::uint32_t reachable = complete(bush, tools.costs);
    bush.sort();
    if (bush.outline.reached < reachable) bush.outline.reached = bush.outline.levels = 0;
    load(bush, tools.through, index);
  }

  /// Copies in the arcs of `start`. It sets `marks` to 1 for the nodes that they reach, else to 0.
  template <class Bush>
  QAPX_INLINE void take_start(Bush& bush, std::uint32_t index) const {
    bush.team.each(static_cast<int>(bush.roads.links),
                   [&](int arc) { bush.flows[arc] = kOutside; });
    bush.each_node([&](Node node) { bush.depths[node] = 1, bush.marks[node] = 0; });
    const LinkShare* const shares = start.items + start.firsts[index];
    bush.team.each(static_cast<int>(start.firsts[index + 1] - start.firsts[index]), [&](int i) {
      const Arc arc = shares[i].link;
      if (!bush.leads_on(bush.tail(arc)) || bush.head(arc) == bush.outline.origin) return;
      bush.flows[arc] = greatest<Quanta>(static_cast<Quanta>(shares[i].share * 0x1p40), 1);
    });
    bush.sort();
    bush.team.each(static_cast<int>(bush.outline.reached),
                   [&](int place) { bush.marks[bush.order[place]] = 1; });
    bush.team.barrier();
  }

  /// Gives each other node the last arc of a shortest route. No arc leads back from those nodes, so
  /// they add no cycle. Returns the number of nodes that the origin can reach.
  template <class Bush>
  QAPX_INLINE static std::uint32_t complete(Bush& bush, const Labels& costs) {
    std::uint32_t reachable = 0;
    bush.each_node([&](Node node) {
      const Cost cost = costs.cost(node);
      std::uint32_t arcs = 0;
      for (Arc arc = bush.first_arc(node); arc < bush.first_arc(node + 1); ++arc) {
        const Node tail = bush.tail(arc);
        if (bush.marks[tail] == 0) bush.flows[arc] = kOutside;
        if (bush.marks[node] == 0 && arcs == 0 && cost < kFar && bush.leads_on(tail) &&
            costs.cost(tail) + bush.roads.costs[arc] == cost) {
          bush.flows[arc] = 1;
        }
        if (bush.flows[arc] != kOutside) ++arcs;
      }
      bush.depths[node] = arcs;
      if (cost < kFar) ++reachable;
    });
    return bush.team.sum(reachable);
  }

  template <class Bush>
  QAPX_INLINE void load(Bush& bush, Quanta* through, std::uint32_t index) const {
    bush.each_node([&](Node node) { through[node] = 0; });
    const Sink* const own = sinks.items + sinks.firsts[index];
    bush.team.each(static_cast<int>(sinks.firsts[index + 1] - sinks.firsts[index]),
                   [&](int i) { TeamAtomics::add(through + own[i].node, own[i].demand); });
    bush.team.barrier();
    bush.upstream([&](Node node, std::uint32_t) {
      Quanta weights = 0;
      for (Arc arc = bush.first_arc(node); arc < bush.first_arc(node + 1); ++arc) {
        weights += greatest<Quanta>(bush.flows[arc], 0);
      }
      Quanta rest = through[node];
      for (Arc arc = bush.first_arc(node); weights > 0; ++arc) {
        const Quanta weight = bush.flows[arc];
        if (weight == kOutside) continue;
        const double share = static_cast<double>(weight) / static_cast<double>(weights);
        const Quanta flow = bush.flows[arc] = static_cast<Quanta>(share * rest);
        rest -= flow;
        weights -= weight;
        if (flow == 0) continue;
        TeamAtomics::add(through + bush.tail(arc), flow);
        atomic::add(bush.forest.volumes + arc, flow * bush.forest.weight << kClaimBits);
      }
    });
  }
};

}  // namespace

std::size_t bush_workspace(const Context& search) {
  Workspace counter(nullptr, nullptr, kBushTeam.scratch);
  const BushWork work(search.roads, counter);
  const PlantBush::Tools tools(search, counter);
  return round_up<std::size_t>(counter.memory_used(), 256);
}

void plant_bushes(const Device& device, const ForestView& forest, BushRange range,
                  PerBush<const Sink> sinks, PerBush<const LinkShare> start) {
  for_each_bush(device, "qapx::traffic::plant_bushes", forest, range, PlantBush{sinks, start});
}

}  // namespace qapx::traffic::detail
