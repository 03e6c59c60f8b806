// One bush as a team sees it, and the passes over its nodes. This header holds device code.
#pragma once

#include <cstdint>

#include "qapx/core/portable/warp.hpp"
#include "qapx/core/traffic/detail/bush_kernels.hpp"
#include "qapx/core/traffic/detail/frontier.hpp"

namespace qapx::traffic::detail {

/// A team is one warp, so that its sums need no memory.
inline constexpr TeamShape kBushTeam{kDeviceWarpSize, kWideTeams ? 64 : 0};
inline constexpr double kUnreached = 1e300;

/// The sum over the team, with the same bits in all its threads.
QAPX_INLINE double team_sum(double value, int rank) {
  for (int step = 1; step < kWarpSize; step *= 2) value += warp_read(value, rank ^ step);
  return value;
}

/// The routes to a node within the bush.
struct alignas(16) NodeLabel {
  double low;    ///< The cost of the cheapest route.
  double high;   ///< The cost of the dearest route.
  Arc low_arc;   ///< The last arc of the cheapest route.
  Arc main_arc;  ///< The incoming arc with the largest flow.
  Node low_tail;
  Node main_tail;
};

/// A team's arrays, which serve one bush after another.
struct BushWork {
  /// The room that each thread has for a pair's arcs. Longer pairs are traced one at a time into
  /// `long_trace`.
  static constexpr std::uint32_t kTraceRoom = 255;

  QAPX_INLINE BushWork(const Roads& roads, Workspace& workspace)
      : count(workspace.take_fast<std::uint32_t>(1)),
        labels(workspace.take<NodeLabel>(roads.nodes)),
        depths(workspace.take<std::uint32_t>(roads.nodes)),
        marks(workspace.take<std::uint32_t>(greatest(roads.nodes, roads.links))),
        traces(workspace.take<std::uint32_t>(kTraceRoom * kDeviceWarpSize)),
        long_trace(workspace.take<std::uint32_t>(roads.nodes)) {}

  std::uint32_t* count;
  NodeLabel* labels;
  /// Each node's depth in the topological order. During the sort, its remaining in-degree.
  std::uint32_t* depths;
  std::uint32_t* marks;  ///< Holds either a mark for each node, or a list of arcs.
  std::uint32_t* traces;
  std::uint32_t* long_trace;
};

template <class Team>
struct TeamBush : BushWork {
  QAPX_INLINE TeamBush(Team& team, const ForestView& forest, const BushWork& work,
                       std::size_t index)
      : BushWork(work),
        team(team),
        forest(forest),
        roads(forest.search.roads),
        outline(forest.outlines[index]),
        fixed_costs(forest.fixed_costs + std::size_t{outline.user_class} * roads.links),
        flows(forest.flows + index * roads.links),
        order(forest.orders + index * roads.nodes),
        level_ends(forest.level_ends + index * roads.nodes),
        pairs(forest.pairs + index * forest.pair_room) {}

  [[nodiscard]] QAPX_INLINE Arc first_arc(Node node) const { return roads.first_out[node]; }
  [[nodiscard]] QAPX_INLINE Node tail(Arc arc) const { return roads.heads[arc]; }
  [[nodiscard]] QAPX_INLINE Node head(Arc arc) const { return roads.tails[arc]; }
  [[nodiscard]] QAPX_INLINE bool leads_on(Node node) const {
    return roads.admits(node, outline.origin);
  }

  /// Other teams change the prices meanwhile. Any recent one will do.
  [[nodiscard]] QAPX_INLINE double cost(Arc arc) const {
    return forest.prices[arc].time + fixed_costs[arc];
  }

  template <class Body>
  QAPX_INLINE void each_node(const Body& body) const {
    team.each(static_cast<int>(roads.nodes), body);
    team.barrier();
  }

  /// Calls body(node, depth) for all nodes but the origin, in topological order. Only nodes of the
  /// same depth are visited concurrently.
  template <class Body>
  QAPX_INLINE void downstream(const Body& body) const {
    if constexpr (!kWideTeams) {
      for (std::uint32_t place = 1; place < outline.reached; ++place) body(order[place], place);
    } else {
      team.barrier();
      for (std::uint32_t level = 1; level < outline.levels; ++level) each_of_level(level, body);
    }
  }

  /// The same, from the last node to the first.
  template <class Body>
  QAPX_INLINE void upstream(const Body& body) const {
    for (std::uint32_t level = outline.levels; level-- > 1;) each_of_level(level, body);
  }

  /// Sorts the nodes topologically, by Kahn's algorithm. `depths` must hold their in-degrees.
  QAPX_INLINE void sort() {
    team.once([&] { order[0] = outline.origin, *count = 1; });
    outline.reached = outline.levels = 0;
    for (std::uint32_t end = 1; outline.reached < end; ++outline.levels) {
      if (team.leads()) level_ends[outline.levels] = end;
      team.each(static_cast<int>(end - outline.reached),
                [&](int i) { release_heads(order[outline.reached + i]); });
      team.barrier();
      outline.reached = end;
      end = *count;
      team.barrier();
    }
  }

  Team& team;
  const ForestView& forest;
  const Roads& roads;
  BushOutline outline;  ///< Each thread keeps its own copy up to date.
  const double* fixed_costs;
  Quanta* flows;
  Node* order;
  std::uint32_t* level_ends;
  std::uint32_t* pairs;

 private:
  template <class Body>
  QAPX_INLINE void each_of_level(std::uint32_t level, const Body& body) const {
    const std::uint32_t first = level_ends[level - 1];
    team.each(static_cast<int>(level_ends[level] - first),
              [&](int i) { body(order[first + i], level); });
    team.barrier();
  }

  QAPX_INLINE void release_heads(Node node) const {
    for (std::uint32_t k = roads.first_in[node]; k < roads.first_in[node + 1]; ++k) {
      if (flows[forest.out_arcs[k]] == kOutside) continue;
      const Node next = roads.approaches[k].tail;
      if (TeamAtomics::add(depths + next, ~0U) == 1) order[TeamAtomics::add(count, 1U)] = next;
    }
  }
};

/// Assigns the bushes to the teams, which call task(bush, tools, index in the range). The
/// constructor of Task::Tools takes any further arrays from the team's workspace.
template <class Task>
struct BushKernel {
  ForestView forest;
  BushRange range;
  int teams;
  Task task;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    team.each(static_cast<int>(kBushTeam.scratch), [&](int i) { scratch[i] = std::byte{0}; });
    Workspace workspace(forest.workspace + index * forest.team_bytes, scratch, kBushTeam.scratch);
    const BushWork work(forest.search.roads, workspace);
    typename Task::Tools tools(forest.search, workspace);
    for (std::uint32_t k = range.first + index; k < range.end; k += teams) {
      TeamBush<Team> bush(team, forest, work, k);
      team.barrier();
      task(bush, tools, k - range.first);
      team.barrier();
      if (team.leads()) forest.outlines[k] = bush.outline;
    }
  }
};

/// For a task that needs no more than BushWork.
struct NoTools {
  QAPX_INLINE NoTools(const Context&, Workspace&) {}
};

template <class Task>
void for_each_bush(const Device& device, const char* label, const ForestView& forest,
                   BushRange range, const Task& task) {
  const int teams = least<std::int64_t>(forest.teams, range.end - range.first);
  if (teams == 0) return;
  launch_teams<kDeviceWarpSize, kBushTeamsOfUnit>(device, label, teams, kBushTeam,
                                                  BushKernel<Task>{forest, range, teams, task});
}

}  // namespace qapx::traffic::detail
