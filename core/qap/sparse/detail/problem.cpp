#include "qapx/core/qap/sparse/detail/problem.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "qapx/core/qap/model/detail/symmetry.hpp"
#include "qapx/core/qap/sparse/detail/kd_tree.hpp"

namespace qapx::qap::detail {
namespace {

/// Up to this size a table is faster to read than hash tables are.
constexpr int kLargestGraphTable = 2048;

float main_sign(const SparseMatrix& matrix) {
  double sum = 0;
  for (const auto [row, column, value] : matrix.entries) sum += row == column ? 0 : value;
  return sum < 0 ? -1 : 1;
}

/// `size` rows without the diagonal, in which each linked pair stands twice.
Rows both_ways(const SparseMatrix& matrix, int size, float sign) {
  const Compressed forward(matrix);
  const Compressed backward(matrix, true);
  Rows rows;
  const auto merge = [&](int i, const auto& visit) {
    const std::span<const int> outs = forward.columns(i);
    const std::span<const int> ins = backward.columns(i);
    for (std::size_t o = 0, b = 0; o < outs.size() || b < ins.size();) {
      const int j = std::min(o < outs.size() ? outs[o] : size, b < ins.size() ? ins[b] : size);
      const double out = o < outs.size() && outs[o] == j ? forward.values(i)[o++] : 0;
      const double in = b < ins.size() && ins[b] == j ? backward.values(i)[b++] : 0;
      if (j != i) visit(j, out, in);
    }
  };
  std::size_t arcs = 0;
  for (int i = 0; i < matrix.rows; ++i) merge(i, [&](int, double, double) { ++arcs; });
  rows.to.reserve(arcs);
  rows.out.reserve(arcs);
  rows.in.reserve(arcs);
  for (int i = 0; i < size; rows.end_row(), ++i) {
    if (i >= matrix.rows) continue;
    merge(i, [&](int j, double out, double in) {
      rows.to.push_back(j);
      rows.out.push_back(sign * static_cast<float>(out));
      rows.in.push_back(sign * static_cast<float>(in));
    });
  }
  return rows;
}

void drop_direction(Rows& rows) {
  std::ranges::transform(rows.out, rows.in, rows.out.begin(),
                         [](float out, float in) { return (out + in) / 2; });
  rows.in = std::vector<float>();
}

/// If most distances have one value and all others are better, returns the others' differences from
/// it. The common value adds the same to every cost, so what remains is a graph matching problem.
std::optional<SparseMatrix> better_than_usual(const Matrix<double>& matrix, float factor) {
  const int n = matrix.rows();
  const auto by_cost = [factor](double distance) { return factor * distance; };
  if (n < 2) return std::nullopt;
  const double usual = std::ranges::max(matrix.row(0).subspan(1), {}, by_cost);
  SparseMatrix graph{n, n};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      if (i == j || matrix(i, j) == usual) continue;
      if (by_cost(matrix(i, j)) > by_cost(usual) ||
          4 * graph.entries.size() > matrix.values().size())
        return std::nullopt;
      graph.entries.push_back({i, j, matrix(i, j) - usual});
    }
  }
  return graph;
}

}  // namespace

SparseProblem::SparseProblem(const SparseInstance& given)
    : instance(given), exact_distance(given.distance) {
  const float sign = main_sign(instance.flow);
  factor = instance.maximize ? -sign : sign;
  flows = both_ways(instance.flow, instance.locations(), sign);
  if (!take_distances()) {
    drop_direction(flows);
    factor *= 2;
  }
  take_loops();
  take_linear();
  take_classes();

  const auto on_host = [](const auto& values) { return values.empty() ? nullptr : values.data(); };
  host = view_through(on_host);
  if (is_placement()) near = nearest_locations(*this);
  host = view_through(on_host);
}

bool SparseProblem::take_distances() {
  const auto take_table = [&](const Matrix<double>& matrix) {
    table.assign(matrix.values().begin(), matrix.values().end());
    table_size_ = matrix.rows();
    return !is_symmetric(matrix);
  };
  if (const auto* places = std::get_if<Coordinates>(&instance.distance)) {
    geometry = places->metric == Metric::manhattan ? Geometry::manhattan : Geometry::euclidean;
    points = as_points(places->points);
    return false;
  }
  if (const auto* tree = std::get_if<Hierarchy>(&instance.distance)) {
    geometry = Geometry::hierarchy;
    level_costs.assign(tree->costs.begin(), tree->costs.end());
    return take_table(tree->between);
  }
  if (const auto* graph = std::get_if<SparseMatrix>(&instance.distance)) return take_graph(*graph);
  const auto& matrix = std::get<Matrix<double>>(instance.distance);
  const std::span<const double> values = matrix.values();
  if (factor * std::reduce(values.begin(), values.end()) < 0) return take_graph(nonzeros(matrix));
  const std::optional<SparseMatrix> exceptions = better_than_usual(matrix, factor);
  return exceptions ? take_graph(*exceptions) : take_table(matrix);
}

bool SparseProblem::take_graph(const SparseMatrix& graph) {
  const float sign = main_sign(graph);
  factor *= sign;
  links = both_ways(graph, size(), sign);
  const bool directed = links.out != links.in;
  if (!directed) drop_direction(links);
  geometry = size() <= kLargestGraphTable ? Geometry::table : Geometry::graph;
  if (geometry == Geometry::graph) {
    link_slots.resize(2 * links.to.size() + size());
    host.links.starts = links.starts.data();
    host.link_slots = link_slots.data();
    for (int l = 0; l < size(); ++l) {
      for (const auto arc : links.arcs(l)) {
        link_slots[host.link_slot(l, links.to[arc])] = {links.to[arc], links.out[arc],
                                                        links.back(arc)};
      }
    }
    return directed;
  }
  table_size_ = size();
  table.resize(static_cast<std::size_t>(size()) * size());
  for (int l = 0; l < size(); ++l) {
    for (const auto arc : links.arcs(l)) table[l * size() + links.to[arc]] = links.out[arc];
  }
  return directed;
}

void SparseProblem::take_loops() {
  for (const auto [i, j, flow] : instance.flow.entries) {
    if (i != j) continue;
    loops.resize(size());
    loops[i] += static_cast<float>(instance.maximize ? -flow : flow);
  }
  for (int l = 0; l < std::ssize(loops); ++l) {
    own_distances.push_back(static_cast<float>(exact_distance(l, l)));
  }
}

void SparseProblem::take_linear() {
  if (instance.linear.entries.empty() && instance.bans.empty()) return;
  SparseMatrix costs{size(), size(), instance.linear.entries};
  for (Entry& entry : costs.entries) entry.value *= instance.maximize ? -1 : 1;
  for (const auto [i, location] : instance.bans) costs.entries.push_back({i, location, HUGE_VAL});
  const Compressed sums(costs);
  for (int i = 0; i < size(); linear.end_row(), ++i) {
    linear.to.insert(linear.to.end(), sums.columns(i).begin(), sums.columns(i).end());
    linear.out.insert(linear.out.end(), sums.values(i).begin(), sums.values(i).end());
  }
}

/// Each group is a class, and so is each pin.
void SparseProblem::take_classes() {
  if (instance.pins.empty() && instance.facility_groups.empty()) return;
  std::map<int, int> numbers;
  const auto number = [&](const std::vector<int>& groups, int k) {
    return numbers.try_emplace(groups.empty() ? 0 : groups[k], numbers.size()).first->second;
  };
  for (int k = 0; k < size(); ++k) {
    location_classes.push_back(number(instance.location_groups, k));
    facility_classes.push_back(k < facilities() ? number(instance.facility_groups, k) : kAnyClass);
  }
  auto classes = static_cast<int>(numbers.size());
  for (const auto [facility, location] : instance.pins) {
    facility_classes[facility] = location_classes[location] = classes++;
  }
  std::vector<std::uint32_t>& starts = class_members.starts;
  starts.resize(classes + 1);
  for (const int own : location_classes) ++starts[own];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  class_members.to.resize(size());
  for (int l = size() - 1; l >= 0; --l) class_members.to[--starts[location_classes[l]]] = l;
}

template <class Place>
SparseView SparseProblem::view_through(const Place& place) const {
  const auto rows = [&](const Rows& own) -> RowsView {
    return {place(own.starts), place(own.to), place(own.out), place(own.in)};
  };
  const auto* const tree = std::get_if<Hierarchy>(&instance.distance);
  const RowsView graph = rows(links);
  return {.size = size(),
          .facilities = facilities(),
          .factor = factor,
          .flows = rows(flows),
          .linear = rows(linear),
          .loops = place(loops),
          .own_distances = place(own_distances),
          .geometry = geometry,
          .points = place(points),
          .parts = tree != nullptr ? place(tree->parts.values()) : nullptr,
          .levels = tree != nullptr ? tree->parts.columns() : 0,
          .level_costs = place(level_costs),
          .table = place(table),
          .table_size = table_size_,
          .links = graph,
          .link_slots = place(link_slots),
          .near = is_matching() ? graph : rows(near),
          .facility_classes = place(facility_classes),
          .location_classes = place(location_classes),
          .class_members = rows(class_members)};
}

SparseView SparseProblem::view(const Device& device,
                               std::vector<std::shared_ptr<void>>& owners) const {
  if (!device.traits().is_gpu()) return host;
  return view_through([&](const auto& values) {
    using Value = std::ranges::range_value_t<decltype(values)>;
    const auto copy = std::make_shared<Buffer<Value>>(device, "qapx::qap::sparse", values.size());
    if (!values.empty()) copy->write(values);
    owners.push_back(copy);
    return copy->data();
  });
}

double SparseProblem::cost(std::span<const int> permutation) const {
  long double sum = 0;
  for (const auto [i, j, flow] : instance.flow.entries) {
    sum += flow * exact_distance(permutation[i], permutation[j]);
  }
  for (const auto [i, location, value] : instance.linear.entries) {
    if (permutation[i] == location) sum += value;
  }
  return static_cast<double>(instance.maximize ? -sum : sum);
}

}  // namespace qapx::qap::detail
