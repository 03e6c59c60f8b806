// The open nodes of one thread's search, in a heap: the shape for CPUs.
#pragma once

#include <cstdint>

#include "qapx/core/traffic/planners/labels.hpp"

namespace qapx::traffic {

class Heap {
 public:
  /// A node is pushed again whenever it improves, which happens at most once for each link.
  QAPX_INLINE Heap(const Context& context, Workspace& workspace)
      : roads_(context.roads), entries_(workspace.take<Entry>(context.roads.links + 2)) {}

  template <class Team>
  QAPX_INLINE void start(const Team&, const Labels& labels, const Aim& aim) {
    size_ = 0;
    labels.word(aim.goal) = labels.open_at(0);
    push({0, aim.goal});
  }

  /// Goes on until every node on a shortest route from the origin has its final cost.
  template <class Team, class Rule = Aim>
  QAPX_INLINE void settle(const Team&, const Labels& labels, const Rule& aim) {
    while (size_ > 0 && entries_[0].key <= labels.cost(aim.origin)) {
      const Node node = pop();
      std::int64_t& word = labels.word(node);
      if ((word & 1) == 0 || !roads_.admits(node, aim.goal)) continue;
      const Cost cost = labels.cost_in(--word);
      for (const Approach& link : roads_.approaches_to(node)) {
        const Cost offer = aim.after(link, cost);
        if (offer >= kFar || labels.open_at(offer) >= labels.word(link.tail)) continue;
        labels.word(link.tail) = labels.open_at(offer);
        push({offer + (Cost{aim.coarse_rest(roads_, link.tail)} << roads_.mark_shift), link.tail});
      }
    }
  }

 private:
  struct Entry {
    Cost key;
    Node node;
  };

  QAPX_INLINE void rise(std::uint32_t hole, Entry entry) {
    for (; hole > 0 && entry.key < entries_[(hole - 1) / 2].key; hole = (hole - 1) / 2) {
      entries_[hole] = entries_[(hole - 1) / 2];
    }
    entries_[hole] = entry;
  }

  QAPX_INLINE void push(Entry entry) { rise(size_++, entry); }

  /// The hole first sinks to a leaf, which needs no unpredictable branch, and the last entry rises
  /// from it.
  QAPX_INLINE Node pop() {
    const Node top = entries_[0].node;
    const Entry last = entries_[--size_];
    std::uint32_t hole = 0;
    for (std::uint32_t child = 1; child < size_; child = 2 * hole + 1) {
      child += static_cast<std::uint32_t>(entries_[child + 1].key < entries_[child].key);
      entries_[hole] = entries_[child];
      hole = child;
    }
    rise(hole, last);
    return top;
  }

  const Roads& roads_;
  Entry* entries_;
  std::uint32_t size_ = 0;
};

}  // namespace qapx::traffic
