// Branch and bound under constraints, with the bound of Gilmore (1962) and Lawler (1963). A
// location that takes several facilities is so many columns of its assignment problem.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "qapx/core/qap/constrained/detail/partial_layout.hpp"

namespace qapx::qap::detail {

/// Of the facilities, and of the locations.
inline constexpr int kLargestConstrainedProof = 256;

struct Branch {
  std::vector<Pairing> placed;
  double bound = -HUGE_VAL;
};

/// The best layout so far. Any thread may call.
class Incumbent {
 public:
  explicit Incumbent(Layout layout) : cost_(layout.cost), layout_(std::move(layout)) {}

  [[nodiscard]] double cost() const { return cost_; }
  [[nodiscard]] Layout layout() const {
    const std::scoped_lock lock(mutex_);
    return layout_;
  }

  void offer(const Layout& layout) {
    const std::scoped_lock lock(mutex_);
    if (layout >= layout_) return;
    layout_ = layout;
    cost_ = layout.cost;
  }

 private:
  mutable std::mutex mutex_;
  std::atomic<double> cost_;
  Layout layout_;
};

/// One thread's walk through the tree.
class LayoutTree {
 public:
  /// All three must outlive it. `give_up` is asked at every node.
  LayoutTree(const ConstrainedProblem& problem, Incumbent& incumbent,
             const std::function<bool()>& give_up);

  /// About `count` branches that hold every layout that is better than the incumbent. They depend
  /// on no timing. Nothing if it gave up.
  std::optional<std::deque<Branch>> split(std::size_t count);

  /// Returns false if it gave up.
  bool explore(const Branch& branch);

  [[nodiscard]] std::int64_t nodes() const { return nodes_; }

 private:
  struct Child {
    double bound;
    Pairing step;
  };

  [[nodiscard]] double cutoff() const;
  /// Places the branch's facilities, and no others. Returns their cost.
  double go_to(const Branch& branch);
  double place(Pairing step);
  bool descend(double cost, double bound);
  /// Best first. A whole layout has none, and goes to the incumbent.
  std::vector<Child> expand(double cost, double bound);
  /// Fills `bounds_` with what each unplaced facility adds at least at each location.
  void estimate_cells();
  void add_unplaced_flows(int term);
  /// Turns those into bounds on the cost of whole layouts.
  void solve_assignment(double cost);

  const ConstrainedProblem& problem_;
  ConstrainedTables tables_;
  Incumbent& incumbent_;
  const std::function<bool()>& give_up_;
  PartialLayout layout_;
  std::vector<int> flow_order_;      ///< For each row of each term, the columns by falling flow.
  std::vector<int> distance_order_;  ///< Likewise, by rising distance.
  std::vector<int> slots_;           ///< Of each location.
  Matrix<double> bounds_;            ///< Unplaced facilities x locations.
  std::int64_t nodes_ = 0;
};

}  // namespace qapx::qap::detail
