// The open nodes of a team's search, in a list: the shape for GPUs.
//
// Each round expands all open nodes within a band of the cheapest, and carries the others over, as
// in the near-far method of Davidson, Baxter, Garland and Owens (2014). A node that was expanded
// too early is opened again, so the costs end as in Dijkstra's algorithm.
#pragma once

#include <cstdint>

#include "qapx/core/traffic/planners/labels.hpp"

namespace qapx::traffic {

/// `Atomics` has `add`, `lower` and `clear_bits`, which return what the word held before.
template <class Atomics>
class Band {
 public:
  /// A node is added only when it changes from closed to open, so a list never holds it twice.
  QAPX_INLINE Band(const Context& context, Workspace& workspace)
      : roads_(context.roads),
        width_(context.band),
        count_(workspace.take_fast<std::uint32_t>(1)),
        next_count_(workspace.take_fast<std::uint32_t>(1)),
        list_(workspace.take<Entry>(context.roads.nodes)),
        next_list_(workspace.take<Entry>(context.roads.nodes)) {}

  template <class Team>
  QAPX_INLINE void start(const Team& team, const Labels& labels, const Aim& aim) {
    const Entry first{aim.goal, aim.coarse_rest(roads_, aim.goal)};
    size_ = 1;
    cheapest_ = key_of(first, 0);
    if (team.leads()) {
      labels.word(aim.goal) = labels.open_at(0);
      list_[0] = first;
    }
    team.barrier();
  }

  /// Goes on until every node on a shortest route from the origin has its final cost.
  template <class Team, class Rule = Aim>
  QAPX_INLINE void settle(Team& team, const Labels& labels, const Rule& aim) {
    for (;;) {
      const Cost found = labels.cost(aim.origin);
      team.barrier();  // All have read the same cost and size before either changes.
      if (size_ == 0 || cheapest_ > found) return;
      const Cost limit = least(cheapest_ + width_, found);
      Cost cheapest = kNoKey;
      team.each(static_cast<int>(size_),
                [&](int i) { cheapest = least(cheapest, visit(list_[i], limit, labels, aim)); });
      if (team.leads()) *count_ = 0;
      cheapest_ = team.min(cheapest);
      size_ = *next_count_;
      qapx::exchange(list_, next_list_);
      qapx::exchange(count_, next_count_);
    }
  }

 private:
  /// Above all keys, even that of a node which the origin cannot reach.
  static constexpr Cost kNoKey = Cost{1} << 62;

  struct alignas(8) Entry {
    Node node;
    std::int32_t coarse_rest;
  };

  [[nodiscard]] QAPX_INLINE Cost key_of(Entry entry, Cost cost) const {
    return cost + (Cost{entry.coarse_rest} << roads_.mark_shift);
  }

  QAPX_INLINE void keep(Entry entry) const {
    next_list_[Atomics::add(next_count_, std::uint32_t{1})] = entry;
  }

  /// Returns the least key among the nodes that it leaves open. The plain reads may see an older,
  /// higher cost, which is harmless: whoever lowered it reports the new key.
  template <class Rule>
  [[nodiscard]] QAPX_INLINE Cost visit(Entry entry, Cost limit, const Labels& labels,
                                       const Rule& aim) const {
    if (const Cost key = key_of(entry, labels.cost(entry.node)); key > limit) {
      keep(entry);
      return key;
    }
    const Cost cost =
        labels.cost_in(Atomics::clear_bits(&labels.word(entry.node), std::int64_t{1}));
    Cost cheapest = kNoKey;
    if (!roads_.admits(entry.node, aim.goal)) return cheapest;
    for (const Approach& stored : roads_.approaches_to(entry.node)) {
      const Approach link = stored;
      const Cost further = aim.after(stored, cost);
      const std::int64_t offer = labels.open_at(further);
      if (further >= kFar || offer >= labels.word(link.tail)) continue;
      const std::int64_t before = Atomics::lower(&labels.word(link.tail), offer);
      if (offer >= before) continue;
      const Entry improved{link.tail, aim.coarse_rest(roads_, link.tail)};
      if (!labels.is_open(before)) keep(improved);
      cheapest = least(cheapest, key_of(improved, further));
    }
    return cheapest;
  }

  const Roads& roads_;
  Cost width_;
  std::uint32_t* count_;
  std::uint32_t* next_count_;  ///< Zero between rounds.
  Entry* list_;
  Entry* next_list_;
  std::uint32_t size_ = 0;
  Cost cheapest_ = 0;  ///< No open node has a lower key.
};

}  // namespace qapx::traffic
