// The built-in planners as kernels.
#include "qapx/core/traffic/plan.hpp"
#include "qapx/core/traffic/planners/band.hpp"
#include "qapx/core/traffic/planners/heap.hpp"
#include "qapx/core/traffic/planners/real_time.hpp"
#include "qapx/core/traffic/planners/shortest.hpp"

namespace qapx::traffic::detail {

/// Those of the device, or none where a team is one thread.
struct TeamAtomics {
  template <class T>
  QAPX_INLINE static T add(T* word, T amount) {
    return kOnGpu ? atomic::add(word, amount) : atomic::plain_swap(word, *word + amount);
  }
  template <class T>
  QAPX_INLINE static T lower(T* word, T value) {
    return kOnGpu ? atomic::fetch_min(word, value) : atomic::plain_swap(word, least(*word, value));
  }
  template <class T>
  QAPX_INLINE static T clear_bits(T* word, T bits) {
    return kOnGpu ? atomic::clear_bits(word, bits) : atomic::plain_swap(word, *word & ~bits);
  }
};

template <bool kGuided>
Planner shortest(std::string_view name, std::string_view summary) {
  using InBands = Shortest<Band<TeamAtomics>, kGuided>;
  using ByHeap = std::conditional_t<kWideTeams, InBands, Shortest<Heap, kGuided>>;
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
