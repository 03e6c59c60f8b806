#include "qapx/io/map/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/graph/detail/detection.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/map/detail/monitoring.hpp"
#include "qapx/io/qap/detail/labelled_graph.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

constexpr std::string_view kEdgeHint = "give an edge list under a header from, to, bytes";

InputError error_at(const Table& table, const std::function<bool(std::string_view)>& is_cause,
                    std::string_view message) {
  for (std::size_t k = 0; k < table.size(); ++k) {
    const Row row = table.row(k);
    for (int column = 0; column < row.width(); ++column) {
      if (is_cause(row[column])) return table.error(row, column, message);
    }
  }
  return InputError("{}: {}", table.name(), message);
}

void refuse_negative(const Table& table, const auto& values, std::string_view what) {
  if (std::ranges::none_of(values, [](double value) { return value < 0; })) return;
  const auto is_negative = [](std::string_view cell) {
    return to_double(parse_number(cell).value_or(0.0)) < 0;
  };
  throw error_at(table, is_negative, fmt::format("{} cannot be negative", what));
}

std::optional<int> as_rank(std::string_view label) {
  const double value = to_double(parse_number(label).value_or(-1.0));
  if (value < 0 || value >= qap::kMaxSparseSize || value != std::floor(value)) return std::nullopt;
  return static_cast<int>(value);
}

using Traffic = qap::SparseMatrix;

/// Moves row and column k of `bytes` to the rank `rank_of(k)`.
Traffic renumbered(Traffic bytes, const auto& rank_of) {
  int ranks = 0;
  for (int k = 0; k < bytes.rows; ++k) ranks = std::max(ranks, rank_of(k) + 1);
  for (qap::Entry& entry : bytes.entries)
    entry = {rank_of(entry.row), rank_of(entry.column), entry.value};
  bytes.rows = bytes.columns = ranks;
  return bytes;
}

std::string why_no_rank(std::string_view label) {
  return fmt::format("{} is no rank from 0 to {}", excerpt(label), qap::kMaxSparseSize - 1);
}

Traffic from_edges(const Table& table, bool undirected, const Warn& warn) {
  std::vector<std::string> doubts;  // Held back until the ranks are accepted.
  const detail::ListedEdges list =
      detail::list_edges(table, qap::kMaxSparseSize, qap::kMaxSparseSize,
                         [&](std::string_view doubt) { doubts.emplace_back(doubt); },
                         {.flag = "--weight", .note = warn});
  for (const std::string& label :
       list.base ? std::vector{std::to_string(list.facilities - 1 + *list.base)} : list.names) {
    if (!as_rank(label)) throw error_at_label(table, label, why_no_rank(label));
  }
  std::ranges::for_each(doubts, warn);
  if (list.base == 1)
    warn(fmt::format("{}: ranks count from 0, and rank 0 has no edge", table.name()));
  detail::LabelledGraph graph{list.matrix(), {}, undirected, true};
  refuse_negative(table, graph.edges.entries | std::views::transform(&qap::Entry::value), "bytes");
  graph.merge_repeats(table.name(), warn);
  graph.make_directed();
  return renumbered(std::move(graph.edges), [&](int k) { return k + list.base.value_or(0); });
}

/// In formats whose vertices count from 1, vertex 1 is rank 0. In a table, the ids are the ranks.
Traffic from_graph(const GraphSource& source, bool is_table) {
  const std::filesystem::path& path = source.path;
  detail::LabelledGraph graph = detail::read_labelled_graph(source);
  graph.make_directed();
  if (graph.labels.empty())
    return renumbered(std::move(graph.edges), [&](int k) { return k + (is_table ? 1 : 0); });
  std::vector<int> ranks;
  for (const std::string& label : graph.labels) {
    if (!as_rank(label)) throw InputError("{}: {}", path.string(), why_no_rank(label));
    ranks.push_back(*as_rank(label));
  }
  return renumbered(std::move(graph.edges), [&](int k) { return ranks[k]; });
}

Traffic from_matrix(const Table& table, const Warn& warn) {
  SquareMatrix matrix = read_square_matrix(table, kEdgeHint);
  const int n = qap::rows(matrix.values);
  if (n <= 3 && matrix.labels.empty() && to_double(entry(matrix.values, n - 1, n - 1)) != 0) {
    warn(fmt::format("{} is read as a {} x {} matrix; {}", table.name(), n, n, kEdgeHint));
  }
  Traffic bytes = qap::detail::nonzeros(matrix.values);
  refuse_negative(table, bytes.entries | std::views::transform(&qap::Entry::value), "bytes");
  std::vector<int> ranks;
  ranks.reserve(matrix.labels.size());
  for (const std::string& label : matrix.labels) ranks.push_back(as_rank(label).value_or(-1));
  if (!ranks.empty() && qap::is_permutation(ranks)) {
    return renumbered(std::move(bytes), [&](int k) { return ranks[k]; });
  }
  if (!ranks.empty()) {
    warn(fmt::format("{}: the labels are not 0 to {}, so the rows are those ranks in order",
                     table.name(), n - 1));
  }
  return bytes;
}

Traffic from_run(const std::string& file, int ranks, const Columns& table) {
  if (ranks < 1 || ranks > qap::kMaxSparseSize) {
    throw InputError("{}: the job has {} ranks; the limit is {}", file, ranks, qap::kMaxSparseSize);
  }
  const auto column = [&](const char* name) {
    const auto found = table.find(name);
    const auto* values =
        found == table.end() ? nullptr : std::get_if<std::vector<std::int64_t>>(&found->second);
    if (values == nullptr) throw InputError("{}: the traffic has no integers '{}'", file, name);
    return std::span(*values);
  };
  const auto from = column("from");
  const auto to = column("to");
  const auto bytes = column("bytes");
  Traffic traffic{ranks, ranks};
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    if (std::min({from[k], to[k], bytes[k]}) < 0 || std::max(from[k], to[k]) >= ranks ||
        bytes[k] > qap::kMaxCost) {
      throw InputError("{}: row {} of the traffic, {} bytes from {} to {}, is out of range", file,
                       k + 1, bytes[k], from[k], to[k]);
    }
    traffic.entries.push_back(
        {static_cast<int>(from[k]), static_cast<int>(to[k]), static_cast<double>(bytes[k])});
  }
  return traffic;
}

Traffic from_log(const std::filesystem::path& path, const Warn& warn) {
  std::ranges::for_each(damaged_journals(path), warn);
  const std::vector<LoggedJob> jobs = read_log(path);
  for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
    for (auto run = job->runs.rbegin(); run != job->runs.rend(); ++run) {
      const auto table = run->tables.find("traffic");
      if (table == run->tables.end() || table->second.empty()) continue;
      const auto has_rows = [](const auto& values) { return !values.empty(); };
      if (!std::visit(has_rows, table->second.begin()->second)) continue;
      return from_run(path.string(), job->job.ranks, table->second);
    }
  }
  throw InputError("{}: no run has traffic between ranks; log a qapx graph on two ranks or more",
                   path.string());
}

/// `source` says how a graph is read.
Traffic from_files(std::span<const std::filesystem::path> files, GraphSource source,
                   const Warn& warn) {
  const std::filesystem::path& first = source.path = files.front();
  const bool is_graph = files.size() == 1 && has_graph_format(first);
  if (is_graph && is_log(first) && !detail::is_graph_hdf5(first)) return from_log(first, warn);
  if (is_graph || (files.size() == 1 && source.weight)) return from_graph(source, !is_graph);
  Traffic monitored;
  for (const std::filesystem::path& file : files) {
    std::string text = read_text(file);
    if (detail::is_monitoring(text)) {
      detail::add_monitored(text, file, monitored);
    } else if (files.size() > 1) {
      throw InputError(
          "{} is not from Open MPI's monitoring, so it must be the only file of traffic",
          file.string());
    } else {
      const std::optional<std::string> undirected = detail::vet_edge_table(file, text);
      const Table table(std::move(text), file.string());
      if (!detail::is_edge_list(table, kEdgeHint, warn)) return from_matrix(table, warn);
      if (undirected && source.note)
        source.note(*undirected + " is obeyed: the graph is undirected");
      return from_edges(table, undirected.has_value(), warn);
    }
  }
  if (monitored.entries.empty()) throw InputError("{}: no rank sent anything", first.string());
  if (first.extension() == ".prof" && std::ssize(files) < monitored.rows) {
    warn(fmt::format(
        "{} files are given for {} ranks; give their prefix or their folder to read all",
        files.size(), monitored.rows));
  }
  return monitored;
}

}  // namespace

qap::SparseMatrix read_sparse_traffic(std::span<const std::filesystem::path> paths, int ranks,
                                      const Warn& warn, const std::optional<std::string>& weight,
                                      const Warn& note) {
  GraphSource source{.weight = weight, .needs_weights = true, .warn = warn};
  if (note) source.note = note;
  Traffic bytes = paths.size() == 1
                      ? from_files(detail::monitoring_files(paths.front()), source, warn)
                      : from_files(paths, source, warn);
  std::erase_if(bytes.entries, [](const qap::Entry& entry) { return entry.row == entry.column; });
  bytes.rows = bytes.columns = std::max(ranks, bytes.rows);
  return bytes;
}

qap::Values read_traffic(const std::filesystem::path& path, int ranks, const Warn& warn) {
  const Traffic bytes = read_sparse_traffic(std::span(&path, 1), ranks, warn);
  if (bytes.rows > qap::kMaxSize) {
    throw InputError("{}: {} ranks are beyond the limit of {} for a dense matrix", path.string(),
                     bytes.rows, qap::kMaxSize);
  }
  return qap::detail::filled(bytes);
}

SquareMatrix read_distances(const Table& table) {
  SquareMatrix matrix = read_square_matrix(table, "give a row and a column for each host or slot");
  std::visit([&](const auto& given) { refuse_negative(table, given.values(), "a distance"); },
             matrix.values);
  return matrix;
}

qap::Values rearranged(const qap::Values& values, std::span<const int> places, int size) {
  qap::Values result = zeros(size, size);
  for (int i = 0; i < std::ssize(places); ++i) {
    for (int j = 0; j < std::ssize(places); ++j) {
      if (i != j) set_entry(result, places[i], places[j], entry(values, i, j));
    }
  }
  return result;
}

InputError error_at_label(const Table& table, std::string_view label, std::string_view message) {
  return error_at(
      table, [&](std::string_view cell) { return unguarded(cell) == label; }, message);
}

}  // namespace qapx::io
