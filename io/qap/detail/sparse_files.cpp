#include "qapx/io/qap/detail/sparse_files.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/corridors.hpp"
#include "qapx/core/qap/model/detail/labels.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/graph/detail/detection.hpp"
#include "qapx/io/qap/detail/labelled_graph.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/qap/names.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

void ignore(std::string_view) {}

InstanceTables tables_for(const MatrixReading& files) {
  InstanceTables tables(files.warn);
  tables.send_notes_to(files.note);
  if (files.sharing) tables.allow_facilities(qap::kMaxSize);
  return tables;
}

bool holds_edges(const MatrixFile& file, const Warn& warn) {
  return !file.table || file.listed || is_edge_list(*file.table, kEdgeListHint, warn);
}

/// Whether a file of distances is a graph. Columns of numbers without a header could be edges or
/// points. They are taken for edges only when maximizing, which makes little sense for points.
bool distance_is_graph(const MatrixReading& files, const MatrixFile& file, const Warn& warn) {
  if (!file.table) return true;
  if (holds_points(file)) return false;
  const Table& table = *file.table;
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
LabelledGraph read_edge_file(const MatrixReading& files, const MatrixFile& file,
                             std::optional<int> positions, bool keeps_least = false) {
  const Amounts amounts{.are_lengths = !positions, .note = files.note};
  LabelledGraph graph;
  if (file.table) {
    ListedEdges list = list_edges(*file.table, positions.value_or(qap::kMaxSparseSize),
                                  qap::kMaxSparseSize, files.warn, amounts);
    if (!positions) drop_gaps(list);
    if (file.undirected) files.note(*file.undirected + " is obeyed: the graph is undirected");
    graph = {list.matrix(), list.labels(), files.undirected || file.undirected, true, keeps_least};
    graph.merge_repeats(file.table->name(), files.warn);
  } else {
    graph = read_labelled_graph({.path = file.path,
                                 .weight = file.weight,
                                 .needs_weights = true,
                                 .undirected = files.undirected,
                                 .warn = files.warn,
                                 .note = files.note,
                                 .weight_flag = std::string(amounts.flag)},
                                keeps_least);
  }
  graph.make_directed();
  return graph;
}

/// Gives each arc whose reverse is missing a reverse of its own length. Returns their number.
std::size_t add_ways_back(qap::SparseMatrix& arcs) {
  std::vector<std::pair<int, int>> listed;
  listed.reserve(arcs.entries.size());
  for (const qap::Entry& arc : arcs.entries) listed.emplace_back(arc.row, arc.column);
  std::ranges::sort(listed);
  for (std::size_t k = 0; k < listed.size(); ++k) {
    const auto [from, to, length] = arcs.entries[k];
    if (!std::ranges::binary_search(listed, std::pair(to, from)))
      arcs.entries.push_back({to, from, length});
  }
  return arcs.entries.size() - listed.size();
}

void require_dense_size(const MatrixFile& file, std::size_t count, const char* things) {
  if (count <= qap::kMaxSize) return;
  throw InputError("{}: {} {} are beyond the limit of {} that holds with these options",
                   file.path.string(), count, things, qap::kMaxSize);
}

void add_shortest_paths(const InstanceFiles& files, const Corridors& corridors,
                        qap::SparseInstance& instance) {
  const std::string name = files.distance.path.string();
  LabelledGraph graph = read_edge_file(files, files.distance, std::nullopt, true);
  const auto label = [&](int vertex) {
    return excerpt(qap::detail::label_of(graph.labels, vertex));
  };
  for (const auto [from, to, length] : graph.edges.entries) {
    if (length < 0)
      throw InputError("{}: the corridor from {} to {} has the negative length {}", name,
                       label(from), label(to), length);
  }
  if (!corridors.one_way && add_ways_back(graph.edges) > 0)
    files.note(name + ": corridors lead both ways; --one-way keeps them to their direction");
  const Names vertices("vertex", graph.labels, graph.edges.rows, graph.labels.empty());
  std::vector<int> stops;
  for (const std::string& stop : corridors.stops) {
    const std::optional<int> vertex = vertices.find(stop);
    if (!vertex)
      throw InputError("{}: no corridor reaches a location: {}", name, vertices.why_unknown(stop));
    stops.push_back(*vertex);
  }
  for (int vertex = 0; corridors.stops.empty() && vertex < graph.edges.rows; ++vertex)
    stops.push_back(vertex);
  require_dense_size(files.distance, stops.size(), "locations");
  Matrix<double> lengths = qap::detail::shortest_paths(graph.edges, stops);
  if (const auto gap = std::ranges::find(lengths.values(), HUGE_VAL);
      gap != lengths.values().end()) {
    const auto at = static_cast<std::size_t>(gap - lengths.values().begin());
    throw InputError("{}: no path leads from {} to {}", name, label(stops[at / stops.size()]),
                     label(stops[at % stops.size()]));
  }
  instance.distance = std::move(lengths);
  instance.location_labels = corridors.stops.empty() ? graph.labels : corridors.stops;
}

void add_distances(const MatrixReading& files, const MatrixFile& file,
                   qap::SparseInstance& instance) {
  if (holds_points(file)) {
    LabelledMatrix points = list_points(*file.table, qap::kMaxSparseSize);
    instance.distance = qap::Coordinates{qap::detail::as_reals(points.values),
                                         files.metric.value_or(qap::Metric::euclidean)};
    instance.location_labels = std::move(points.row_labels);
    return;
  }
  if (!distance_is_graph(files, file, files.warn)) {
    InstanceTables tables = tables_for(files);
    tables.add_distance(*file.table, files.metric);
    qap::Instance dense = std::move(tables).take();
    instance.distance = qap::detail::as_reals(dense.distance);
    instance.location_labels = std::move(dense.location_labels);
    return;
  }
  if (files.metric) throw InputError("{}: --metric needs coordinates", file.path.string());
  LabelledGraph graph = read_edge_file(files, file, std::nullopt);
  const auto n = static_cast<std::size_t>(graph.edges.rows);
  const auto off_diagonal = [&] {
    return static_cast<std::size_t>(std::ranges::count_if(
        graph.edges.entries, [](const qap::Entry& arc) { return arc.row != arc.column; }));
  };
  if (const std::size_t listed = off_diagonal(); !files.maximize && listed < n * (n - 1)) {
    const std::size_t all = graph.edges.entries.size();
    if (2 * listed >= n * (n - 1) && listed + add_ways_back(graph.edges) == n * (n - 1)) {
      files.note(file.path.string() +
                 ": a pair that is listed one way is mirrored, as far back as there");
    } else {
      graph.edges.entries.resize(all);
      files.warn(
          fmt::format("{} has {} of the {} ordered pairs; the others are at a distance of 0. For "
                      "corridors, use --distance-graph{}",
                      file.path.string(), listed, n * (n - 1),
                      files.undirected ? "" : "; --undirected adds the reverse of each pair"));
    }
  }
  instance.distance = std::move(graph.edges);
  instance.location_labels = std::move(graph.labels);
}

void add_flows(const MatrixReading& files, const MatrixFile& file, int positions,
               qap::SparseInstance& instance) {
  if (holds_edges(file, files.warn)) {
    LabelledGraph graph = read_edge_file(files, file, positions);
    instance.flow = std::move(graph.edges);
    instance.facility_labels = std::move(graph.labels);
    return;
  }
  InstanceTables tables = tables_for(files);
  tables.add_flow(*file.table);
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

bool holds_points(const MatrixFile& file) {
  return file.table && (file.listed || is_point_list(*file.table));
}

MatrixFile::MatrixFile(const std::filesystem::path& file, bool is_list,
                       std::optional<std::string> column)
    : path(file), listed(is_list), weight(std::move(column)) {
  if (weight || has_graph_format(path)) return;
  std::string text = read_text(path);
  undirected = vet_edge_table(path, text);
  table.emplace(std::move(text), path.string());
}

bool InstanceFiles::is_sparse(int largest_dense) const {
  if (!flow.table || undirected || corridors || distance_is_graph(*this, distance, ignore))
    return true;
  if (flow.undirected && holds_edges(flow, ignore)) return true;
  if (linear && list_header(*linear)) return true;
  if (!holds_points(distance)) return false;
  const std::size_t points = distance.table->size() - distance.table->start();
  return points > qap::kMaxSize ||
         (points > std::size_t(largest_dense) + 1 && holds_edges(flow, ignore));
}

bool InstanceFiles::has_flow_matrix() const { return !holds_edges(flow, ignore); }

qap::SparseInstance InstanceFiles::read_sparse() const {
  qap::SparseInstance instance;
  corridors ? add_shortest_paths(*this, *corridors, instance)
            : add_distances(*this, distance, instance);
  add_flows(*this, flow, sharing ? qap::kMaxSize : instance.locations(), instance);
  if (linear) add_linear_costs(*linear, instance);
  return instance;
}

SquareMatrix MatrixReading::read_flows(const MatrixFile& file, int positions) const {
  qap::SparseInstance part;
  add_flows(*this, file, positions, part);
  require_dense_size(file, part.facilities(), "facilities");
  return {qap::detail::filled(part.flow), std::move(part.facility_labels)};
}

SquareMatrix MatrixReading::read_distances(const MatrixFile& file) const {
  qap::SparseInstance part;
  MatrixReading own = *this;
  if (!holds_points(file)) own.metric.reset();  // It is meant for another file.
  add_distances(own, file, part);
  require_dense_size(file, part.locations(), "locations");
  return {qap::detail::all_distances(part.distance), std::move(part.location_labels)};
}

qap::Instance InstanceFiles::read_dense() const {
  if (is_sparse(qap::kMaxSize)) {
    const qap::SparseInstance sparse = read_sparse();
    require_dense_size(distance, sparse.locations(), "locations");
    require_dense_size(flow, sparse.facilities(), "facilities");
    return qap::detail::densified(sparse);
  }
  InstanceTables tables = tables_for(*this);
  distance.listed ? tables.add_coordinates(*distance.table, metric)
                  : tables.add_distance(*distance.table, metric);
  flow.listed ? tables.add_edges(*flow.table) : tables.add_flow(*flow.table);
  if (linear) tables.add_linear(*linear);
  return std::move(tables).take();
}

qap::Values aligned(const std::string& name, const SquareMatrix& matrix, const Names& names,
                    int count, bool may_omit) {
  const int size = qap::rows(matrix.values);
  if (size > count || (size < count && !may_omit))
    throw InputError("{}: it has the size {}, where the first table has {}", name, size, count);
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t k = 0; k < matrix.labels.size(); ++k) {
    const std::optional<int> index = names.find(matrix.labels[k]);
    if (!index)
      throw InputError("{}: mismatched labels: {}", name, names.why_unknown(matrix.labels[k]));
    order[k] = *index;
  }
  qap::SparseMatrix entries = qap::detail::nonzeros(matrix.values);
  entries.rows = entries.columns = count;
  for (qap::Entry& entry : entries.entries)
    entry = {order[entry.row], order[entry.column], entry.value};
  return qap::detail::filled(entries);
}

}  // namespace qapx::io::detail
