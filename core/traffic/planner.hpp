// What a planner is given and gives back. docs/traffic-planners.md shows how to write one.
//
//   struct MyPlanner {
//     QAPX_INLINE MyPlanner(const Context&, Workspace&);   // Takes the arrays that it needs.
//     QAPX_INLINE bool plan(const Query&, Path&);          // False if there is no route.
//   };
#pragma once

#include <cstddef>
#include <cstdint>

#include "qapx/core/portable/team.hpp"
#include "qapx/core/traffic/roads.hpp"

namespace qapx::traffic {

namespace detail {
struct TravelTimes;
}

/// A planner's properties. To change the defaults, it declares `static constexpr Traits kTraits`.
struct Traits {
  bool uses_bounds = true;
  /// Its route depends on nothing but the two ends, so agents with the same ends can share one.
  bool anonymous = false;
  /// All threads of a team call `plan(team, query, path)`, and the first thread's answer counts.
  /// Queries with the same destination come consecutively.
  bool in_teams = false;
};

struct Context {
  Roads roads;
  std::uint64_t seed;
  Cost band;   ///< The range of costs that a team expands in one round.
  int trials;  ///< The most walks that a learning planner makes for one route.
  const detail::TravelTimes* times = nullptr;  ///< Only for the searches of day-to-day learning.
};

struct Query {
  Node from;
  Node to;
  std::uint32_t agent;
  /// The number of consecutive queries, this one included, that have this destination.
  std::uint32_t alike;
  bool follows;  ///< Whether it is not the first of them.
};

/// The memory of one worker, which plans for many agents in turn. It starts as zeros. A workspace
/// made from null pointers only counts bytes, so running a planner's constructor on one measures
/// what the planner needs.
class Workspace {
 public:
  QAPX_INLINE Workspace(std::byte* memory, std::byte* scratch, std::size_t scratch_room)
      : memory_(memory), scratch_(scratch), scratch_room_(scratch_room) {}

  template <class T>
  QAPX_INLINE T* take(std::size_t count) {
    return memory_.take<T>(count);
  }

  /// Takes the array from the team's scratch memory if it fits there, and else as `take` does.
  template <class T>
  QAPX_INLINE T* take_fast(std::size_t count) {
    const bool fits =
        scratch_.used() + round_up<std::size_t>(count * sizeof(T), 16) <= scratch_room_;
    return fits ? scratch_.take<T>(count) : take<T>(count);
  }

  [[nodiscard]] QAPX_INLINE std::size_t memory_used() const { return memory_.used(); }
  [[nodiscard]] QAPX_INLINE std::size_t scratch_used() const { return scratch_.used(); }

 private:
  Arena memory_;
  Arena scratch_;
  std::size_t scratch_room_;
};

/// The links of a route. It holds as many as the network has nodes.
class Path {
 public:
  QAPX_INLINE Path(const Roads& roads, Workspace& workspace)
      : links_(workspace.take<Link>(roads.nodes)), room_(roads.nodes) {}

  QAPX_INLINE void clear() { size_ = 0; }

  QAPX_INLINE void add(Link link) {
    if (size_ < room_) links_[size_] = link;
    ++size_;
  }

  /// For a planner that has added the links from the last to the first.
  QAPX_INLINE void reverse() {
    if (overflowed()) return;
    for (std::uint32_t i = 0; i < size_ / 2; ++i) qapx::exchange(links_[i], links_[size_ - 1 - i]);
  }

  [[nodiscard]] QAPX_INLINE std::uint32_t size() const { return size_; }
  [[nodiscard]] QAPX_INLINE Link operator[](std::uint32_t i) const { return links_[i]; }

  /// Whether the links are usable, and lead from one end of the query to the other.
  [[nodiscard]] QAPX_INLINE bool answers(const Query& query, const Roads& roads) const {
    if (overflowed()) return false;
    Node at = query.from;
    for (std::uint32_t i = 0; i < size_; ++i) {
      const Link link = links_[i];
      if (link >= roads.links || roads.tails[link] != at || !roads.usable(link, query.to)) {
        return false;
      }
      at = roads.heads[link];
    }
    return at == query.to;
  }

 private:
  [[nodiscard]] QAPX_INLINE bool overflowed() const { return size_ > room_; }

  Link* links_;
  std::uint32_t room_;
  std::uint32_t size_ = 0;
};

}  // namespace qapx::traffic
