#include "qapx/core/qap/model/detail/terms.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "qapx/core/qap/model/decimal.hpp"

namespace qapx::qap::detail {
namespace {

/// A power of ten that makes all `amounts` whole, or else a power of two that nearly does. Their
/// sum then fits 60 bits.
double whole_unit(const std::vector<double>& amounts) {
  Matrix<double> row(1, static_cast<int>(amounts.size()));
  std::ranges::copy(amounts, row.values().begin());
  const double most = 0x1p46 / std::max(std::ranges::max(amounts), 1e-200);
  const std::optional<double> exact = decimal_multiplier(std::move(row));
  return exact && *exact <= most ? *exact : std::ldexp(1.0, std::ilogb(most));
}

}  // namespace

std::vector<TermView> terms_of(const ConstrainedInstance& instance) {
  const Instance& base = instance.base;
  std::vector<TermView> terms{{base.flow, base.distance, instance.weight}};
  for (const Term& term : instance.terms) {
    terms.push_back({rows(term.flow) > 0 ? term.flow : base.flow,
                     rows(term.distance) > 0 ? term.distance : base.distance, term.weight});
  }
  return terms;
}

double own_cost(const ConstrainedInstance& instance, int facility, int location) {
  const Instance& base = instance.base;
  const double cost = base.has_linear() ? real_at(base.linear, facility, location) : 0;
  if (instance.move_costs.empty() || instance.origin[facility] == location) return cost;
  return cost + (base.maximize ? -1 : 1) * instance.move_costs[facility];
}

bool has_whole_costs(const ConstrainedInstance& instance) {
  const auto is_whole = [](double value) { return value == std::floor(value); };
  const auto has_integers = [](const Values& values) {
    return std::holds_alternative<Matrix<std::int64_t>>(values) || rows(values) == 0;
  };
  return has_integers(instance.base.linear) && std::ranges::all_of(instance.move_costs, is_whole) &&
         std::ranges::all_of(terms_of(instance), [&](const TermView& term) {
           return has_integers(term.flow) && has_integers(term.distance) && is_whole(term.weight);
         });
}

double tidied(double value) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  for (const double power : {1e3, 1e6, 1e9}) {
    const double decimal = std::rint(value * power) / power;
    if (std::abs(decimal - value) <= kRounding * std::abs(value)) return decimal;
  }
  return value;
}

Loads::Loads(const ConstrainedInstance& instance) {
  const int m = instance.facilities();
  std::vector<double> amounts = instance.sizes;
  amounts.resize(m, 1);
  // Room beyond what all facilities take makes no difference, and must not coarsen the unit.
  const double enough = 2 * m * std::ranges::max(amounts);
  for (const double capacity : instance.capacities) amounts.push_back(std::min(capacity, enough));
  amounts.resize(m + instance.locations(), 1);
  const double unit = whole_unit(amounts);
  for (int k = 0; k < std::ssize(amounts); ++k) {
    (k < m ? given_sizes : given_capacities).push_back(std::llrint(amounts[k] * unit));
  }

  std::vector<std::int64_t> rising = given_sizes;
  std::ranges::sort(rising);
  exclusive =
      !instance.may_share() || m == 1 || rising[0] + rising[1] > std::ranges::max(given_capacities);
  sizes = given_sizes;
  capacities = given_capacities;
  if (!exclusive && (rising.front() != rising.back() || rising.front() == 0)) return;
  std::ranges::fill(sizes, 1);
  for (std::int64_t& capacity : capacities) {
    capacity = exclusive ? (capacity >= rising.front() ? 1 : 0) : capacity / rising.front();
  }
}

Separation with_tolerance(Separation separation) {
  constexpr double kSlack = 1e-12;
  separation.least -= kSlack * std::abs(separation.least);
  separation.most += kSlack * std::abs(separation.most);
  return separation;
}

std::string describe(const Instance& instance, const Separation& separation) {
  const auto [first, second, least, most] = separation;
  const std::string range = std::isinf(least)  ? fmt::format("within {} of", most)
                            : std::isinf(most) ? fmt::format("at least {} from", least)
                                               : fmt::format("{} to {} from", least, most);
  return fmt::format("{} {} {}", instance.facility_name(first), range,
                     instance.facility_name(second));
}

std::string list_of(const std::vector<std::string>& names, const char* separator,
                    std::size_t most) {
  if (names.size() <= most + 1) return fmt::format("{}", fmt::join(names, separator));
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(most), separator),
                     names.size() - most);
}

}  // namespace qapx::qap::detail
