#include "qapx/match.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "qapx/core/qap/model/detail/checks.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"

namespace qapx::qap {
namespace {

SparseMatrix arcs_of_b(const GraphPair& pair) {
  return pair.undirected ? detail::mirrored(pair.b) : pair.b;
}

void require_graph(const SparseMatrix& graph, const char* name) {
  if (graph.rows <= 0 || graph.rows != graph.columns) {
    throw InputError("graph {} is {} x {}; give a square matrix with a vertex or more", name,
                     graph.rows, graph.columns);
  }
  for (const auto [from, to, weight] : graph.entries) {
    if (std::min(from, to) >= 0 && std::max(from, to) < graph.rows) continue;
    throw InputError("graph {} has an edge from {} to {}, but {} vertices", name, from, to,
                     graph.rows);
  }
}

}  // namespace

SparseInstance to_instance(const GraphPair& pair) {
  require_graph(pair.a, "a");
  require_graph(pair.b, "b");
  const bool grouped = !pair.a_groups.empty() || !pair.b_groups.empty();
  if (grouped &&
      (std::ssize(pair.a_groups) != pair.a.rows || std::ssize(pair.b_groups) != pair.b.rows)) {
    throw InputError("give a group for each vertex of both graphs, or none");
  }
  const SparseMatrix& similarity = pair.similarity;
  if (!similarity.entries.empty() &&
      (similarity.rows != pair.a.rows || similarity.columns != pair.b.rows)) {
    throw InputError("the similarities are {} x {}, but must be {} x {}", similarity.rows,
                     similarity.columns, pair.a.rows, pair.b.rows);
  }
  for (const Pairing& seed : pair.seeds) {
    if (seed.location < pair.b.rows) continue;
    throw InputError("a seed has vertex {} of graph b, which has {}", seed.location, pair.b.rows);
  }

  SparseInstance instance{pair.a,     {}, similarity,    pair.a_labels, pair.b_labels,
                          pair.seeds, {}, pair.a_groups, pair.b_groups, true};
  SparseMatrix links = arcs_of_b(pair);
  std::map<int, int> surplus;
  for (const int group : pair.a_groups) ++surplus[group];
  for (const int group : pair.b_groups) --surplus[group];
  for (const auto& [group, count] : surplus) {
    instance.location_groups.insert(instance.location_groups.end(), std::max(0, count), group);
  }
  links.rows = links.columns = instance.linear.columns =
      grouped ? static_cast<int>(instance.location_groups.size())
              : std::max(pair.a.rows, pair.b.rows);
  if (!pair.b_labels.empty()) instance.location_labels.resize(links.rows);
  instance.distance = std::move(links);
  validate(instance);
  return instance;
}

Assignment complete_matching(const SparseInstance& instance, std::span<const Pairing> pairs) {
  detail::Partial partial(instance.facilities(), kNobody);
  for (const Pairing& pair : pairs) {
    detail::require_in_range(instance, pair);
    partial[pair.facility] = pair.location;
  }
  Random random(0);
  Assignment assignment = detail::complete(detail::SparseProblem(instance), partial, random);
  assignment.resize(instance.facilities());
  return assignment;
}

Matching read_matching(const GraphPair& pair, const Assignment& assignment) {
  const detail::Compressed edges(pair.undirected ? detail::folded(pair.a) : pair.a);
  const detail::Compressed images(arcs_of_b(pair));
  Matching matching;
  for (const int location : assignment) {
    matching.partners.push_back(location < pair.b.rows ? location : kNobody);
  }
  matching.support.resize(assignment.size());
  long double overlap = 0;
  for (int from = 0; from < pair.a.rows; ++from) {
    for (std::size_t k = 0; k < edges.columns(from).size(); ++k) {
      const int to = edges.columns(from)[k];
      const auto [tail, head] = std::pair(matching.partners[from], matching.partners[to]);
      const double image = tail == kNobody || head == kNobody ? 0 : images(tail, head);
      const long double product = static_cast<long double>(edges.values(from)[k]) * image;
      const auto add = [&](Support& support) {
        support = {support.edges + 1, support.matched + (image != 0 ? 1 : 0),
                   support.overlap + static_cast<double>(product)};
      };
      add(matching.support[from]);
      if (to != from) add(matching.support[to]);
      overlap += product;
      ++matching.edges;
      if (image != 0) ++matching.matched_edges;
    }
  }
  const auto is_whole = [](const Entry& edge) { return edge.value == std::rint(edge.value); };
  const bool whole = std::abs(overlap) <= kMaxCost &&
                     std::ranges::all_of(pair.a.entries, is_whole) &&
                     std::ranges::all_of(pair.b.entries, is_whole);
  matching.overlap =
      whole ? Number(static_cast<Cost>(overlap)) : Number(static_cast<double>(overlap));
  return matching;
}

Matching match(const Executor& executor, const GraphPair& pair, const Options& options) {
  const parallel::Communicator& ranks = executor.ranks();
  SparseInstance instance;
  ranks.on_root([&] { instance = to_instance(pair); });
  Result search = solve(executor, instance, options);
  Matching matching;
  ranks.on_root([&] { matching = read_matching(pair, search.assignment); });
  ranks.broadcast_resized(matching.partners);
  ranks.broadcast_resized(matching.support);
  ranks.broadcast(matching.overlap);
  ranks.broadcast(matching.edges);
  ranks.broadcast(matching.matched_edges);
  matching.search = std::move(search);
  return matching;
}

}  // namespace qapx::qap
