#pragma once

#include <cstdint>

#include "qapx/core/traffic/planner.hpp"

namespace qapx::traffic {

/// The least cost found from each node to the goal, and whether the node is open: whether that cost
/// has yet to be passed on.
///
/// A word is base + 2 x cost + open. Each search lowers the base, so the words of earlier searches
/// read as far away without being cleared, and one atomic minimum both improves and opens a node.
class Labels {
 public:
  QAPX_INLINE Labels(Node nodes, Workspace& workspace)
      : words_(workspace.take_fast<std::int64_t>(nodes)), nodes_(nodes) {}

  /// Forgets all costs. No thread may be reading them.
  template <class Team>
  QAPX_INLINE void renew(const Team& team) {
    if (base_ == kLowestBase) {
      team.each(static_cast<int>(nodes_), [&](int node) { words_[node] = 0; });
      team.barrier();
      base_ = 0;
    }
    base_ -= kStep;
  }

  [[nodiscard]] QAPX_INLINE std::int64_t& word(Node node) const { return words_[node]; }
  [[nodiscard]] QAPX_INLINE std::int64_t open_at(Cost cost) const { return base_ + 2 * cost + 1; }
  [[nodiscard]] QAPX_INLINE Cost cost_in(std::int64_t word) const { return (word - base_) >> 1; }

  /// At least kFar if the search has not reached the node.
  [[nodiscard]] QAPX_INLINE Cost cost(Node node) const { return cost_in(words_[node]); }

  [[nodiscard]] QAPX_INLINE bool is_open(std::int64_t word) const {
    return (word & 1) != 0 && cost_in(word) < kFar;
  }

 private:
  static constexpr std::int64_t kStep = 4 * kFar;
  static constexpr std::int64_t kLowestBase = -(std::int64_t{1} << 62);

  std::int64_t* words_;
  Node nodes_;
  std::int64_t base_ = 0;
};

/// A search runs backwards, from `goal` towards `origin`.
struct Aim {
  Node goal;
  Node origin;
  bool guided;  ///< Whether lower bounds on the remaining cost guide it, as in A*.

  [[nodiscard]] QAPX_INLINE std::int32_t coarse_rest(const Roads& roads, Node node) const {
    return guided ? roads.coarse_bound(origin, node) : 0;
  }

  /// The cost at the link's tail, given the `cost` at its head; kFar if the link is closed. A
  /// derived aim may hide this with a rule of its own.
  [[nodiscard]] QAPX_INLINE static Cost after(const Approach& link, Cost cost) {
    return link.cost == kClosed ? kFar : cost + link.cost;
  }
};

}  // namespace qapx::traffic
