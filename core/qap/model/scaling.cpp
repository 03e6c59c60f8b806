#include "qapx/core/qap/model/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/decimal.hpp"

namespace qapx::qap {
namespace {

using Real = long double;

template <class Visit>
void for_each_entry(const Values& values, const Visit& visit) {
  std::visit(
      [&](const auto& matrix) {
        for (const auto entry : matrix.values()) visit(static_cast<Real>(entry));
      },
      values);
}

struct Norms {
  Real largest = 0;
  Real sum = 0;

  void add(Real entry) {
    largest = std::max(largest, std::abs(entry));
    sum += std::abs(entry);
  }
};

Norms norms(const Values& values) {
  Norms result;
  for_each_entry(values, [&](Real entry) { result.add(entry); });
  return result;
}

/// The sizes of an instance's entries and of its objective.
struct Extent {
  Norms flow;
  Norms distance;
  Real objective = 0;  ///< Bounds the sum of the terms' magnitudes, even once pins are folded in.

  explicit Extent(const Instance& instance)
      : flow(norms(instance.flow)),
        distance(norms(instance.distance)),
        objective(flow.sum * distance.largest +
                  norms(instance.linear).largest * instance.facilities()) {}

  [[nodiscard]] bool is_quadratic() const { return flow.largest > 0 && distance.largest > 0; }
};

/// The factor that gives the smallest exact integers, if the entries are short decimals.
std::optional<Factor> exact_factor(const Values& values) {
  const auto multiplier = decimal_multiplier(values);
  if (!multiplier) return std::nullopt;
  Cost divisor = 0;
  bool fits = true;
  for_each_entry(values, [&](Real entry) {
    fits = fits && std::abs(entry) <= kMaxCost;
    if (fits && divisor != 1) divisor = std::gcd(divisor, Cost{std::llrint(entry * *multiplier)});
  });
  if (!fits) return std::nullopt;
  return Factor{*multiplier, std::max<Cost>(divisor, 1), 1};
}

/// Counts costs in the greatest unit that divides both the quadratic and the linear terms.
std::optional<Scaling> scale_exactly(const Instance& instance, const Extent& extent, Real budget) {
  const auto flow = exact_factor(instance.flow);
  const auto distance = exact_factor(instance.distance);
  const auto linear = exact_factor(instance.linear);
  if (!flow || !distance || !linear) return std::nullopt;
  Scaling scaling{Scaling::Kind::decimal, *flow, *distance, *linear};

  const Real quadratic_multiplier = flow->multiplier * distance->multiplier;
  scaling.denominator = std::max(quadratic_multiplier, linear->multiplier);
  const Real quadratic_step = scaling.denominator / quadratic_multiplier *
                              static_cast<Real>(flow->divisor) * distance->divisor;
  scaling.numerator = quadratic_step;
  if (instance.has_linear()) {
    const Real linear_step = scaling.denominator / linear->multiplier * linear->divisor;
    if (std::max(quadratic_step, linear_step) > kMaxCost) return std::nullopt;
    const Cost unit = std::gcd(std::llrint(quadratic_step), std::llrint(linear_step));
    const bool flow_is_smaller =
        extent.flow.largest * flow->value() <= extent.distance.largest * distance->value();
    (flow_is_smaller ? scaling.flow : scaling.distance).boost = std::llrint(quadratic_step) / unit;
    scaling.linear.boost = std::llrint(linear_step) / unit;
    scaling.numerator = unit;
  }
  if (extent.objective * scaling.denominator / scaling.numerator > budget) return std::nullopt;
  return scaling;
}

Real power_of_two_below(Real x) { return std::ldexp(Real{1}, std::ilogb(x)); }

/// Gives flows and distances equally many bits, unless one of them is exact in fewer.
Scaling share_bits(const Instance& instance, const Extent& extent, Real budget) {
  // Rounding can double a small entry, so a product may grow fourfold.
  const Real total = extent.objective > 0 ? budget / 4 / extent.objective : 1;
  Scaling scaling{Scaling::Kind::rounded, {0}, {0}, {power_of_two_below(total)}};
  if (extent.is_quadratic()) {
    const Real flow_share = std::sqrt(total * extent.distance.largest / extent.flow.largest);
    const auto flow = exact_factor(instance.flow);
    const auto distance = exact_factor(instance.distance);
    if (distance && distance->value() <= total / flow_share) {
      scaling.distance = *distance;
      scaling.flow = {power_of_two_below(total / distance->value())};
    } else {
      const bool flow_is_exact = flow && flow->value() <= flow_share;
      scaling.flow = flow_is_exact ? *flow : Factor{power_of_two_below(flow_share)};
      scaling.distance = {power_of_two_below(total / scaling.flow.value())};
    }
    scaling.linear = {scaling.flow.value() * scaling.distance.value()};
  }
  scaling.denominator = scaling.linear.value();
  return scaling;
}

struct Residuals {
  Norms norms;
  bool coarse = false;
};

/// Measures the rounding errors of a matrix. `rounded(entry)` is the value that the search uses for
/// an entry.
template <class T, class Round>
Residuals residuals_under(const Matrix<T>& matrix, const Round& rounded) {
  constexpr int kPercent = 100;
  Norms norms;
  std::size_t nonzero = 0;
  std::size_t spoilt = 0;
  for (const T entry : matrix.values()) {
    const auto residual = std::abs(rounded(entry) - entry);
    norms.add(residual);
    nonzero += entry != 0 ? 1 : 0;
    spoilt += residual * kPercent > std::abs(entry) ? 1 : 0;
  }
  return {norms, spoilt * kPercent > nonzero};
}

Residuals residuals(const Values& values, const Factor& factor) {
  if (factor.multiplier == 0) return {};  // The matrix is only ever multiplied by zeros.
  const Real step = 1 / factor.value();
  // Scaling by a power of two is exact, so it needs no long doubles, which are slow.
  if (factor.divisor == 1 && factor.multiplier == power_of_two_below(factor.multiplier)) {
    const auto* reals = std::get_if<Matrix<double>>(&values);
    if (reals == nullptr && step <= 1) return {};
    const auto unit = static_cast<double>(step);
    if (reals != nullptr && std::isnormal(unit))
      return residuals_under(*reals, [&](double entry) { return std::rint(entry / unit) * unit; });
  }
  const auto rounded = [&](Real entry) { return factor(entry) * step; };
  return std::visit([&](const auto& matrix) { return residuals_under(matrix, rounded); }, values);
}

/// With rounded entries f + e and d + g, a term is off by f g + e (d + g).
void bound_error(const Instance& instance, const Extent& extent, Scaling& scaling) {
  const Residuals flow = residuals(instance.flow, scaling.flow);
  const Residuals distance = residuals(instance.distance, scaling.distance);
  const Residuals linear = residuals(instance.linear, scaling.linear);
  const Real rounding = extent.flow.sum * distance.norms.largest +
                        flow.norms.sum * (extent.distance.largest + distance.norms.largest) +
                        linear.norms.largest * instance.facilities();
  // Objectives are summed in long double and reported in double precision.
  const Real terms = static_cast<Real>(instance.facilities()) * (instance.facilities() + 1);
  const Real arithmetic =
      2 * std::numeric_limits<double>::epsilon() + terms * std::numeric_limits<Real>::epsilon();
  scaling.error = static_cast<double>(rounding + arithmetic * (extent.objective + rounding));
  scaling.coarse = flow.coarse || distance.coarse || linear.coarse;
}

}  // namespace

Scaling choose_scaling(const Instance& instance, int headroom) {
  const auto is_whole = [](const Values& values) {
    return std::holds_alternative<Matrix<Cost>>(values) || rows(values) == 0;
  };
  if (is_whole(instance.flow) && is_whole(instance.distance) && is_whole(instance.linear))
    return {};

  const Extent extent(instance);
  if (extent.objective > std::numeric_limits<double>::max()) {
    throw InputError("costs may reach {:.2e} and overflow double precision; use a larger unit",
                     extent.objective);
  }
  const Real budget = static_cast<Real>(kMaxCost) / headroom - 1;
  if (const auto exact = scale_exactly(instance, extent, budget)) return *exact;
  Scaling scaling = share_bits(instance, extent, budget);
  bound_error(instance, extent, scaling);
  return scaling;
}

}  // namespace qapx::qap
