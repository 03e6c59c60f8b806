#include "qapx/core/qap/model/formulation.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/qap/model/bans.hpp"
#include "qapx/core/qap/model/detail/subproblem.hpp"

namespace qapx::qap {
namespace {

/// The scaled entries in the top left corner of a `size` x `size` matrix of zeros.
Matrix<Cost> scaled(const Values& values, const Factor& factor, int size) {
  const auto* const whole = std::get_if<Matrix<Cost>>(&values);
  if (whole != nullptr && factor.is_one() && whole->rows() == size && whole->columns() == size)
    return *whole;
  Matrix<Cost> result(size, size);
  std::visit(
      [&](const auto& matrix) {
        for (int i = 0; i < matrix.rows(); ++i) {
          std::ranges::transform(matrix.row(i), &result(i, 0), factor);
        }
      },
      values);
  return result;
}

std::vector<int> pinned_facilities(const Instance& instance) {
  std::vector<int> facilities;
  facilities.reserve(instance.pins.size());
  for (const Pairing& pin : instance.pins) facilities.push_back(pin.facility);
  return facilities;
}

int position(const std::vector<int>& ascending, int value) {
  const auto found = std::ranges::lower_bound(ascending, value);
  return found != ascending.end() && *found == value ? static_cast<int>(found - ascending.begin())
                                                     : kNobody;
}

/// The objective's definition, with each entry passed through its matrix's function.
template <class Sum, class Convert>
Sum sum_terms(const Instance& instance, std::span<const int> at, const Convert& of_flow,
              const Convert& of_distance, const Convert& of_linear) {
  const auto sum = [&](const auto& flow, const auto& distance, const auto& linear) {
    Sum total = 0;
    for (int i = 0; i < flow.rows(); ++i) {
      if (!linear.empty()) total += of_linear(linear(i, at[i]));
      for (int j = 0; j < flow.rows(); ++j) {
        if (flow(i, j) != 0) total += of_flow(flow(i, j)) * of_distance(distance(at[i], at[j]));
      }
    }
    return total;
  };
  return std::visit(sum, instance.flow, instance.distance, instance.linear);
}

long double to_long_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

}  // namespace

Formulation::Formulation(Instance instance) : instance_(std::move(instance)) {
  validate(instance_);
  scaling_ = choose_scaling(instance_, penalty_headroom(instance_));

  pinned_.assign(instance_.facilities(), kNobody);
  for (const auto [facility, location] : instance_.pins) pinned_[facility] = location;
  facilities_ = detail::others(pinned_facilities(instance_), instance_.locations());
  locations_ = detail::others(pinned_, instance_.locations());

  problem_ = scaled_problem();
  if (!instance_.pins.empty()) {
    problem_ = detail::subproblem(problem_, instance_.pins).problem;
    validate(problem_);
  }
  if (!instance_.bans.empty()) {
    feasible_start_ = encode(find_feasible(instance_));
    ceiling_ = add_penalties(problem_, bans_of_problem());
  }
}

Problem Formulation::scaled_problem() const {
  const int n = instance_.locations();
  Problem problem{scaled(instance_.flow, scaling_.flow, n),
                  scaled(instance_.distance, scaling_.distance, n),
                  scaled(instance_.linear, scaling_.linear, instance_.has_linear() ? n : 0)};
  validate(problem);  // From here on, no part of a permutation's cost can overflow.
  if (instance_.maximize) {
    for (Cost& entry : problem.flow.values()) entry = -entry;
    for (Cost& entry : problem.linear.values()) entry = -entry;
  }
  return problem;
}

std::vector<Pairing> Formulation::bans_of_problem() const {
  std::vector<Pairing> bans;
  for (const auto [facility, location] : instance_.bans) {
    const Pairing ban{position(facilities_, facility), position(locations_, location)};
    if (ban.facility != kNobody && ban.location != kNobody) bans.push_back(ban);
  }
  return bans;
}

Assignment Formulation::decode(std::span<const int> permutation) const {
  Assignment assignment = pinned_;
  for (int i = 0; i < problem_.size() && facilities_[i] < instance_.facilities(); ++i) {
    assignment[facilities_[i]] = locations_[permutation[i]];
  }
  return assignment;
}

Permutation Formulation::encode(std::span<const int> assignment) const {
  require_feasible(instance_, assignment);
  Permutation permutation;
  for (int facility = 0; facility < instance_.facilities(); ++facility) {
    if (pinned_[facility] == kNobody)
      permutation.push_back(position(locations_, assignment[facility]));
  }
  for (const int spare : detail::others(permutation, problem_.size())) permutation.push_back(spare);
  return permutation;
}

Number Formulation::objective(std::span<const int> assignment) const {
  require_assignment(instance_, assignment);
  if (scaling_.kind == Scaling::Kind::whole) {
    const auto as_is = [](auto entry) { return static_cast<Cost>(entry); };
    return sum_terms<Cost>(instance_, assignment, as_is, as_is, as_is);
  }
  if (exact()) {  // Summing decimals as integers gives 0.3, not 0.30000000000000004.
    return to_objective(sign() * sum_terms<Cost>(instance_, assignment, scaling_.flow,
                                                 scaling_.distance, scaling_.linear));
  }
  const auto as_is = [](long double entry) { return entry; };
  return static_cast<double>(sum_terms<long double>(instance_, assignment, as_is, as_is, as_is));
}

Number Formulation::to_objective(Cost cost) const {
  if (scaling_.kind == Scaling::Kind::whole) return sign() * cost;
  return static_cast<double>(sign() * cost * scaling_.numerator / scaling_.denominator);
}

Number Formulation::to_bound(Cost lower_bound) const {
  if (exact()) return to_objective(lower_bound);
  return to_double(to_objective(lower_bound)) - sign() * scaling_.error;
}

Cost Formulation::to_target(const Number& objective) const {
  // Bisection agrees with `to_objective` to the last digit, which a multiplication would not.
  const long double goal = sign() * to_long_double(objective) + scaling_.error;
  Cost reaching = -kMaxCost - 1;
  Cost missing = ceiling_ + 1;
  while (missing - reaching > 1) {
    const Cost middle = reaching + (missing - reaching) / 2;
    (sign() * to_long_double(to_objective(middle)) <= goal ? reaching : missing) = middle;
  }
  return reaching;
}

}  // namespace qapx::qap
