#include "qapx/core/qap/model/constrained_instance.hpp"

#include <algorithm>
#include <bit>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/checks.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"

namespace qapx::qap {
namespace {

using detail::real_at;
using detail::TermView;

void validate_amounts(std::span<const double> amounts, int count, const char* what) {
  if (!amounts.empty() && std::ssize(amounts) != count) {
    throw InputError("there are {} {}, but {} are needed", amounts.size(), what, count);
  }
  for (const double amount : amounts) {
    if (!std::isfinite(amount) || amount < 0)
      throw InputError("the {} must be finite and not negative, but one is {}", what, amount);
  }
}

void validate_terms(const ConstrainedInstance& instance) {
  const int m = instance.facilities();
  const int n = instance.locations();
  for (const auto& [flow, distance, weight] : detail::terms_of(instance)) {
    detail::validate_matrix(flow, "flow", m, m);
    detail::validate_matrix(distance, "distance", n, n);
    if (!std::isfinite(weight)) throw InputError("a weight is {}; give a finite one", weight);
  }
}

void require_locations(const ConstrainedInstance& instance, std::span<const int> assignment) {
  if (std::ssize(assignment) != instance.facilities()) {
    throw InputError("the solution places {} facilities, but the instance has {}",
                     assignment.size(), instance.facilities());
  }
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    detail::require_in_range(instance, {facility, assignment[facility]});
  }
}

void add_overloads(const ConstrainedInstance& instance, std::span<const int> at,
                   std::vector<std::string>& broken) {
  const detail::Loads loads(instance);
  std::vector<std::int64_t> room = loads.given_capacities;
  std::vector<std::vector<std::string>> tenants(instance.locations());
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    room[at[facility]] -= loads.given_sizes[facility];
    tenants[at[facility]].push_back(instance.base.facility_name(facility));
  }
  for (int location = 0; location < instance.locations(); ++location) {
    if (room[location] >= 0 && (instance.may_share() || tenants[location].size() < 2)) continue;
    broken.push_back(fmt::format("the room at {}, which has {}",
                                 instance.base.location_name(location),
                                 detail::list_of(tenants[location])));
  }
}

/// The weighted sum of one side of all terms.
Values summed(const std::vector<TermView>& terms, bool flows) {
  const int n = rows(flows ? terms[0].flow : terms[0].distance);
  Matrix<double> sum(n, n);
  for (const TermView& term : terms) {
    const Matrix<double> part = detail::as_reals(flows ? term.flow : term.distance);
    for (std::size_t k = 0; k < part.values().size(); ++k)
      sum.values()[k] += term.weight * part.values()[k];
  }
  for (double& value : sum.values()) value = detail::tidied(value);
  return detail::whole_where_possible(std::move(sum));
}

bool share_distances(const std::vector<TermView>& terms) {
  return std::ranges::all_of(terms, [&](const auto& t) { return t.distance == terms[0].distance; });
}

bool share_flows(const std::vector<TermView>& terms) {
  return std::ranges::all_of(terms, [&](const auto& t) { return t.flow == terms[0].flow; });
}

}  // namespace

void validate(const ConstrainedInstance& instance) {
  const Instance& base = instance.base;
  const int m = instance.facilities();
  const int n = instance.locations();
  detail::validate_counts(base, kMaxSize, instance.may_share());
  validate_terms(instance);
  if (base.has_linear()) detail::validate_matrix(base.linear, "linear cost", m, n);
  detail::validate_constraints(base, instance.may_share());
  validate_amounts(instance.capacities, n, "capacities");
  validate_amounts(instance.sizes, m, "sizes");
  validate_amounts(instance.move_costs, m, "move costs");
  if (!instance.sizes.empty() && instance.capacities.empty())
    throw InputError("the facilities have sizes, but the locations have no capacities");
  for (const auto [first, second, least, most] : instance.separations) {
    for (const int facility : {first, second}) detail::require_in_range(base, {facility, 0});
    if (first == second)
      throw InputError("a separation names the facility {} twice", base.facility_name(first));
    if (!(least <= most) || (std::isinf(least) && std::isinf(most)))
      throw InputError("a separation from {} to {} is no finite range", least, most);
  }
  if (instance.max_moves.value_or(0) < 0)
    throw InputError("{} {}: give 0 or more", option_name("max_moves"), *instance.max_moves);
  if (instance.origin.empty() && (instance.max_moves || !instance.move_costs.empty()))
    throw InputError("a limit or a cost on moves needs the layout from which they count");
  if (!instance.origin.empty()) require_locations(instance, instance.origin);
}

Number objective(const ConstrainedInstance& instance, std::span<const int> assignment) {
  require_locations(instance, assignment);
  long double total = 0;
  for (int i = 0; i < instance.facilities(); ++i)
    total += detail::own_cost(instance, i, assignment[i]);
  for (const TermView& term : detail::terms_of(instance)) {
    const auto sum = [&](const auto& flow, const auto& distance) {
      long double part = 0;
      for (int i = 0; i < flow.rows(); ++i) {
        for (int j = 0; j < flow.rows(); ++j)
          part += static_cast<long double>(flow(i, j)) * distance(assignment[i], assignment[j]);
      }
      return part;
    };
    total += term.weight * std::visit(sum, term.flow, term.distance);
  }
  if (detail::has_whole_costs(instance) && std::abs(total) <= kMaxCost)
    return static_cast<std::int64_t>(total);
  return detail::tidied(static_cast<double>(total));
}

std::vector<std::string> broken_constraints(const ConstrainedInstance& instance,
                                            std::span<const int> assignment) {
  require_locations(instance, assignment);
  const Instance& base = instance.base;
  std::vector<std::string> broken;
  for (const auto [facility, location] : base.pins) {
    if (assignment[facility] == location) continue;
    broken.push_back(
        fmt::format("{} fixed to {}", base.facility_name(facility), base.location_name(location)));
  }
  for (const auto [facility, location] : base.bans) {
    if (assignment[facility] != location) continue;
    broken.push_back(fmt::format("{} not allowed at {}", base.facility_name(facility),
                                 base.location_name(location)));
  }
  add_overloads(instance, assignment, broken);
  for (const Separation& separation : instance.separations) {
    const auto [first, second, least, most] = detail::with_tolerance(separation);
    const double there = real_at(base.distance, assignment[first], assignment[second]);
    const double back = real_at(base.distance, assignment[second], assignment[first]);
    if (std::min(there, back) < least || std::max(there, back) > most)
      broken.push_back(detail::describe(base, separation));
  }
  if (instance.max_moves && moves_between(instance.origin, assignment) > *instance.max_moves)
    broken.push_back(detail::describe_move_limit(*instance.max_moves));
  return broken;
}

int moves_between(std::span<const int> one, std::span<const int> other) {
  int moves = 0;
  for (std::size_t k = 0; k < one.size(); ++k) moves += one[k] != other[k] ? 1 : 0;
  return moves;
}

std::string beyond_plain(const ConstrainedInstance& instance) {
  if (!instance.separations.empty()) return "separations";
  if (instance.max_moves.value_or(kMaxSize) < instance.facilities()) return "a limit on moves";
  if (!detail::Loads(instance).exclusive) return "locations that facilities share";
  const std::vector<TermView> terms = detail::terms_of(instance);
  return share_distances(terms) || share_flows(terms) ? "" : "several pairs of flows and distances";
}

Instance plain_form(const ConstrainedInstance& instance) {
  Instance plain = instance.base;
  if (const auto terms = detail::terms_of(instance); terms.size() > 1 || instance.weight != 1) {
    const bool flows = share_distances(terms);
    (flows ? plain.flow : plain.distance) = summed(terms, flows);
  }
  const detail::Loads loads(instance);
  Matrix<double> own(instance.move_costs.empty() ? 0 : plain.facilities(), plain.locations());
  for (int i = 0; i < plain.facilities(); ++i) {
    for (int l = 0; l < plain.locations(); ++l) {
      if (!loads.fits_alone(i, l)) plain.bans.push_back({i, l});
      if (!own.empty()) own(i, l) = detail::tidied(detail::own_cost(instance, i, l));
    }
  }
  if (!own.empty()) plain.linear = detail::whole_where_possible(std::move(own));
  return plain;
}

std::uint64_t fingerprint(const ConstrainedInstance& instance) {
  const Instance& base = instance.base;
  std::uint64_t hash = subkey(base.facilities(), base.locations());
  const auto add = [&](auto... values) {
    ((hash = subkey(hash, std::bit_cast<std::uint64_t>(static_cast<double>(values)))), ...);
  };
  const auto add_all = [&](const auto& values) {
    add(values.size());
    for (const auto value : values) add(value);
  };
  const auto add_matrix = [&](const auto& matrix) { add_all(matrix.values()); };
  for (const TermView& term : detail::terms_of(instance)) {
    std::visit(add_matrix, term.flow);
    std::visit(add_matrix, term.distance);
    add(term.weight);
  }
  std::visit(add_matrix, base.linear);
  add(base.maximize, instance.may_share(), instance.max_moves.value_or(-1), base.pins.size());
  for (const auto* pairings : {&base.pins, &base.bans}) {
    for (const auto [facility, location] : *pairings) add(facility, location);
  }
  for (const auto* amounts : {&instance.capacities, &instance.sizes, &instance.move_costs})
    add_all(*amounts);
  for (const auto [first, second, least, most] : instance.separations)
    add(first, second, least, most);
  if (instance.max_moves || !instance.move_costs.empty()) add_all(instance.origin);
  return hash;
}

}  // namespace qapx::qap
