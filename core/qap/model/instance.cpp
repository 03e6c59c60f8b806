#include "qapx/core/qap/model/instance.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/detail/checks.hpp"
#include "qapx/core/qap/model/detail/labels.hpp"

namespace qapx::qap {

void detail::validate_matrix(const Values& values, const char* name, int height, int width) {
  if (rows(values) != height || columns(values) != width) {
    throw InputError("the {} matrix is {} x {}, but must be {} x {}", name, rows(values),
                     columns(values), height, width);
  }
  const auto* reals = std::get_if<Matrix<double>>(&values);
  if (reals == nullptr) return;
  const auto entries = reals->values();
  const auto bad = std::ranges::find_if(entries, [](double x) { return !std::isfinite(x); });
  if (bad != entries.end()) {
    const auto at = bad - entries.begin();
    throw InputError("the {} matrix has {} in row {}, column {}; give a finite value", name, *bad,
                     at / width + 1, at % width + 1);
  }
}

std::string Instance::facility_name(int facility) const {
  return detail::label_of(facility_labels, facility);
}

std::string Instance::location_name(int location) const {
  return detail::label_of(location_labels, location);
}

void validate(const Instance& instance) {
  const int m = instance.facilities();
  const int n = instance.locations();
  detail::validate_counts(instance, kMaxSize);
  detail::validate_matrix(instance.flow, "flow", m, m);
  detail::validate_matrix(instance.distance, "distance", n, n);
  if (instance.has_linear()) detail::validate_matrix(instance.linear, "linear cost", m, n);
  detail::validate_constraints(instance);
}

void require_assignment(const Instance& instance, std::span<const int> assignment) {
  detail::check_assignment(instance, assignment);
}

void require_feasible(const Instance& instance, std::span<const int> assignment) {
  detail::check_assignment(instance, assignment);
  detail::check_pins_and_bans(instance, assignment);
}

}  // namespace qapx::qap
