#include "qapx/graph.hpp"

#include "binding.hpp"

namespace qapx::python {
namespace {

template <class T>
std::vector<T> vector_of(const Input<T>& array) {
  return array.is_valid() ? std::vector<T>(array.data(), array.data() + array.size())
                          : std::vector<T>();
}

nb::dict compute(const std::optional<nb::callable>& progress, nb::dict arguments,
                 std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const auto algorithm = request.get<std::string>("algorithm");
  const auto sources = request.get<Input<graph::Id>>("edge_sources");
  const auto targets = request.get<Input<graph::Id>>("edge_targets");
  const auto weights = request.get<Input<double>>("weights");
  graph::EdgeList edges;
  edges.weighted = weights.is_valid();
  request.read("vertices", edges.declared);
  request.read("undirected", edges.undirected);

  graph::Options options{.stop = [&] { return request.should_stop(); }};
  request.read("sources", options.sources);
  request.read("random_sources", options.random_sources);
  request.read("resolution", options.resolution);
  request.read("damping", options.damping);
  request.read("tolerance", options.tolerance);
  request.read("iterations", options.iterations);
  request.read("single_precision", options.single_precision);
  request.read("sketches", options.sketches);
  request.read("seed", options.seed);
  if (progress) {
    options.progress = [&](std::int64_t iterations, double residual) {
      request.tell(*progress, iterations, residual);
    };
  }
  const bool undirected = edges.undirected;
  graph::Result result = request.run([&](const Executor& executor) {
    if (executor.ranks().is_root()) {
      edges.sources = vector_of(sources);
      edges.targets = vector_of(targets);
      edges.weights = vector_of(weights);
    }
    return graph::compute(executor, algorithm, std::move(edges), options);
  });
  nb::dict dict;
  dict["values"] = to_array(std::move(result.values));
  dict["groups"] = to_array(std::move(result.groups));
  dict["iterations"] = result.iterations;
  dict["residual"] = result.residual;
  dict["converged"] = result.converged;
  dict["stopped"] = result.stopped;
  dict["doubled"] = graph::find_algorithm(algorithm).doubles_values(result.counts, undirected);
  for (const auto& figure : result.figures) {
    std::visit([&](auto value) { dict[figure.first.c_str()] = value; }, figure.second);
  }
  if (const std::vector<double>& pairs = result.summary.neighbourhood; !pairs.empty()) {
    dict["effective_diameter"] = graph::effective_diameter(pairs);
    dict["diameter"] = pairs.size() - 1;
  }
  return dict;
}

}  // namespace

void bind_graph(nb::module_& module) {
  module.def("graph", compute, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace qapx::python
