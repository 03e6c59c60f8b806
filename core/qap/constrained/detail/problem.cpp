#include "qapx/core/qap/constrained/detail/problem.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"

namespace qapx::qap::detail {
namespace {

/// Appends `own` times the matrix plus `mirror` times its transpose.
void append_blend(std::vector<double>& table, const Matrix<double>& matrix, double own,
                  double mirror) {
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j < matrix.rows(); ++j)
      table.push_back(own * matrix(i, j) + (mirror == 0 ? 0 : mirror * matrix(j, i)));
  }
}

double largest_magnitude(std::span<const double> values) {
  double most = 0;
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

void add_term(ConstrainedProblem& problem, const TermView& term, double sign) {
  Matrix<double> flow = as_reals(term.flow);
  const Matrix<double> distance = as_reals(term.distance);
  const double weight = sign * term.weight;
  double total_flow = 0;
  for (const double value : flow.values()) total_flow += std::abs(value);
  problem.shape.ceiling += std::abs(weight) * total_flow * largest_magnitude(distance.values());
  for (int i = 0; i < flow.rows(); ++i) {
    for (int l = 0; l < distance.rows(); ++l)
      problem.linear[i * distance.rows() + l] += weight * flow(i, i) * distance(l, l);
    flow(i, i) = 0;
  }
  const auto add = [&](double own_flow, double mirror_flow, double own, double mirror) {
    append_blend(problem.flows, flow, own_flow, mirror_flow);
    append_blend(problem.distances, distance, own, mirror);
    for (int k = 0; k < distance.rows(); ++k) {
      for (int l = 0; l < distance.rows(); ++l)
        problem.round_trips.push_back(
            (own + mirror) * (distance(k, l) + distance(l, k) - distance(k, k) - distance(l, l)));
    }
    ++problem.shape.terms;
  };
  if (is_symmetric(distance)) return add(weight, weight, 1, 0);
  if (is_symmetric(flow)) return add(weight, 0, 1, 1);
  add(weight, 0, 1, 0);
  add(0, weight, 0, 1);
}

void add_costs(ConstrainedProblem& problem, const ConstrainedInstance& instance) {
  ConstrainedShape& shape = problem.shape;
  const double sign = instance.base.maximize ? -1 : 1;
  for (int i = 0; i < shape.m; ++i) {
    for (int l = 0; l < shape.n; ++l) problem.linear.push_back(sign * own_cost(instance, i, l));
  }
  shape.ceiling = shape.m * largest_magnitude(problem.linear);
  for (const TermView& term : terms_of(instance)) add_term(problem, term, sign);

  const bool whole = has_whole_costs(instance);
  // A double holds multiples of 1/2 exactly up to 2^52, and a move's change is a sum of four costs.
  if (!(shape.ceiling < (whole ? 0x1p50 : 1e290))) {
    throw InputError(
        "costs may reach {:.2e}, which the search under constraints cannot hold exactly; give the "
        "flows or the distances in a larger unit",
        shape.ceiling);
  }
  shape.margin = whole ? 0.75 : std::max(1e-14 * shape.ceiling, 1e-300);
  shape.ceiling = 2 * shape.ceiling + 4 * shape.margin;
}

void add_bans(ConstrainedProblem& problem, const Instance& base, const Loads& loads) {
  const int n = problem.shape.n;
  for (int i = 0; i < problem.shape.m; ++i) {
    for (int l = 0; l < n; ++l) problem.banned.push_back(loads.fits_alone(i, l) ? 0 : 1);
  }
  for (const auto [facility, location] : base.bans) problem.banned[facility * n + location] = 1;
  for (const auto [facility, location] : base.pins) {
    for (int l = 0; l < n; ++l) problem.banned[facility * n + l] |= l != location ? 1 : 0;
  }
}

double typical_change(const ConstrainedTables& tables) {
  constexpr int kSamples = 256;
  Random random(0);
  double total = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const int i = random.below(tables.m);
    const int from = random.below(tables.n);
    const int to = random.below(tables.n);
    double change = tables.linear[tables.cell(i, to)] - tables.linear[tables.cell(i, from)];
    for (int j = 0; j < tables.m; ++j) {
      const int there = random.below(tables.n);
      change += tables.pair_cost(i, j, to, there) - tables.pair_cost(i, j, from, there);
    }
    total += std::abs(change);
  }
  return total > 0 ? total / kSamples : 1;
}

}  // namespace

ConstrainedProblem::ConstrainedProblem(const ConstrainedInstance& instance)
    : shape{instance.facilities(), instance.locations()} {
  add_costs(*this, instance);
  const Loads loads(instance);
  add_bans(*this, instance.base, loads);
  sizes = loads.sizes;
  capacities = loads.capacities;
  const std::int64_t total = std::reduce(sizes.begin(), sizes.end());
  shape.unit_sizes = std::ranges::count(sizes, 1) == shape.m;
  shape.has_room = !shape.unit_sizes || total < std::reduce(capacities.begin(), capacities.end());
  shape.typical_size = std::max(1.0, static_cast<double>(total) / shape.m);

  set_separations(instance.separations);
  if (!tethers.empty()) {
    append_blend(spans, as_reals(instance.base.distance), 1, 0);
    shape.typical_span = std::max(largest_magnitude(spans) / 3, 1e-300);
  }
  shape.limits_moves = instance.max_moves.value_or(shape.m) < shape.m;
  if (shape.limits_moves) add_reference(instance.origin, {0, instance.max_moves.value_or(0)});
  shape.typical_change = typical_change(tables());
}

ConstrainedTables ConstrainedProblem::tables() const {
  return with_arrays(*this, [&](const auto&... arrays) {
    return ConstrainedTables{shape, arrays.data()..., static_cast<int>(differences.size())};
  });
}

double ConstrainedProblem::cost(std::span<const int> at) const {
  const ConstrainedTables view = tables();
  double total = 0;
  for (int i = 0; i < shape.m; ++i) {
    double row = linear[view.cell(i, at[i])];
    for (int j = 0; j < i; ++j) row += view.pair_cost(i, j, at[i], at[j]);
    total += row;
  }
  return total;
}

bool ConstrainedProblem::is_feasible(std::span<const int> at) const {
  const ConstrainedTables view = tables();
  std::vector<std::int64_t> room = capacities;
  for (int i = 0; i < shape.m; ++i) {
    room[at[i]] -= sizes[i];
    if (room[at[i]] < 0 || banned[view.cell(i, at[i])] != 0) return false;
    if (view.breaches(at.data(), i, at[i]) > 0) return false;
  }
  for (int r = 0; r < view.reference_count; ++r) {
    if (differences[r].excess(moves_between(at, {view.reference(r), at.size()})) > 0) return false;
  }
  return true;
}

void ConstrainedProblem::set_separations(std::span<const Separation> separations) {
  std::vector<std::vector<Tether>> of_facility(shape.m);
  for (const Separation& separation : separations) {
    const auto [first, second, least, most] = with_tolerance(separation);
    of_facility[first].push_back({second, least, most});
    of_facility[second].push_back({first, least, most});
  }
  tethers.clear();
  tether_starts = {0};
  for (const std::vector<Tether>& own : of_facility) {
    tethers.insert(tethers.end(), own.begin(), own.end());
    tether_starts.push_back(static_cast<int>(tethers.size()));
  }
}

void ConstrainedProblem::add_reference(std::span<const int> layout, Differences allowed) {
  references.insert(references.end(), layout.begin(), layout.end());
  differences.push_back(allowed);
}

}  // namespace qapx::qap::detail
