#include "qapx/core/qap/model/sparse_instance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/checks.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/labels.hpp"

namespace qapx::qap {
namespace {

constexpr int kMostAxes = 3;
constexpr int kMostLevels = 16;
/// The searches multiply flows by distances in single precision.
constexpr double kLargestEntry = 1e18;

auto values_of(const SparseMatrix& matrix) {
  return matrix.entries | std::views::transform(&Entry::value);
}

/// Whether `holds` for all the numbers that the distances are made of.
template <class Predicate>
bool all_distance_values(const Distances& distances, Predicate holds) {
  const auto all = [&](const auto& values) { return std::ranges::all_of(values, holds); };
  if (const auto* places = std::get_if<Coordinates>(&distances))
    return all(places->points.values());
  if (const auto* tree = std::get_if<Hierarchy>(&distances)) {
    return all(tree->costs) && all(tree->between.values());
  }
  if (const auto* graph = std::get_if<SparseMatrix>(&distances)) return all(values_of(*graph));
  return all(std::get<Matrix<double>>(distances).values());
}

/// The value's magnitude must be at most kLargestEntry.
bool is_whole_value(double value) { return value == static_cast<double>(static_cast<Cost>(value)); }

bool has_whole_distances(const Distances& distances) {
  const auto* places = std::get_if<Coordinates>(&distances);
  return (places == nullptr || places->metric == Metric::manhattan) &&
         all_distance_values(distances, is_whole_value);
}

void validate_entries(const SparseMatrix& matrix, const char* name, int height, int width) {
  if (matrix.rows != height || matrix.columns != width) {
    throw InputError("the {} matrix is {} x {}, but must be {} x {}", name, matrix.rows,
                     matrix.columns, height, width);
  }
  if (matrix.entries.size() > kMaxEntries) {
    throw InputError("the {} matrix has {} entries, beyond the limit of {}", name,
                     matrix.entries.size(), kMaxEntries);
  }
  for (const auto [row, column, value] : matrix.entries) {
    const bool inside = row >= 0 && row < height && column >= 0 && column < width;
    if (inside && std::abs(value) <= kLargestEntry) continue;
    throw InputError("the {} matrix has {} in row {}, column {}; {}", name, value, row + 1LL,
                     column + 1LL,
                     inside ? fmt::format("give a finite value within {:g}", kLargestEntry)
                            : fmt::format("it is {} x {}", height, width));
  }
}

void validate_hierarchy(const Hierarchy& tree) {
  const int levels = tree.parts.columns();
  if (levels < 1 || levels > kMostLevels || std::ssize(tree.costs) != levels + 1) {
    throw InputError("a hierarchy has 1 to {} levels and one cost more, not {} and {} costs",
                     kMostLevels, levels, tree.costs.size());
  }
  if (std::ranges::min(tree.parts.values()) < 0) {
    throw InputError("the parts of a hierarchy count from 0");
  }
  const int outermost = std::min(tree.between.rows(), tree.between.columns());
  for (int l = 0; l < tree.parts.rows() && !tree.between.empty(); ++l) {
    if (tree.parts(l, 0) < outermost && tree.between.rows() == tree.between.columns()) continue;
    throw InputError("the distances between parts need a row and a column for part {}",
                     tree.parts(l, 0));
  }
}

void validate_distances(const Distances& distances) {
  const int n = location_count(distances);
  if (const auto* places = std::get_if<Coordinates>(&distances)) {
    if (const int axes = places->points.columns(); axes < 1 || axes > kMostAxes) {
      throw InputError("the points have {} coordinates; give 1 to {}", axes, kMostAxes);
    }
  } else if (const auto* tree = std::get_if<Hierarchy>(&distances)) {
    validate_hierarchy(*tree);
  } else if (const auto* graph = std::get_if<SparseMatrix>(&distances)) {
    validate_entries(*graph, "distance", n, n);
  } else if (const int width = std::get<Matrix<double>>(distances).columns(); width != n) {
    throw InputError("the distance matrix is {0} x {1}, but must be {0} x {0}", n, width);
  }
  if (!all_distance_values(distances, [](double x) { return std::abs(x) <= kLargestEntry; })) {
    throw InputError("distances and coordinates must be finite, and within {:g}", kLargestEntry);
  }
}

void require_same_group(const SparseInstance& instance, int facility, int location) {
  if (instance.facility_groups.empty()) return;
  if (instance.facility_groups[facility] == instance.location_groups[location]) return;
  throw InputError("facility {} is at location {}, which belongs to another group",
                   instance.facility_name(facility), instance.location_name(location));
}

}  // namespace

Values detail::all_distances(const Distances& given) {
  if (const auto* places = std::get_if<Coordinates>(&given)) {
    return distances(whole_where_possible(places->points), places->metric);
  }
  const DistanceFunction distance(given);
  Matrix<double> table(location_count(given), location_count(given));
  for (int from = 0; from < table.rows(); ++from) {
    for (int to = 0; to < table.rows(); ++to) table(from, to) = distance(from, to);
  }
  return whole_where_possible(std::move(table));
}

int location_count(const Distances& distances) {
  if (const auto* places = std::get_if<Coordinates>(&distances)) return places->points.rows();
  if (const auto* tree = std::get_if<Hierarchy>(&distances)) return tree->parts.rows();
  if (const auto* graph = std::get_if<SparseMatrix>(&distances)) return graph->rows;
  return std::get<Matrix<double>>(distances).rows();
}

std::string SparseInstance::facility_name(int facility) const {
  return detail::label_of(facility_labels, facility);
}

std::string SparseInstance::location_name(int location) const {
  return detail::label_of(location_labels, location);
}

void validate(const SparseInstance& instance) {
  const int m = instance.facilities();
  const int n = instance.locations();
  detail::validate_counts(instance, kMaxSparseSize);
  validate_entries(instance.flow, "flow", m, m);
  validate_distances(instance.distance);
  if (!instance.linear.entries.empty()) validate_entries(instance.linear, "linear cost", m, n);
  detail::validate_constraints(instance);
  if (instance.facility_groups.empty() && instance.location_groups.empty()) return;
  if (std::ssize(instance.facility_groups) != m || std::ssize(instance.location_groups) != n) {
    throw InputError("give one group for each facility and each location, or none");
  }
  for (const auto [facility, location] : instance.pins) {
    require_same_group(instance, facility, location);
  }
}

void require_feasible(const SparseInstance& instance, std::span<const int> assignment) {
  detail::check_assignment(instance, assignment);
  detail::check_pins_and_bans(instance, assignment);
  for (int i = 0; i < instance.facilities(); ++i) require_same_group(instance, i, assignment[i]);
}

Number objective(const SparseInstance& instance, std::span<const int> assignment) {
  detail::check_assignment(instance, assignment);
  const detail::DistanceFunction distance(instance.distance);
  long double sum = 0;  // Its 64 bits hold any whole sum up to kMaxCost exactly.
  long double magnitudes = 0;
  const auto add = [&](long double term) {
    sum += term;
    magnitudes += std::abs(term);
  };
  for (const auto [i, j, flow] : instance.flow.entries) {
    add(static_cast<long double>(flow) * distance(assignment[i], assignment[j]));
  }
  for (const auto [i, location, cost] : instance.linear.entries) {
    if (assignment[i] == location) add(cost);
  }
  const bool whole = magnitudes <= kMaxCost && has_whole_distances(instance.distance) &&
                     std::ranges::all_of(values_of(instance.flow), is_whole_value) &&
                     std::ranges::all_of(values_of(instance.linear), is_whole_value);
  return whole ? Number(static_cast<Cost>(sum)) : Number(static_cast<double>(sum));
}

std::uint64_t fingerprint(const SparseInstance& instance) {
  std::uint64_t hash = subkey(instance.facilities(), instance.locations());
  const auto add = [&](double value) {
    hash = subkey(hash, std::bit_cast<std::uint64_t>(value));
    return true;
  };
  const auto add_entries = [&](const SparseMatrix& matrix) {
    std::uint64_t sum = 0;  // The order of the entries does not count.
    for (const auto [row, column, value] : matrix.entries) {
      sum += subkey(subkey(row, column), std::bit_cast<std::uint64_t>(value));
    }
    hash = subkey(hash, sum);
  };
  add(instance.maximize ? 1 : 0);
  add(static_cast<double>(instance.distance.index()));
  add_entries(instance.flow);
  add_entries(instance.linear);
  if (const auto* graph = std::get_if<SparseMatrix>(&instance.distance)) {
    add_entries(*graph);
  } else {
    all_distance_values(instance.distance, add);
  }
  if (const auto* places = std::get_if<Coordinates>(&instance.distance)) {
    add(static_cast<int>(places->metric));
  } else if (const auto* tree = std::get_if<Hierarchy>(&instance.distance)) {
    std::ranges::for_each(tree->parts.values(), add);
  }
  for (const auto* pairings : {&instance.pins, &instance.bans}) {
    SparseMatrix listed;
    for (const auto [facility, location] : *pairings)
      listed.entries.push_back({facility, location});
    add_entries(listed);
  }
  std::ranges::for_each(instance.facility_groups, add);
  std::ranges::for_each(instance.location_groups, add);
  return hash;
}

SparseInstance to_sparse(const Instance& instance) {
  return {.flow = detail::nonzeros(instance.flow),
          .distance = detail::as_reals(instance.distance),
          .linear = detail::nonzeros(instance.linear),
          .facility_labels = instance.facility_labels,
          .location_labels = instance.location_labels,
          .pins = instance.pins,
          .bans = instance.bans,
          .maximize = instance.maximize};
}

Instance detail::densified(const SparseInstance& instance) {
  return {filled(instance.flow),
          all_distances(instance.distance),
          instance.linear.entries.empty() ? Values() : filled(instance.linear),
          instance.facility_labels,
          instance.location_labels,
          instance.pins,
          instance.bans,
          instance.maximize};
}

Instance to_dense(const SparseInstance& instance) {
  validate(instance);
  detail::validate_counts(instance, kMaxSize);
  Instance dense = detail::densified(instance);
  for (int i = 0; i < std::ssize(instance.facility_groups); ++i) {
    for (int l = 0; l < instance.locations(); ++l) {
      if (instance.facility_groups[i] != instance.location_groups[l]) dense.bans.push_back({i, l});
    }
  }
  return dense;
}

}  // namespace qapx::qap
