#include "qapx/io/qap/instance_tables.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/coordinate_table.hpp"
#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/names.hpp"
#include "qapx/io/qap/values.hpp"

namespace qapx::io {
namespace {

bool has_zero_diagonal(const qap::Values& values) {
  for (int i = 0; i < qap::rows(values); ++i) {
    if (to_double(entry(values, i, i)) != 0) return false;
  }
  return true;
}

bool counts_from_zero(const std::vector<std::string>& labels) {
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (labels[k] != std::to_string(k)) return false;
  }
  return true;
}

/// Reads a chart, and tells the user how it was read wherever it might have been meant otherwise.
detail::FromToChart read_doubted(const Table& table, std::string_view otherwise, const Warn& warn,
                                 const Warn& note) {
  detail::FromToChart chart = detail::read_chart(table, otherwise);
  const int n = qap::rows(chart.values);
  // A short list of edges or points is square too, but seldom has zeros all along its diagonal.
  if ((n == 2 || n == 3) && !matrix_layout(table).has_row_labels &&
      !has_zero_diagonal(chart.values))
    warn(fmt::format("{} is read as a {} x {} matrix; {}", table.name(), n, n, otherwise));
  if (chart.is_doubtful) {
    note(fmt::format("{} is read as {} x {}, with {} in its first row and column", table.name(), n,
                     n, chart.labels.empty() ? "values" : "labels"));
  }
  return chart;
}

/// The index in the instance of each of the `count` rows or columns of the linear costs. If only
/// these have labels, the instance takes them over.
std::vector<int> match_labels(const Table& table, std::string_view kind,
                              const std::vector<std::string>& given,
                              std::vector<std::string>& labels, int count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  const Names names(kind, labels, count);
  const auto unknown =
      std::ranges::find_if(given, [&](const std::string& label) { return !names.find(label); });
  if (unknown != given.end() && labels.empty()) {
    labels = given;
    return indices;
  }
  if (unknown != given.end()) {
    throw InputError("{}: mismatched labels: {}", table.name(), names.why_unknown(*unknown));
  }
  for (std::size_t k = 0; k < given.size(); ++k) indices[k] = names.find(given[k]).value();
  if (!qap::is_permutation(indices)) {
    throw InputError("{}: mismatched labels: two of them name one {}", table.name(), kind);
  }
  return indices;
}

/// Copies `values` into a matrix of zeros that is at least as large: row i goes to rows[i], and
/// column j to columns[j].
qap::Values scatter(const qap::Values& values, const std::vector<int>& rows,
                    const std::vector<int>& columns) {
  return std::visit(
      [&]<class T>(const Matrix<T>& matrix) -> qap::Values {
        Matrix<T> result(static_cast<int>(rows.size()), static_cast<int>(columns.size()));
        for (int i = 0; i < matrix.rows(); ++i) {
          for (int j = 0; j < matrix.columns(); ++j) result(rows[i], columns[j]) = matrix(i, j);
        }
        return result;
      },
      values);
}

}  // namespace

void InstanceTables::add_distance(const Table& table, std::optional<qap::Metric> metric) {
  if (detail::is_point_list(table)) {
    add_coordinates(table, metric);
    return;
  }
  constexpr std::string_view kHint = "give points as --coordinates, or under a header x, y";
  if (metric) throw InputError("{}: --metric needs coordinates; {}", table.name(), kHint);
  detail::FromToChart distance = read_doubted(table, kHint, warn_, note_);
  detail::fill_distances(table, distance, note_);
  instance_.distance = std::move(distance.values);
  instance_.location_labels = std::move(distance.labels);
}

void InstanceTables::add_coordinates(const Table& table, std::optional<qap::Metric> metric) {
  SquareMatrix distance = read_coordinates(table, metric.value_or(qap::Metric::euclidean));
  instance_.distance = std::move(distance.values);
  instance_.location_labels = std::move(distance.labels);
}

void InstanceTables::add_flow(const Table& table) {
  if (detail::is_edge_list(table, detail::kEdgeListHint, warn_)) {
    add_edges(table);
    return;
  }
  detail::FromToChart flow = read_doubted(table, detail::kEdgeListHint, warn_, note_);
  detail::fill_flows(table, flow, note_);
  instance_.flow = std::move(flow.values);
  instance_.facility_labels = std::move(flow.labels);
}

void InstanceTables::add_edges(const Table& table) {
  SquareMatrix flow =
      read_edges(table, std::max(instance_.locations(), most_facilities_), warn_, note_);
  instance_.flow = std::move(flow.values);
  instance_.facility_labels = std::move(flow.labels);
  flow_is_sparse_ = true;
}

void InstanceTables::add_linear(const Table& table) {
  if (instance_.has_linear())
    throw InputError("{}: the instance has linear costs of its own; give one set", table.name());
  const LabelledMatrix linear = read_matrix(table);
  if (flow_is_sparse_) {
    if (linear.row_labels.empty() && !counts_from_zero(instance_.facility_labels)) {
      throw InputError("{}: label the rows, since an edge list gives its facilities no order",
                       table.name());
    }
    add_idle_facilities(linear);
  }
  const int m = instance_.facilities();
  const int n = instance_.locations();
  if (qap::rows(linear.values) != m || qap::columns(linear.values) != n) {
    throw InputError(
        "{}: {} rows of {} values, but linear costs need a row for each of {} facilities and a "
        "column for each of {} locations",
        table.name(), qap::rows(linear.values), qap::columns(linear.values), m, n);
  }
  const auto rows =
      match_labels(table, "facility", linear.row_labels, instance_.facility_labels, m);
  const auto columns =
      match_labels(table, "location", linear.column_labels, instance_.location_labels, n);
  instance_.linear = scatter(linear.values, rows, columns);
}

void InstanceTables::add_idle_facilities(const LabelledMatrix& linear) {
  const int count = qap::rows(linear.values);
  if (count <= instance_.facilities()) return;
  std::vector<std::string>& labels = instance_.facility_labels;
  for (int i = 0; !labels.empty() && std::ssize(labels) < count; ++i) {
    const std::string label = linear.row_labels.empty() ? std::to_string(i) : linear.row_labels[i];
    if (std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
  std::vector<int> same(count);
  std::iota(same.begin(), same.end(), 0);
  instance_.flow = scatter(instance_.flow, same, same);
}

}  // namespace qapx::io
