// Betweenness centrality by Brandes's algorithm, from all vertices or from a sample of them
// (Brandes and Pich). An iteration is a batch of sources, and the residual counts the sources left.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/graph/algorithm.hpp"
#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/brandes.hpp"

namespace qapx::graph::detail {
namespace {

/// The sources that have an outgoing arc, numbered through all parts by rising id.
struct Sample {
  std::vector<Index> own;
  std::int64_t first = 0;  ///< The number of this part's first source.
  std::int64_t size = 0;
  double population = 0;  ///< How many vertices have an outgoing arc.

  [[nodiscard]] std::vector<Brandes::Source> batch(std::int64_t from, std::int64_t end) const {
    std::vector<Brandes::Source> sources;
    for (std::int64_t k = std::max(from, first); k < std::min(end, first + std::ssize(own)); ++k) {
      sources.push_back({own[k - first], static_cast<int>(k - from)});
    }
    return sources;
  }
};

/// If `named` is empty, all vertices are sources.
Sample sample_of(const Graph& graph, std::vector<Id> named) {
  const Device& device = graph.part.device;
  Peers& peers = graph.part.peers;
  std::ranges::sort(named);
  const Buffer<Id> listed(device, "qapx::graph::sources", named);
  const Id* const list = listed.data();
  const std::size_t count = named.size();
  const Index own = graph.vertices.size();
  const Index* const rising = graph.vertices.rising.data();
  const Id* const id = graph.vertices.ids.data();
  const double* const out_weight = graph.forward.out_weights.data();
  const auto starts_paths = KOKKOS_LAMBDA(std::size_t v) { return out_weight[v] > 0; };
  const auto chosen = KOKKOS_LAMBDA(std::size_t i) {
    const std::size_t at = lower_bound(list, count, id[rising[i]]);
    return (count == 0 || (at < count && list[at] == id[rising[i]])) && starts_paths(rising[i]);
  };
  const Buffer<Index> sources = gather(device, rising, indices_where(device, own, chosen));
  const std::vector sizes = peers.all_gather<std::int64_t>(sources.size());
  return {sources.read(), std::reduce(sizes.begin(), sizes.begin() + peers.self()),
          std::reduce(sizes.begin(), sizes.end()),
          peers.sum(sum_of<double>(device, "qapx::graph::count", own, starts_paths))};
}

/// The scores to start from, by local index: a checkpoint's, or else zeros.
Buffer<double> scores_so_far(const Graph& graph, Monitor& monitor) {
  const Device& device = graph.part.device;
  Buffer<double> scores = zeros<double>(device, "qapx::graph::scores", graph.vertices.size());
  for (const std::vector<double>& column : monitor.take_columns()) {
    const Buffer<double> saved(device, "qapx::graph::column", column);
    scatter(device, saved, graph.vertices.rising.data(), scores.data());
  }
  return scores;
}

/// Throws if a path count has overflowed, which shows as a score that is not finite. Collective.
void refuse_overflow(const Graph& graph, const Buffer<double>& scores) {
  const double* const score = scores.data();
  const auto sum = sum_of<double>(
      graph.part.device, "qapx::graph::count", scores.size(),
      KOKKOS_LAMBDA(std::size_t v) { return score[v]; });
  if (std::isfinite(graph.part.peers.sum(sum))) return;
  throw InputError(
      "two vertices have more than 1e597 shortest paths between them, as in a grid of side 1,000; "
      "betweenness cannot count so many");
}

void betweenness(const Graph& graph, const Settings& settings, Monitor& monitor,
                 const Outlet& outlet) {
  constexpr std::int64_t kBatch = Brandes::kMostSources;
  monitor.note_full_run();
  const Buffer<double> scores = scores_so_far(graph, monitor);
  monitor.begin();
  const Sample sample = sample_of(graph, settings.sources);
  // If updates follow, they may still give the sources outgoing edges.
  if (sample.size == 0 && !settings.sources.empty() && monitor.memory() == nullptr) {
    throw InputError("no source has an outgoing edge, so betweenness has no paths to sample");
  }
  const auto n = static_cast<double>(graph.counts.vertices);
  const double pairs = std::max(1.0, (n - 1) * (n - 2));
  const double scale = sample.population / std::max<double>(1, sample.size) / pairs;
  Brandes brandes(graph, static_cast<int>(std::min(kBatch, sample.size)));

  for (bool last = false; !last;) {
    const std::int64_t first = monitor.iterations() * kBatch;
    const std::int64_t end = std::min(first + kBatch, sample.size);
    if (first < end) brandes.add_dependencies(sample.batch(first, end), scale, scores.data());
    refuse_overflow(graph, scores);
    const bool interrupted = graph.part.peers.sum(monitor.wants_out() ? 1 : 0) > 0;
    last = monitor.last(static_cast<double>(sample.size - end), end == sample.size, interrupted);
  }
  outlet.column(gather(graph.part.device, scores.data(), graph.vertices.rising));
}

}  // namespace

Algorithm betweenness_algorithm() {
  Algorithm algorithm{"betweenness",
                      "Betweenness centrality, exact or from a sample of sources",
                      {.pull = false, .push = true, .backward = true},
                      Algorithm::Sources::sample,
                      Algorithm::Weights::never,
                      Algorithm::Yields::scores,
                      true,
                      betweenness};
  algorithm.has_precision = false;
  return algorithm;
}

}  // namespace qapx::graph::detail
