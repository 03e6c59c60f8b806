// Branch and bound under constraints, with the bound of Gilmore (1962) and Lawler (1963). A
// location that takes several facilities has one column for each of them in the bound's assignment
// problem.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "qapx/core/qap/constrained/detail/partial_layout.hpp"

namespace qapx::qap::detail {

/// The most facilities, and the most locations, for which a proof is attempted.
inline constexpr int kLargestConstrainedProof = 256;

struct Branch {
  std::vector<Pairing> placed;
  double bound = -HUGE_VAL;
};

/// The best layout so far. It is thread-safe.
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
  /// All three arguments must outlive the tree. `give_up` is polled at every node.
  LayoutTree(const ConstrainedProblem& problem, Incumbent& incumbent,
             const std::function<bool()>& give_up);

  /// Splits the tree into about `count` branches, which hold every layout that is better than the
  /// incumbent. The result does not depend on timing. It is empty if `give_up` returned true.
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
  /// Returns the children, best first. A complete layout has none, and is offered to the incumbent.
  std::vector<Child> expand(double cost, double bound);
  /// Fills `bounds_` with what each unplaced facility adds at least at each location.
  void estimate_cells();
  void add_unplaced_flows(int term);
  /// Turns the estimates in `bounds_` into lower bounds on the cost of complete layouts.
  void solve_assignment(double cost);

  const ConstrainedProblem& problem_;
  ConstrainedTables tables_;
  Incumbent& incumbent_;
  const std::function<bool()>& give_up_;
  PartialLayout layout_;
  std::vector<int> flow_order_;      ///< For each row of each term, the columns by falling flow.
  std::vector<int> distance_order_;  ///< Likewise, by rising distance.
  std::vector<int> slots_;           ///< How many more facilities each location can take.
  Matrix<double> bounds_;            ///< Unplaced facilities x locations.
  std::int64_t nodes_ = 0;
};

}  // namespace qapx::qap::detail
