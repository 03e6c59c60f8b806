// The built-in planners as kernels.
#include "qapx/core/traffic/detail/frontier.hpp"
#include "qapx/core/traffic/plan.hpp"
#include "qapx/core/traffic/planners/real_time.hpp"
#include "qapx/core/traffic/planners/shortest.hpp"

namespace qapx::traffic::detail {

template <bool kGuided>
Planner shortest(std::string_view name, std::string_view summary) {
  using InBands = Shortest<Band<TeamAtomics>, kGuided>;
  using ByHeap = Shortest<Frontier, kGuided>;
  return {name, summary, InBands::kTraits,
          [](const Context& context, Workspace& workspace) {
            (context.band > 0 ? declare<InBands> : declare<ByHeap>)(context, workspace);
          },
          [](const Device& device, const Batch& batch) {
            (batch.context.band > 0 ? launch<InBands> : launch<ByHeap>)(device, batch);
          }};
}

std::vector<Planner> built_in_planners() {
  return {shortest<true>("astar", "A* with landmarks: shortest routes"),
          shortest<false>("dijkstra", "Dijkstra's algorithm: the same routes"),
          planner_of<RealTime<false>>("rta", "RTA*: one walk that looks a link ahead"),
          planner_of<RealTime<true>>("lrta",
                                     "LRTA*: walks that learn, for a limited number of trials")};
}

}  // namespace qapx::traffic::detail
