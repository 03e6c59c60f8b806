// A planner of your own: the route with the fewest links, by breadth-first search.
//
//   qapx-example traffic simulate --planner fewest:1,astar:3
#include "qapx/core/traffic/plan.hpp"

using namespace qapx::traffic;

struct FewestLinks {
  static constexpr Traits kTraits{.uses_bounds = false, .anonymous = true};

  // One worker plans for many agents in turn. Its arrays start as zeros.
  QAPX_INLINE FewestLinks(const Context& context, Workspace& workspace)
      : roads(context.roads),
        seen(workspace.take<std::uint32_t>(roads.nodes)),
        via(workspace.take<Link>(roads.nodes)),
        queue(workspace.take<Node>(roads.nodes)) {}

  QAPX_INLINE bool plan(const Query& query, Path& path) {
    seen[query.from] = ++search;
    queue[0] = query.from;
    for (Node done = 0, size = 1; done < size && seen[query.to] != search; ++done) {
      for (const Link link : roads.links_from(queue[done])) {
        const Node next = roads.heads[link];
        if (seen[next] == search || !roads.usable(link, query.to)) continue;
        seen[next] = search;
        via[next] = link;
        queue[size++] = next;
      }
    }
    if (seen[query.to] != search) return false;
    for (Node at = query.to; at != query.from; at = roads.tails[via[at]]) path.add(via[at]);
    path.reverse();
    return true;
  }

  const Roads& roads;
  std::uint32_t* seen;
  Link* via;
  Node* queue;
  std::uint32_t search = 0;
};

const bool kAdded = add_planner(planner_of<FewestLinks>("fewest", "The fewest links"));
