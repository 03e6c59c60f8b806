// The checks that dense and sparse instances share. Each throws InputError.
#pragma once

#include <span>
#include <vector>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/instance.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

void validate_matrix(const Values& values, const char* name, int height, int width);

/// With `sharing`, a location may hold several facilities.
template <class AnyInstance>
void validate_counts(const AnyInstance& instance, int most, bool sharing = false) {
  const int m = instance.facilities();
  const int n = instance.locations();
  if (m <= 0) throw InputError("there are no facilities to place");
  if (n > most) throw InputError("{} locations are beyond the limit of {}", n, most);
  if (sharing && m > most) throw InputError("{} facilities are beyond the limit of {}", m, most);
  if (m > n && !sharing) {
    throw InputError("{} facilities do not fit into {} locations: each needs its own", m, n);
  }
  if ((!instance.facility_labels.empty() && std::ssize(instance.facility_labels) != m) ||
      (!instance.location_labels.empty() && std::ssize(instance.location_labels) != n)) {
    throw InputError("give one label for each facility or location, or none");
  }
}

template <class AnyInstance>
void require_in_range(const AnyInstance& instance, Pairing pairing) {
  if (pairing.facility < 0 || pairing.facility >= instance.facilities() || pairing.location < 0 ||
      pairing.location >= instance.locations()) {
    throw InputError("facility {} at location {}: there are {} facilities and {} locations",
                     pairing.facility + 1LL, pairing.location + 1LL, instance.facilities(),
                     instance.locations());
  }
}

template <class AnyInstance>
void validate_constraints(const AnyInstance& instance, bool sharing = false) {
  std::vector<int> location_of(instance.facilities(), kNobody);
  std::vector<int> facility_at(instance.locations(), kNobody);
  for (const auto [facility, location] : instance.pins) {
    require_in_range(instance, {facility, location});
    if (const int other = location_of[facility]; other != kNobody && other != location) {
      throw InputError("contradictory pins: facility {} is fixed to both location {} and {}",
                       instance.facility_name(facility), instance.location_name(other),
                       instance.location_name(location));
    }
    if (const int other = facility_at[location]; other != kNobody && other != facility) {
      throw InputError("contradictory pins: facilities {} and {} are both fixed to location {}",
                       instance.facility_name(other), instance.facility_name(facility),
                       instance.location_name(location));
    }
    location_of[facility] = location;
    if (!sharing) facility_at[location] = facility;
  }
  for (const auto [facility, location] : instance.bans) {
    require_in_range(instance, {facility, location});
    if (location_of[facility] == location) {
      throw InputError("contradictory pins: facility {} is both fixed to and forbidden location {}",
                       instance.facility_name(facility), instance.location_name(location));
    }
  }
}

template <class AnyInstance>
void check_assignment(const AnyInstance& instance, std::span<const int> assignment) {
  if (std::ssize(assignment) != instance.facilities()) {
    throw InputError("the solution places {} facilities, but the instance has {}",
                     assignment.size(), instance.facilities());
  }
  std::vector<int> facility_at(instance.locations(), kNobody);
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    const int location = assignment[facility];
    require_in_range(instance, {facility, location});
    if (facility_at[location] != kNobody) {
      throw InputError("not a permutation: facilities {} and {} are both at location {}",
                       instance.facility_name(facility_at[location]),
                       instance.facility_name(facility), instance.location_name(location));
    }
    facility_at[location] = facility;
  }
}

template <class AnyInstance>
void check_pins_and_bans(const AnyInstance& instance, std::span<const int> assignment) {
  for (const auto [facility, location] : instance.pins) {
    if (assignment[facility] != location) {
      throw InputError(
          "facility {} is at location {}, but is fixed to {}", instance.facility_name(facility),
          instance.location_name(assignment[facility]), instance.location_name(location));
    }
  }
  for (const auto [facility, location] : instance.bans) {
    if (assignment[facility] == location) {
      throw InputError("facility {} is at location {}, which is forbidden",
                       instance.facility_name(facility), instance.location_name(location));
    }
  }
}

}  // namespace qapx::qap::detail
