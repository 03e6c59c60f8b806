#include "qapx/qap.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/tuple.h>

#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/detail/certificate.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"

#include "search.hpp"

namespace qapx::python {
namespace {

qap::Values values_of(const Stack& stack, std::size_t index) {
  if (!stack.is_valid()) return {};
  if (stack.dtype() == nb::dtype<double>()) return matrix_of<double>(stack, index);
  return matrix_of<std::int64_t>(stack, index);
}

/// Reads the constraints. The caller fills in the instance's `base`.
qap::ConstrainedInstance constraints_of(const Request& request) {
  qap::ConstrainedInstance instance;
  request.read("capacities", instance.capacities);
  request.read("sizes", instance.sizes);
  request.read("sharing", instance.sharing);
  request.read("start", instance.origin);
  request.read("max_moves", instance.max_moves);
  request.read("move_costs", instance.move_costs);
  request.read("weight", instance.weight);
  using Range = std::tuple<int, int, double, double>;
  for (const auto& [first, second, least, most] : request.get<std::vector<Range>>("separations"))
    instance.separations.push_back({first, second, least, most});
  for (const auto& [flow, distance, weight] :
       request.get<std::vector<std::tuple<Stack, Stack, double>>>("terms"))
    instance.terms.push_back({values_of(flow, 0), values_of(distance, 0), weight});
  return instance;
}

struct Instances {
  explicit Instances(const Request& request)
      : flows(request.get<Stack>("flow")),
        distances(request.get<Stack>("distance")),
        linears(request.get<Stack>("linear")) {
    read_constraints(request, common);
  }

  qap::Instance operator()(std::size_t index) const {
    qap::Instance instance = common;
    instance.flow = values_of(flows, index);
    instance.distance = values_of(distances, index);
    instance.linear = values_of(linears, index);
    return instance;
  }

  Stack flows;
  Stack distances;
  Stack linears;
  qap::Instance common;
};

nb::dict solve(const std::optional<nb::callable>& progress, nb::dict arguments,
               std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const Instances instances(request);
  Search search(request, progress);
  if (request.get<bool>("constrained")) search.constrained = constraints_of(request);
  return search.run(true, instances.common.maximize, [&] {
    if (search.constrained) {
      search.constrained->base = instances(0);
      return;
    }
    const qap::Scaling& scaling = search.dense.emplace(instances(0)).scaling();
    if (scaling.coarse) search.warnings.push_back(qap::detail::coarse_rounding(scaling.error));
  });
}

nb::dict bound(const std::optional<nb::callable>& progress, nb::dict arguments,
               std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const Instances instances(request);
  const auto certificate = request.get<std::string>("certificate");
  qap::BoundOptions options{.certificate = !certificate.empty(),
                            .stop = [&] { return request.should_stop(); }};
  request.read("time_limit", options.time_limit);
  request.read("target", options.target);
  options.progress = [&](const qap::BoundProgress& news) {
    if (progress) request.tell(*progress, news.bound, news.seconds, news.iterations);
  };
  const qap::BoundResult result = request.run([&](const Executor& executor) {
    std::optional<qap::Formulation> formulation;
    executor.ranks().on_root([&] {
      formulation.emplace(instances(0));
      if (options.certificate) io::require_writable(certificate);
    });
    qap::BoundResult found = qap::bound(executor, formulation ? &*formulation : nullptr, options);
    if (formulation && found.certificate)
      io::detail::write_certificate(certificate, *formulation, *found.certificate);
    return found;
  });
  nb::dict dict;
  dict["lower_bound"] = dict["upper_bound"] = nb::none();
  dict[instances.common.maximize ? "upper_bound" : "lower_bound"] = result.bound;
  dict["method"] = result.method;
  dict["obstacle"] = result.obstacle;
  dict["stop_reason"] = result.stop_reason == "signal" ? "callback" : result.stop_reason;
  dict["iterations"] = result.iterations;
  dict["seconds"] = result.seconds;
  return dict;
}

nb::dict solve_batch(nb::dict arguments, std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const Instances instances(request);
  const auto count = request.get<std::size_t>("count");
  qap::BatchOptions options{.stop = [&] { return request.should_stop(); }};
  request.read("iterations", options.iterations);
  request.read("time_limit", options.time_limit);
  request.read("searches", options.searches);
  request.read("seed", options.seed);
  const qap::BatchResult result = request.run([&](const Executor& executor) {
    return qap::solve_batch(executor, count, std::cref(instances), options);
  });
  std::vector<std::int64_t> locations;
  for (const qap::Assignment& one : result.assignments)
    locations.insert(locations.end(), one.begin(), one.end());
  nb::dict dict;
  dict["costs"] = result.costs;
  dict["permutations"] = to_array(std::move(locations));
  dict["seed"] = result.seed;
  dict["searches"] = result.searches;
  dict["seconds"] = result.seconds;
  return dict;
}

nb::tuple read_instance(const std::string& source) {
  std::optional<qap::Instance> instance;
  if (!std::filesystem::exists(source)) instance = qap::builtin_instance(source);
  if (!instance) instance = io::parse_dat(io::read_text(source), source);
  const auto to_matrix = [](const auto& matrix) {
    return to_array(std::vector(matrix.values().begin(), matrix.values().end()))
        .attr("reshape")(matrix.rows(), matrix.columns());
  };
  return nb::make_tuple(
      std::visit(to_matrix, instance->flow), std::visit(to_matrix, instance->distance),
      instance->has_linear() ? nb::object(std::visit(to_matrix, instance->linear)) : nb::none());
}

}  // namespace

void bind_qap(nb::module_& module) {
  module.attr("most_locations") = qap::kMaxSize;
  module.def("solve", solve, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("bound", bound, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("solve_batch", solve_batch, nb::arg(), nb::arg().none(), nb::arg());
  module.def("read_instance", read_instance);
}

}  // namespace qapx::python
