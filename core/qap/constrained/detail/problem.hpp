// A constrained instance as its solvers see it: minimised, in double precision.
//
//   cost(a) = sum_i linear(i, a[i]) + sum_{i<j} sum_t flows[t](i, j) * distances[t](a[i], a[j])
//
// The terms are such that a pair's cost is the same from either of its ends.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qapx/core/qap/constrained/detail/tables.hpp"
#include "qapx/core/qap/model/constrained_instance.hpp"

namespace qapx::qap::detail {

struct ConstrainedProblem {
  ConstrainedProblem() = default;
  /// The instance must have passed `validate`. Throws InputError if its costs are too large.
  explicit ConstrainedProblem(const ConstrainedInstance& instance);

  /// Calls `visit` with each array, in the order of ConstrainedTables's pointers to them.
  template <class Self, class Visit>
  static auto with_arrays(Self& self, const Visit& visit) {
    return visit(self.flows, self.distances, self.round_trips, self.linear, self.banned, self.sizes,
                 self.capacities, self.spans, self.tether_starts, self.tethers, self.references,
                 self.differences);
  }

  /// Returns a view whose pointers refer to this problem's arrays.
  [[nodiscard]] ConstrainedTables tables() const;

  [[nodiscard]] double cost(std::span<const int> at) const;
  [[nodiscard]] bool is_feasible(std::span<const int> at) const;

  void set_separations(std::span<const Separation> separations);
  /// Adds a constraint: the number of facilities in which a layout differs from `layout` must be
  /// within `allowed`.
  void add_reference(std::span<const int> layout, Differences allowed);

  ConstrainedShape shape;
  std::vector<double> flows;
  std::vector<double> distances;
  std::vector<double> round_trips;
  std::vector<double> linear;
  std::vector<std::uint8_t> banned;
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> capacities;
  std::vector<double> spans;
  std::vector<int> tether_starts;
  std::vector<Tether> tethers;
  std::vector<int> references;
  std::vector<Differences> differences;
};

/// A layout that keeps the constraints, or none at an infinite cost.
struct Layout {
  double cost = HUGE_VAL;
  Assignment at{};

  auto operator<=>(const Layout&) const = default;
};

}  // namespace qapx::qap::detail
