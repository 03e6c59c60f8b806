#include "qapx/io/qap/detail/labelled_graph.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"

namespace qapx::io::detail {
namespace {

/// The ids that occur or are declared, rising.
std::vector<graph::Id> distinct_ids(const graph::EdgeList& list) {
  std::vector<graph::Id> ids(list.declared);
  std::iota(ids.begin(), ids.end(), list.first_declared);
  for (const auto* more : {&list.vertices, &list.sources, &list.targets}) {
    const auto old = std::ssize(ids);
    std::ranges::copy_if(*more, std::back_inserter(ids),
                         [&](graph::Id id) { return id - list.first_declared >= list.declared; });
    std::sort(ids.begin() + old, ids.end());
    std::inplace_merge(ids.begin(), ids.begin() + old, ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }
  return ids;
}

/// The file as a table, if it is a square matrix. A pipe never counts, since it cannot be read
/// twice, and up to three columns of bare numbers count as an edge list.
std::optional<Table> square_table(const std::filesystem::path& path) try {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} * qap::kMaxSize * qap::kMaxSize;
  std::error_code unknown;
  if (is_pipe(path) || has_graph_format(path) ||
      std::filesystem::file_size(path, unknown) > kMostBytes)
    return std::nullopt;
  Table table = Table::read(path);
  const MatrixLayout layout = matrix_layout(table);
  const bool labelled = is_labelled_matrix(table, layout);
  if (layout.is_square() && (labelled || (layout.columns > 3 && !is_marked_as_edges(table))))
    return table;
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // The reader of graphs says what is wrong with it.
}

}  // namespace

void LabelledGraph::merge_repeats(std::string_view file, const decltype(GraphSource::warn)& warn) {
  const auto ends = [&](const qap::Entry& edge) {
    const bool turned = undirected && edge.row > edge.column;
    return turned ? std::pair(edge.column, edge.row) : std::pair(edge.row, edge.column);
  };
  std::vector<qap::Entry>& all = edges.entries;
  std::ranges::stable_sort(all, {}, ends);
  auto kept = all.begin();
  for (auto next = all.begin(); next != all.end();) {
    const auto [from, to] = ends(*next);
    double sums[2]{};  // Of the rows in this order, and of those in the other.
    double least = next->value;
    for (; next != all.end() && ends(*next) == std::pair(from, to); ++next) {
      sums[next->row == from ? 0 : 1] += next->value;
      least = std::min(least, next->value);
    }
    *kept++ = {from, to,
               !weighted            ? 1
               : keeps_least        ? least
               : sums[0] == sums[1] ? sums[0]
                                    : sums[0] + sums[1]};
  }
  if (kept != all.end() && weighted && !keeps_least && warn) {
    warn(fmt::format("{}: {} pairs came before; repeated pairs add up{}", file, all.end() - kept,
                     undirected ? ", unless both directions are listed alike" : ""));
  }
  all.erase(kept, all.end());
}

void LabelledGraph::make_directed() {
  if (undirected) edges = qap::detail::mirrored(std::move(edges));
  undirected = false;
}

LabelledGraph read_labelled_graph(const GraphSource& source, bool keeps_least) {
  const std::string name = source.path.string();
  const graph::EdgeList list = read_graph(source, 0, 1);
  const auto require_at_most = [&](std::uint64_t count, std::uint64_t most, const char* what) {
    if (count > most)
      throw InputError("{}: {} {} are beyond the limit of {}", name, count, what, most);
  };
  require_at_most(list.declared, qap::kMaxSparseSize, "vertices");
  require_at_most(list.sources.size(), qap::kMaxEntries / 2, "edges");
  const std::vector<graph::Id> ids = distinct_ids(list);
  require_at_most(ids.size(), qap::kMaxSparseSize, "vertices");

  const auto n = static_cast<int>(ids.size());
  const bool gapless = ids.back() - ids.front() + 1 == ids.size();
  const auto number = [&](graph::Id id) {
    return static_cast<int>(gapless ? id - ids.front()
                                    : std::ranges::lower_bound(ids, id) - ids.begin());
  };
  LabelledGraph graph{{n, n}, {}, list.undirected, list.weighted, keeps_least};
  graph.edges.entries.reserve(list.sources.size());
  for (std::size_t k = 0; k < list.sources.size(); ++k) {
    graph.edges.entries.push_back(
        {number(list.sources[k]), number(list.targets[k]), list.weighted ? list.weights[k] : 1});
  }
  if (!list.labels.empty() || !gapless || ids.front() != 1) {
    graph.labels.reserve(n);
    for (const graph::Id id : ids) {
      graph.labels.push_back(list.labels.empty() ? std::to_string(id) : list.labels[id]);
    }
  }
  graph.merge_repeats(name, source.warn);
  return graph;
}

LabelledGraph read_graph_or_matrix(const GraphSource& source) {
  const std::optional<Table> table =
      source.format || source.vertices || source.ends ? std::nullopt : square_table(source.path);
  if (!table) return read_labelled_graph(source);
  SquareMatrix matrix = read_square_matrix(*table, "");
  if (matrix.labels.empty() && source.warn) {
    source.warn(table->name() +
                " is square, and is read as a matrix; --format snap reads it as edges");
  }
  if (const auto doubt = look_alike_warning(matrix.labels, table->name(), "vertices");
      doubt && source.warn)
    source.warn(*doubt);
  LabelledGraph graph{qap::detail::nonzeros(matrix.values), std::move(matrix.labels),
                      source.undirected, source.needs_weights || source.weight};
  graph.merge_repeats(table->name(), {});
  return graph;
}

}  // namespace qapx::io::detail
