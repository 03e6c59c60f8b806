#include "qapx/io/qap/detail/sparse_files.hpp"

#include <algorithm>

#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/labelled_graph.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/qap/names.hpp"
#include "qapx/io/qap/values.hpp"

namespace qapx::io::detail {
namespace {

void ignore(std::string_view) {}

bool holds_points(const MatrixFile& file) {
  return file.table && (file.listed || is_point_list(*file.table));
}

bool holds_edges(const MatrixFile& file, const Warn& warn) {
  return !file.table || file.listed || is_edge_list(*file.table, kEdgeListHint, warn);
}

/// Columns of numbers without a header may be points too, which nobody would want far apart.
bool distance_is_graph(const InstanceFiles& files, const Warn& warn) {
  if (!files.distance.table) return true;
  if (holds_points(files.distance)) return false;
  const Table& table = *files.distance.table;
  bool by_shape = false;
  if (!is_edge_list(table, "", [&](std::string_view) { by_shape = true; })) return false;
  if (by_shape && files.maximize) {
    warn(fmt::format("{} is not square, and is read as edges; give points as --coordinates",
                     table.name()));
  }
  return !by_shape || files.maximize;
}

std::optional<Row> list_header(const Table& linear) {
  Row top = linear.row(linear.start());
  if (top.width() == 3 && top.column({"facility"}) && top.column({"location"})) return top;
  return std::nullopt;
}

void drop_gaps(ListedEdges& list) {
  std::vector<int> used;
  for (const auto& edge : list.edges) used.insert(used.end(), {edge.from, edge.to});
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  if (std::ssize(used) == list.facilities) return;
  for (auto& edge : list.edges) {
    for (int* end : {&edge.from, &edge.to})
      *end = static_cast<int>(std::ranges::lower_bound(used, *end) - used.begin());
  }
  for (const int position : used) list.names.push_back(std::to_string(position + *list.base));
  list.facilities = static_cast<int>(used.size());
  list.base.reset();
}

/// Numbers up to `positions` in a table count from 0 or 1, whether all of them occur or not.
/// Without `positions`, only those that occur count.
LabelledGraph read_edge_file(const InstanceFiles& files, const MatrixFile& file,
                             std::optional<int> positions) {
  LabelledGraph graph;
  if (file.table) {
    ListedEdges list = list_edges(*file.table, positions.value_or(qap::kMaxSparseSize),
                                  qap::kMaxSparseSize, files.warn);
    if (!positions) drop_gaps(list);
    graph = {list.matrix(), list.labels(), files.undirected, true};
    graph.merge_repeats(file.table->name(), files.warn);
  } else {
    graph = read_labelled_graph({.path = file.path,
                                 .needs_weights = true,
                                 .undirected = files.undirected,
                                 .warn = files.warn});
  }
  graph.make_directed();
  return graph;
}

void add_distances(const InstanceFiles& files, qap::SparseInstance& instance) {
  const MatrixFile& file = files.distance;
  if (holds_points(file)) {
    LabelledMatrix points = list_points(*file.table, qap::kMaxSparseSize);
    instance.distance = qap::Coordinates{qap::detail::as_reals(points.values),
                                         files.metric.value_or(qap::Metric::euclidean)};
    instance.location_labels = std::move(points.row_labels);
    return;
  }
  if (!distance_is_graph(files, files.warn)) {
    InstanceTables tables(files.warn);
    tables.add_distance(*file.table, files.metric);
    qap::Instance dense = std::move(tables).take();
    instance.distance = qap::detail::as_reals(dense.distance);
    instance.location_labels = std::move(dense.location_labels);
    return;
  }
  if (files.metric) throw InputError("{}: --metric needs coordinates", file.path.string());
  LabelledGraph graph = read_edge_file(files, file, std::nullopt);
  const auto n = static_cast<std::size_t>(graph.edges.rows);
  if (!files.maximize && graph.edges.entries.size() < n * (n - 1)) {
    files.warn(fmt::format("{} has {} of the {} ordered pairs; the others are at a distance of 0{}",
                           file.path.string(), graph.edges.entries.size(), n * (n - 1),
                           files.undirected ? "" : ". --undirected adds the reverse of each"));
  }
  instance.distance = std::move(graph.edges);
  instance.location_labels = std::move(graph.labels);
}

void add_flows(const InstanceFiles& files, qap::SparseInstance& instance) {
  if (holds_edges(files.flow, files.warn)) {
    LabelledGraph graph = read_edge_file(files, files.flow, instance.locations());
    instance.flow = std::move(graph.edges);
    instance.facility_labels = std::move(graph.labels);
    return;
  }
  InstanceTables tables(files.warn);
  tables.add_flow(*files.flow.table);
  qap::Instance dense = std::move(tables).take();
  instance.flow = qap::detail::nonzeros(dense.flow);
  instance.facility_labels = std::move(dense.facility_labels);
}

void add_linear_costs(const Table& table, qap::SparseInstance& instance) {
  const Names facilities("facility", instance.facility_labels, instance.facilities());
  const Names locations("location", instance.location_labels, instance.locations());
  instance.linear = {instance.facilities(), instance.locations()};
  if (const auto header = list_header(table)) {
    const int facility = *header->column({"facility"});
    const int location = *header->column({"location"});
    table.for_each_record(*header, [&](const Row& row) {
      instance.linear.entries.push_back({find_name(table, row, facility, facilities),
                                         find_name(table, row, location, locations),
                                         to_double(table.number(row, 3 - facility - location))});
    });
    return;
  }
  const LabelledMatrix costs = read_matrix(table);
  qap::SparseMatrix given = qap::detail::nonzeros(costs.values);
  if (given.rows != instance.facilities() || given.columns != instance.locations()) {
    throw InputError(
        "{}: {} rows of {} values, but there are {} facilities and {} locations; give a row and a "
        "column for each, or a list under a header facility, location, cost",
        table.name(), given.rows, given.columns, instance.facilities(), instance.locations());
  }
  const auto index = [&](const Names& names, const std::vector<std::string>& labels, int k) {
    if (const auto found = labels.empty() ? k : names.find(labels[k])) return *found;
    throw InputError("{}: mismatched labels: {}", table.name(), names.why_unknown(labels[k]));
  };
  for (const auto [row, column, cost] : given.entries) {
    instance.linear.entries.push_back({index(facilities, costs.row_labels, row),
                                       index(locations, costs.column_labels, column), cost});
  }
}

}  // namespace

MatrixFile::MatrixFile(const std::filesystem::path& file, bool is_list)
    : path(file), listed(is_list) {
  if (!has_graph_format(path)) table = Table::read(path);
}

bool InstanceFiles::is_sparse(int largest_dense) const {
  if (!flow.table || undirected || distance_is_graph(*this, ignore)) return true;
  if (linear && list_header(*linear)) return true;
  if (!holds_points(distance)) return false;
  const std::size_t points = distance.table->size() - distance.table->start();
  return points > qap::kMaxSize ||
         (points > std::size_t(largest_dense) + 1 && holds_edges(flow, ignore));
}

qap::SparseInstance InstanceFiles::read_sparse() const {
  qap::SparseInstance instance;
  add_distances(*this, instance);
  add_flows(*this, instance);
  if (linear) add_linear_costs(*linear, instance);
  return instance;
}

qap::Instance InstanceFiles::read_dense() const {
  InstanceTables tables(warn);
  distance.listed ? tables.add_coordinates(*distance.table, metric)
                  : tables.add_distance(*distance.table, metric);
  flow.listed ? tables.add_edges(*flow.table) : tables.add_flow(*flow.table);
  if (linear) tables.add_linear(*linear);
  return std::move(tables).take();
}

}  // namespace qapx::io::detail
