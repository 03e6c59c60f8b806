// Real-time search, RTA* and LRTA* (Korf, 1990): a walker looks one link ahead, takes the best, and
// raises its estimate for the node that it leaves. RTA* stores the second-best outlook and walks
// once. LRTA* stores the best, which stays a lower bound, and walks until it learns nothing more;
// that walk is a shortest route. The route is the walk without its loops.
//
// Three additions make them end on any network:
// - At a dead end the walker rules the node out, and starts again from the origin.
// - A walker that circles raises the estimates of its lap's nodes to the cheapest way out. On links
//   that take no time, it would otherwise learn nothing.
// - A walk that is still too long is given up. A depth-first search in the order of the estimates
//   then stands in for the first.
#pragma once

#include <cstdint>

#include "qapx/core/traffic/planner.hpp"

namespace qapx::traffic {

template <bool kLearns>
class RealTime {
 public:
  static constexpr Traits kTraits{.anonymous = true};

  QAPX_INLINE RealTime(const Context& context, Workspace& workspace)
      : roads_(context.roads),
        trials_(kLearns ? context.trials : 1),
        memos_(workspace.take<Memo>(context.roads.nodes)),
        lap_nodes_(workspace.take<Node>(context.roads.nodes)) {}

  QAPX_INLINE bool plan(const Query& query, Path& path) {
    ++query_;
    goal_ = query.to;
    Cost best = kDead;
    learned_ = true;
    for (int trial = 0; trial < trials_ && learned_; ++trial) {
      learned_ = false;
      const bool arrived = walk(query.from);
      if (!arrived && trial > 0) continue;  // It was too long, but has learned something.
      if (!arrived && !descend(query.from)) return false;
      if (const Cost cost = cost_of_walk(query.from); cost < best) {
        best = cost;
        trace(query.from, path);
      }
    }
    return true;
  }

 private:
  static constexpr Cost kDead = Cost{1} << 62;

  struct Memo {
    Cost estimate;
    std::uint64_t lap;    ///< The latest lap that passed the node.
    std::uint32_t query;  ///< The query for which the estimate holds.
    Link exit;            ///< The link by which the node was last left. These links form no loop.
  };

  struct Outlook {
    Link link = kNone;
    Cost best = kDead;
    Cost second = kDead;
  };

  QAPX_INLINE Cost& estimate(Node node) {
    Memo& memo = memos_[node];
    if (memo.query != query_) {
      memo.query = query_;
      memo.estimate = roads_.bound(node, goal_);
    }
    return memo.estimate;
  }

  QAPX_INLINE void raise(Node node, Cost to) {
    if (estimate(node) >= to) return;
    estimate(node) = to;
    learned_ = true;
  }

  QAPX_INLINE Outlook look(Node node, bool beyond_lap) {
    Outlook outlook;
    for (const Link link : roads_.links_from(node)) {
      const Node next = roads_.heads[link];
      if (next == node || !roads_.usable(link, goal_)) continue;
      if (beyond_lap && memos_[next].lap == lap_) continue;
      const Cost cost = roads_.costs[link] + estimate(next);
      if (cost < outlook.best) {
        outlook = {link, cost, outlook.best};
      } else {
        outlook.second = least(outlook.second, cost);
      }
    }
    return outlook;
  }

  QAPX_INLINE void begin_lap() {
    ++lap_;
    lap_size_ = 0;
    repeats_ = 0;
  }

  QAPX_INLINE void join_lap(Node node) {
    memos_[node].lap = lap_;
    lap_nodes_[lap_size_++] = node;
  }

  /// Every route from the lap to the goal leaves the lap, so the estimates stay lower bounds.
  QAPX_INLINE void lift_lap() {
    Cost way_out = kDead;
    for (Node i = 0; i < lap_size_; ++i) way_out = least(way_out, look(lap_nodes_[i], true).best);
    for (Node i = 0; i < lap_size_; ++i) raise(lap_nodes_[i], way_out);
    begin_lap();
  }

  QAPX_INLINE bool walk(Node origin) {
    begin_lap();
    Node at = origin;
    for (std::int64_t moves = 16 * std::int64_t{roads_.nodes} + 1024; at != goal_; --moves) {
      if (memos_[at].lap != lap_) {
        join_lap(at);
      } else if (++repeats_ > 2 * lap_size_) {
        lift_lap();
      }
      const Outlook outlook = look(at, false);
      if (moves == 0 || (outlook.link == kNone && at == origin)) return false;
      raise(at, kLearns || outlook.second == kDead ? outlook.best : outlook.second);
      memos_[at].exit = outlook.link;
      at = outlook.link == kNone ? origin : roads_.heads[outlook.link];
    }
    return true;
  }

  /// The depth-first search. `lap_nodes_` is its stack, and the lap's number marks visited nodes.
  QAPX_INLINE bool descend(Node origin) {
    begin_lap();
    for (join_lap(origin); lap_size_ > 0;) {
      const Node at = lap_nodes_[lap_size_ - 1];
      if (at == goal_) return true;
      memos_[at].exit = look(at, true).link;
      if (memos_[at].exit == kNone) {
        --lap_size_;
      } else {
        join_lap(roads_.heads[memos_[at].exit]);
      }
    }
    return false;
  }

  [[nodiscard]] QAPX_INLINE Cost cost_of_walk(Node at) const {
    Cost cost = 0;
    for (; at != goal_; at = roads_.heads[memos_[at].exit]) cost += roads_.costs[memos_[at].exit];
    return cost;
  }

  QAPX_INLINE bool trace(Node at, Path& path) const {
    path.clear();
    for (; at != goal_; at = roads_.heads[memos_[at].exit]) path.add(memos_[at].exit);
    return true;
  }

  const Roads& roads_;
  int trials_;
  Memo* memos_;
  Node* lap_nodes_;
  Node goal_ = 0;
  std::uint32_t query_ = 0;
  std::uint64_t lap_ = 0;
  Node lap_size_ = 0;
  std::uint32_t repeats_ = 0;
  bool learned_ = false;
};

}  // namespace qapx::traffic
