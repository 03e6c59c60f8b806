// What is read from the bushes: the gap, skims and volumes.
#include "qapx/core/traffic/detail/bush.hpp"

namespace qapx::traffic::detail {
namespace {

/// Labels the nodes with their cheapest routes in the whole network, by Bellman and Ford's method.
/// The planners would round the costs, by more than a tight gap. The bush's order is nearly that of
/// those routes, so a few sweeps suffice.
///
/// A thread may read a label while another lowers it. Then there is another sweep.
template <class Bush>
QAPX_INLINE void label_cheapest_routes(const Bush& bush) {
  bush.each_node([&](Node node) {
    bush.labels[node].low = node == bush.outline.origin ? 0 : kUnreached;
    bush.marks[node] = 1;
    bush.depths[node] = kNone;
  });
  bush.downstream([&](Node node, std::uint32_t depth) { bush.depths[node] = depth; });
  // A node's mark is the last sweep that must look at it.
  for (std::uint32_t sweep = 1, missed = 1; missed > 0; ++sweep) {
    missed = 0;
    bush.downstream([&](Node node, std::uint32_t depth) {
      if (bush.marks[node] < sweep) return;
      double low = bush.labels[node].low;
      Arc low_arc = kNone;
      for (Arc arc = bush.first_arc(node), end = bush.first_arc(node + 1); arc < end; ++arc) {
        const Node tail = bush.tail(arc);
        const double offer = bush.labels[tail].low + bush.cost(arc);
        const bool better = offer < low && bush.leads_on(tail);
        low = better ? offer : low;
        low_arc = better ? arc : low_arc;
      }
      if (low_arc == kNone) return;
      bush.labels[node].low = low;
      bush.labels[node].low_arc = low_arc;
      for (const Approach out : bush.roads.approaches_to(node)) {
        const Node next = out.tail;
        if (bush.labels[next].low <= low) continue;
        const auto too_late = static_cast<std::uint32_t>(bush.depths[next] <= depth);
        bush.marks[next] = sweep + too_late;
        missed |= too_late;
      }
    });
    missed = bush.team.sum(missed);
  }
}

struct MeasureBush {
  using Tools = NoTools;

  BushCosts* costs;

  /// The excess is summed arc by arc, since the difference of two totals would lose its digits.
  template <class Bush>
  QAPX_INLINE void operator()(const Bush& bush, Tools&, std::uint32_t index) const {
    label_cheapest_routes(bush);
    double total = 0;
    double excess = 0;
    bush.team.each(static_cast<int>(bush.roads.links), [&](Arc arc) {
      if (bush.flows[arc] <= 0) return;
      const auto flow = static_cast<double>(bush.flows[arc]);
      const double cost = bush.cost(arc);
      total += flow * cost;
      excess += flow * (bush.labels[bush.tail(arc)].low + cost - bush.labels[bush.head(arc)].low);
    });
    const BushCosts sums{team_sum(total, bush.team.rank()), team_sum(excess, bush.team.rank())};
    if (bush.team.leads()) costs[index] = sums;
  }
};

struct SkimBush {
  using Tools = NoTools;

  const ArcMeasures* measures;
  PerBush<const Node> destinations;
  Skim* skims;

  template <class Bush>
  QAPX_INLINE void operator()(const Bush& bush, Tools&, std::uint32_t index) const {
    label_cheapest_routes(bush);
    const std::uint64_t first = destinations.firsts[index];
    bush.team.each(static_cast<int>(destinations.firsts[index + 1] - first), [&](int i) {
      Node at = destinations.items[first + i];
      Skim skim;
      if (bush.labels[at].low < kUnreached) skim = {bush.labels[at].low, 0, 0, 0};
      while (skim.cost < kUnreached && at != bush.outline.origin) {
        const Arc arc = bush.labels[at].low_arc;
        skim.time += bush.forest.prices[arc].time;
        skim.length += measures[arc].length;
        skim.toll += measures[arc].toll;
        at = bush.tail(arc);
      }
      skims[first + i] = skim;
    });
  }
};

}  // namespace

void measure_bushes(const Device& device, const ForestView& forest, BushRange range,
                    BushCosts* costs) {
  for_each_bush(device, "qapx::traffic::measure_bushes", forest, range, MeasureBush{costs});
}

void skim_bushes(const Device& device, const ForestView& forest, BushRange range,
                 const ArcMeasures* measures, PerBush<const Node> destinations, Skim* skims) {
  for_each_bush(device, "qapx::traffic::skim_bushes", forest, range,
                SkimBush{measures, destinations, skims});
}

void sum_flows(const Device& device, const ForestView& forest, BushRange range, Quanta* sums) {
  const std::size_t arcs = forest.search.roads.links;
  const Quanta* const flows = forest.flows;
  for_each(
      device, "qapx::traffic::sum_flows", arcs, KOKKOS_LAMBDA(std::size_t arc) {
        Quanta sum = 0;
        for (std::size_t bush = range.first; bush < range.end; ++bush) {
          sum += greatest<Quanta>(flows[bush * arcs + arc], 0);
        }
        sums[arc] = sum;
      });
}

}  // namespace qapx::traffic::detail
