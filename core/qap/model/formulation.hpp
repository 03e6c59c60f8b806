// Lowers a user's Instance to the solvers' Problem, and carries solutions and costs both ways.
//
// Reals are scaled to integers, spare locations get dummy facilities without flow, a maximum
// becomes the minimum of the negation, pinned facilities leave the problem for its linear term and
// constant, and forbidden pairs cost a penalty. So no kernel needs to know of any of these.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "qapx/core/number.hpp"
#include "qapx/core/qap/model/instance.hpp"
#include "qapx/core/qap/model/scaling.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

class Formulation {
 public:
  /// Throws InputError if the instance is inconsistent, has no solution or may overflow.
  explicit Formulation(Instance instance);

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }

  /// The problem's size is the number of locations without a pin, which may be 0 or 1.
  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Whether costs give objectives without rounding, so that an optimum of the problem is one of
  /// the instance. If not, it is within twice `scaling().error` of one.
  [[nodiscard]] bool exact() const { return scaling_.kind != Scaling::Kind::rounded; }

  /// A permutation without forbidden pairs, if the instance has bans. Every such permutation costs
  /// less than every other, so a search that keeps its best from here on ends feasible.
  [[nodiscard]] const std::optional<Permutation>& feasible_start() const { return feasible_start_; }

  [[nodiscard]] Assignment decode(std::span<const int> permutation) const;

  /// Throws InputError unless `assignment` is a valid assignment that keeps every pin and ban.
  [[nodiscard]] Permutation encode(std::span<const int> assignment) const;

  /// The objective, computed from the instance's entries, without regard to pins and bans.
  [[nodiscard]] Number objective(std::span<const int> assignment) const;

  /// The objective of a feasible permutation with this cost, to within `scaling().error`.
  [[nodiscard]] Number to_objective(Cost cost) const;

  /// Turns a lower bound on costs into a bound on objectives: an upper one when maximizing.
  [[nodiscard]] Number to_bound(Cost lower_bound) const;

  /// The greatest cost that reaches `objective`, or comes within `scaling().error` of it. It is
  /// within -kMaxCost - 1 .. kMaxCost, and below the cost of any infeasible permutation.
  [[nodiscard]] Cost to_target(const Number& objective) const;

 private:
  [[nodiscard]] int sign() const { return instance_.maximize ? -1 : 1; }
  [[nodiscard]] Problem scaled_problem() const;
  [[nodiscard]] std::vector<Pairing> bans_of_problem() const;

  Instance instance_;
  Scaling scaling_;
  Assignment pinned_;  ///< Each facility's pin, or -1.
  /// The instance's index of each of the problem's facilities, with the dummies last.
  std::vector<int> facilities_;
  std::vector<int> locations_;  ///< The same for the locations. Both lists ascend.
  Problem problem_;
  Cost ceiling_ = kMaxCost;  ///< Feasible permutations cost at most this, and all others more.
  std::optional<Permutation> feasible_start_;
};

}  // namespace qapx::qap
