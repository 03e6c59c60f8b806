// Turns a planner into a kernel. Include it in a file of kernels, and register the result:
//
//   const bool kAdded = add_planner(planner_of<MyPlanner>("mine", "What it does"));
#pragma once

#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/traffic/router.hpp"

namespace qapx::traffic {
namespace detail {

template <class P>
constexpr Traits traits_of() {
  if constexpr (requires { P::kTraits; }) return P::kTraits;
  return {};
}

/// Checks the path, and moves it to the pool.
QAPX_INLINE Route deliver(const Batch& batch, const Query& query, Link last, Path& path) {
  const Roads& roads = batch.context.roads;
  if (!path.answers(query, roads)) {
    atomic::add(&batch.tally->broken_routes, std::uint64_t{1});
    return {};
  }
  if (last != kNone && roads.costs[last] == kClosed) return {};
  const std::uint32_t length = path.size() + (last != kNone ? 1 : 0);
  const std::uint64_t first = atomic::add(&batch.tally->pool_used, std::uint64_t{length});
  if (first + length > batch.pool_room) return {};
  for (std::uint32_t i = 0; i < length; ++i)
    batch.pool[first + i] = i < path.size() ? path[i] : last;
  return {static_cast<std::uint32_t>(first), length};
}

/// Plans rows of requests until none is left. `take_row` and `plan` hide whether the worker is a
/// team or a thread.
template <class TakeRow, class Plan>
QAPX_INLINE void serve(const Batch& batch, bool leads, Path& path, TakeRow take_row, Plan plan) {
  for (std::uint64_t row = take_row(); row < batch.rows; row = take_row()) {
    const std::uint32_t first = batch.first_of_row[row];
    const std::uint32_t end = batch.first_of_row[row + 1];
    for (std::uint32_t i = first; i < end; ++i) {
      const Request request = batch.requests[i];
      const Query query{request.from, request.to, request.agent, end - first, i > first};
      path.clear();
      const bool found = plan(query);
      if (leads) batch.routes[i] = found ? deliver(batch, query, request.last, path) : Route{};
    }
  }
}

template <class P>
struct Worker {
  static constexpr bool kInTeams = traits_of<P>().in_teams;

  Batch batch;

  [[nodiscard]] QAPX_INLINE std::uint64_t take_row() const {
    return atomic::add(&batch.tally->rows_taken, std::uint64_t{1});
  }

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    if constexpr (kInTeams) {
      work_together(team, index, scratch);
    } else if (const int worker = index * team.size() + team.rank(); worker < batch.workers) {
      work_alone(worker);
    }
  }

  QAPX_INLINE void work_alone(int worker) const {
    Workspace workspace(batch.workspace + worker * batch.worker_bytes, nullptr, 0);
    Path path(batch.context.roads, workspace);
    P planner(batch.context, workspace);
    serve(
        batch, true, path, [&] { return take_row(); },
        [&](const Query& query) { return planner.plan(query, path); });
  }

  template <class Team>
  QAPX_INLINE void work_together(Team& team, int worker, std::byte* scratch) const {
    team.each(static_cast<int>(batch.team.scratch), [&](int i) { scratch[i] = std::byte{0}; });
    Workspace workspace(batch.workspace + worker * batch.worker_bytes, scratch, batch.scratch_room);
    Path path(batch.context.roads, workspace);
    P planner(batch.context, workspace);
    serve(
        batch, team.leads(), path,
        [&] { return team.min(team.leads() ? take_row() : ~std::uint64_t{0}); },
        [&](const Query& query) { return planner.plan(team, query, path); });
  }
};

template <class P>
void declare(const Context& context, Workspace& workspace) {
  const Path path(context.roads, workspace);
  [[maybe_unused]] const P planner(context, workspace);
}

template <class P>
void launch(const Device& device, const Batch& batch) {
  const int teams =
      traits_of<P>().in_teams ? batch.workers : divide_up(batch.workers, batch.team.threads);
  launch_teams<kLargestTeam, kUnitThreads / kLargestTeam>(device, "qapx::traffic::plan", teams,
                                                          batch.team, Worker<P>{batch});
}

}  // namespace detail

template <class P>
Planner planner_of(std::string_view name, std::string_view summary) {
  return {name, summary, detail::traits_of<P>(), detail::declare<P>, detail::launch<P>};
}

}  // namespace qapx::traffic
