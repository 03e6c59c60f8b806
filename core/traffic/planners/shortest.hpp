// Dijkstra's algorithm (1959) and, if guided, A* (Hart, Nilsson and Raphael, 1968).
//
// The search runs backwards from the destination, so the next query with that destination just
// continues it. The route is read from the final costs, taking at each node the first link that
// lies on a shortest route. It therefore depends neither on the bounds nor on the search's order.
#pragma once

#include "qapx/core/traffic/planners/labels.hpp"

namespace qapx::traffic {

/// `Frontier` is Heap or Band.
template <class Frontier, bool kGuided>
class Shortest {
 public:
  static constexpr Traits kTraits{.uses_bounds = kGuided, .anonymous = true, .in_teams = true};

  QAPX_INLINE Shortest(const Context& context, Workspace& workspace)
      : roads_(context.roads),
        frontier_(context, workspace),
        labels_(context.roads.nodes, workspace) {}

  template <class Team>
  QAPX_INLINE bool plan(Team& team, const Query& query, Path& path) {
    const Aim aim{query.to, query.from, kGuided && query.alike < kWorthSharing};
    if (aim.guided || !query.follows) {
      team.barrier();  // The first thread may still be tracing.
      labels_.renew(team);
      frontier_.start(team, labels_, aim);
    }
    frontier_.settle(team, labels_, aim);
    return team.leads() && trace(query, path);
  }

 private:
  /// With at least this many origins, one unguided search is quicker than a guided one for each.
  static constexpr std::uint32_t kWorthSharing = 12;

  QAPX_INLINE bool trace(const Query& query, Path& path) const {
    Cost rest = labels_.cost(query.from);
    if (rest >= kFar) return false;
    for (Node at = query.from; at != query.to;) {
      const Link* link = roads_.links_from(at).begin();
      while (!roads_.usable(*link, query.to) ||
             labels_.cost(roads_.heads[*link]) + roads_.costs[*link] != rest) {
        ++link;
      }
      path.add(*link);
      rest -= roads_.costs[*link];
      at = roads_.heads[*link];
    }
    return true;
  }

  const Roads& roads_;
  Frontier frontier_;
  Labels labels_;
};

}  // namespace qapx::traffic
