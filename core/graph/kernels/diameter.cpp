#include <algorithm>

#include "qapx/core/graph/programs/hadi.hpp"
#include "qapx/core/graph/run.hpp"

namespace qapx::graph::detail {
namespace {

/// A small graph can afford more sketches, and needs them, as its errors average over few vertices.
int default_sketches(const Counts& counts) {
  const std::int64_t affordable = (std::int64_t{1} << 22) / (counts.arcs + 8 * counts.vertices);
  return static_cast<int>(std::clamp<std::int64_t>(affordable, 8, 128));
}

/// Adds `pairs` to `total`. The shorter of the two is extended with its last value.
void accumulate(std::vector<double>& total, const std::vector<double>& pairs) {
  if (pairs.size() > total.size()) total.resize(pairs.size(), total.empty() ? 0 : total.back());
  for (std::size_t hop = 0; hop < total.size(); ++hop) {
    total[hop] += pairs[std::min(hop, pairs.size() - 1)];
  }
}

void diameter(const Graph& graph, const Settings& settings, Monitor& monitor,
              const Outlet& outlet) {
  const int sketches = settings.sketches > 0 ? settings.sketches : default_sketches(graph.counts);
  std::vector<double> total;
  std::vector<double> radii(settings.wants_values ? graph.vertices.size() : 0);
  int done = 0;
  for (; done < sketches && !monitor.interrupted(); ++done) {
    std::vector<double> pairs;
    const std::uint64_t key = subkey(settings.seed, done);
    const Buffer<Hadi::Value> outcome = run(graph, Hadi{key, &pairs}, monitor);
    if (!monitor.interrupted()) pairs.pop_back();  // The last hop changed nothing.
    accumulate(total, pairs);
    if (!settings.wants_values) continue;
    const std::vector<double> found =
        read_out<double>(
            graph, run(graph, Hadi{key, &pairs, outcome.data()}, monitor),
            KOKKOS_LAMBDA(const Hadi::Value& value) { return value.radius; })
            .read();
    for (std::size_t i = 0; i < radii.size(); ++i) radii[i] += found[i];
  }
  for (double& pairs : total) pairs /= done;
  for (double& radius : radii) radius /= done;
  total.front() = static_cast<double>(graph.counts.vertices);
  outlet.neighbourhood(std::move(total));
  if (settings.wants_values) outlet.column({graph.part.device, "qapx::graph::column", radii});
}

}  // namespace

Algorithm diameter_algorithm() {
  return {"diameter",
          "Effective diameter and radii, estimated by HADI",
          {.symmetric = true},
          Algorithm::Sources::none,
          Algorithm::Weights::never,
          Algorithm::Yields::radii,
          true,
          diameter};
}

}  // namespace qapx::graph::detail
