// The parts of a constrained instance in the forms that its solvers and its pictures share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "qapx/core/qap/model/constrained_instance.hpp"

namespace qapx::qap::detail {

struct TermView {
  const Values& flow;
  const Values& distance;
  double weight;
};

/// The base's term, and then the others.
std::vector<TermView> terms_of(const ConstrainedInstance& instance);

inline double real_at(const Values& values, int row, int column) {
  return std::visit([&](const auto& matrix) { return static_cast<double>(matrix(row, column)); },
                    values);
}

/// The linear cost of a facility at a location, with the cost of moving there.
double own_cost(const ConstrainedInstance& instance, int facility, int location);

bool has_whole_costs(const ConstrainedInstance& instance);

/// The short decimal that `value` is but for rounding, if there is one: 0.3 for 3 * 0.1.
double tidied(double value);

/// Sizes and capacities in a unit that makes them whole, so that 0.1 + 0.2 fits into 0.3.
struct Loads {
  explicit Loads(const ConstrainedInstance& instance);

  [[nodiscard]] bool fits_alone(int facility, int location) const {
    return given_sizes[facility] <= given_capacities[location];
  }

  std::vector<std::int64_t> given_sizes;
  std::vector<std::int64_t> given_capacities;
  /// The sizes and capacities that the solvers use. If all facilities have one size, or no two fit
  /// one location, each size is 1 and a capacity is a number of facilities.
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> capacities;
  bool exclusive = false;
};

/// Widens the range slightly, so that a distance of 0.1 + 0.2 counts as within 0.3.
Separation with_tolerance(Separation separation);

/// A phrase such as "Saw within 5 of Lathe".
std::string describe(const Instance& instance, const Separation& separation);

inline std::string describe_move_limit(int moves) {
  return fmt::format("at most {} move{}", moves, moves == 1 ? "" : "s");
}

/// A list such as "Saw, Lathe and 3 more".
std::string list_of(const std::vector<std::string>& names, const char* separator = ", ",
                    std::size_t most = 8);

}  // namespace qapx::qap::detail
