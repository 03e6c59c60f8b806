// A quadratic assignment problem with what a layout planner adds to it: further flows and
// distances, capacities, separations, and limits or costs on leaving the present layout.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qapx/core/number.hpp"
#include "qapx/core/qap/model/instance.hpp"

namespace qapx::qap {

/// Adds weight * sum_ij flow(i, j) * distance(a[i], a[j]). An empty matrix stands for the base's.
struct Term {
  Values flow{};
  Values distance{};
  double weight = 1;
};

/// The base's distance between two facilities lies in this closed range, in both directions.
struct Separation {
  int first = 0;
  int second = 0;
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

struct ConstrainedInstance {
  Instance base;
  double weight = 1;  ///< The weight of the base's own quadratic term.
  std::vector<Term> terms{};
  /// One for each location, or none. With them, facilities may share a location while their sizes
  /// fit it.
  std::vector<double> capacities{};
  std::vector<double> sizes{};  ///< One for each facility, or none if all are 1.
  bool sharing = true;          ///< If not, a location takes one facility that fits it.
  std::vector<Separation> separations{};
  /// The layout from which moves count. It need not keep the constraints.
  Assignment origin{};
  std::optional<int> max_moves{};    ///< Facilities that may leave their origin.
  std::vector<double> move_costs{};  ///< The cost of moving each facility, or empty.

  [[nodiscard]] int facilities() const { return base.facilities(); }
  [[nodiscard]] int locations() const { return base.locations(); }
  [[nodiscard]] bool may_share() const { return sharing && !capacities.empty(); }
};

/// Throws InputError unless the shapes agree and the numbers are finite and in range.
void validate(const ConstrainedInstance& instance);

/// The objective, including the costs of the moves, which worsen it under `maximize` too. It is an
/// integer if all entries, weights and move costs are. Constraints are not checked.
Number objective(const ConstrainedInstance& instance, std::span<const int> assignment);

/// A phrase for each constraint that the assignment breaks. Throws InputError unless it has a
/// location for each facility.
std::vector<std::string> broken_constraints(const ConstrainedInstance& instance,
                                            std::span<const int> assignment);

/// The number of facilities whose locations differ.
int moves_between(std::span<const int> one, std::span<const int> other);

/// What keeps the instance from having a `plain_form`, such as "separations". Empty if nothing
/// does.
std::string beyond_plain(const ConstrainedInstance& instance);

/// The same problem for the unconstrained solvers: sizes become bans, the costs of moves become
/// linear costs, and terms that share a matrix become one. `beyond_plain` must be empty.
Instance plain_form(const ConstrainedInstance& instance);

/// A hash of the instance's content, without its labels. Checkpoints store it.
std::uint64_t fingerprint(const ConstrainedInstance& instance);

}  // namespace qapx::qap
