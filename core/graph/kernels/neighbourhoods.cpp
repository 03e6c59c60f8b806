#include "qapx/core/graph/programs/neighbourhoods.hpp"

#include "qapx/core/graph/digest.hpp"
#include "qapx/core/graph/run.hpp"

namespace qapx::graph::detail {
namespace {

constexpr std::int64_t kPropagations = 10;  // Graphalytics' setting for its large graphs.

void cdlp(const Graph& graph, const Settings&, Monitor& monitor, const Outlet& outlet) {
  const Buffer<Id> labels = run(graph, LabelPropagation{}, monitor);
  outlet.groups(read_out<Id>(graph, labels, Report<LabelPropagation>{}));
}

void kcore(const Graph& graph, const Settings&, Monitor& monitor, const Outlet& outlet) {
  const Buffer<std::uint32_t> cores = run(graph, CoreNumber{}, monitor);
  const Buffer<double> column = read_out<double>(graph, cores, Report<CoreNumber>{});
  const double deepest = graph.part.peers.max(reach_of(graph.part.device, column).greatest);
  monitor.report("degeneracy", std::llround(deepest));
  outlet.column(column);
}

void lcc(const Graph& graph, const Settings&, Monitor& monitor, const Outlet& outlet) {
  const Clustering program{graph.undirected};
  const Buffer<double> column =
      read_out<double>(graph, run(graph, program, monitor), Report<Clustering>{program});
  const double sum = graph.part.peers.sum(reach_of(graph.part.device, column).sum);
  monitor.report("average_clustering", sum / std::max(1.0, 1.0 * graph.counts.vertices));
  outlet.column(column);
}

}  // namespace

std::vector<Algorithm> neighbourhood_algorithms() {
  using Yields = Algorithm::Yields;
  const auto plain = [](std::string_view name, std::string_view summary, Needs needs, Yields yields,
                        auto run) {
    return Algorithm{name,   summary, needs, Algorithm::Sources::none, Algorithm::Weights::never,
                     yields, true,    run};
  };
  Algorithm labels = plain("cdlp", "Communities by label propagation", needs_of<LabelPropagation>(),
                           Yields::communities, cdlp);
  labels.settles = false;
  labels.iterations = kPropagations;
  Algorithm cores = plain("kcore", "Core numbers", needs_of<CoreNumber>(), Yields::measures, kcore);
  cores.adds_degrees = true;
  return {labels,
          plain("lcc", "Local clustering coefficients, and the number of triangles",
                needs_of<Clustering>(), Yields::measures, lcc),
          algorithm_of<Triangles>("triangles", "The triangles at each vertex", Yields::measures),
          cores};
}

}  // namespace qapx::graph::detail
