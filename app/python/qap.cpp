#include "qapx/qap.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nanobind/stl/map.h>

#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/qap/checkpoint.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/text/text.hpp"

#include "binding.hpp"

namespace qapx::python {
namespace {

/// Matrices of one shape, of 64-bit integers or of doubles. A lone one serves a whole batch.
using Stack = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

template <class T>
Matrix<T> matrix_of(const Stack& stack, std::size_t index) {
  Matrix<T> matrix(static_cast<int>(stack.shape(1)), static_cast<int>(stack.shape(2)));
  const std::size_t size = matrix.values().size();
  std::copy_n(static_cast<const T*>(stack.data()) + index % stack.shape(0) * size, size,
              matrix.values().begin());
  return matrix;
}

struct Instances {
  explicit Instances(const Request& request)
      : flows(request.get<Stack>("flow")),
        distances(request.get<Stack>("distance")),
        linears(request.get<Stack>("linear")) {
    using Pairs = std::vector<std::pair<int, int>>;
    for (const auto& [facility, location] : request.get<Pairs>("fix"))
      common.pins.push_back({facility, location});
    for (const auto& [facility, location] : request.get<Pairs>("forbid"))
      common.bans.push_back({facility, location});
    request.read("facility_names", common.facility_labels);
    request.read("location_names", common.location_labels);
    request.read("maximize", common.maximize);
  }

  qap::Instance operator()(std::size_t index) const {
    const auto values = [index](const Stack& stack) -> qap::Values {
      if (!stack.is_valid()) return {};
      if (stack.dtype() == nb::dtype<double>()) return matrix_of<double>(stack, index);
      return matrix_of<std::int64_t>(stack, index);
    };
    qap::Instance instance = common;
    instance.flow = values(flows);
    instance.distance = values(distances);
    instance.linear = values(linears);
    return instance;
  }

  Stack flows;
  Stack distances;
  Stack linears;
  qap::Instance common;
};

qap::Options solve_options(const Request& request) {
  qap::Options options;
  request.read("time_limit", options.time_limit);
  request.read("iterations", options.iterations);
  request.read("effort", options.effort);
  request.read("target", options.target);
  request.read("gap", options.gap);
  options.stop_at_best_known = !request.get<bool>("no_target");
  request.read("seed", options.seed);
  const auto algorithm = request.get<std::string>("algorithm", "auto");
  if (algorithm != "auto") options.algorithm = qap::parse_algorithm(algorithm);
  options.parameters = qap::parse_overrides(request.get<qap::Settings>("parameters"));
  request.read("searches", options.searches);
  request.read("runs", options.runs);
  request.read("sample", options.sample);
  request.read("start", options.start);
  request.read("bound_time", options.bound_time);
  request.read("migration_interval", options.migration_interval);
  request.read("checkpoint_interval", options.checkpoint_interval);
  if (const int iterations = request.get<int>("maxiter"); iterations > 0) {
    options.frank_wolfe = {{}, iterations, request.get<double>("tol")};
    if (const auto initial = request.get<Stack>("P0"); initial.is_valid())
      options.frank_wolfe->initial = matrix_of<double>(initial, 0);
  }
  return options;
}

nb::dict to_dict(const qap::Result& result, bool maximize) {
  nb::dict dict;
  dict["cost"] = result.cost;
  dict["permutation"] =
      to_array(std::vector<std::int64_t>(result.assignment.begin(), result.assignment.end()));
  dict["reached_target"] = result.reached_target;
  dict["proven_optimal"] = result.proven_optimal;
  dict["stop_reason"] = result.stop_reason;
  dict["target"] = result.target;
  dict["best_known"] = result.best_known;
  dict["gap_percent"] = result.gap_percent;
  dict["lower_bound"] = maximize ? std::nullopt : result.bound;
  dict["upper_bound"] = maximize ? result.bound : std::nullopt;
  dict["algorithm"] = qap::name_of(result.params.algorithm);
  dict["parameters"] = to_settings(result.params);
  dict["seed"] = result.seed;
  dict["searches"] = std::max<std::int64_t>(1, result.searches);
  dict["bytes_per_search"] = result.bytes_per_search;
  dict["iterations"] = result.iterations;
  dict["evaluations"] = result.evaluations;
  dict["seconds"] = result.seconds;
  dict["vote_seconds"] = result.vote_seconds;
  nb::list runs;
  for (std::size_t k = 0; k < result.runs.size(); ++k) {
    const nb::dict run = python::to_dict(result.runs[k]);
    run["stop_latency"] = result.stop_latencies[k];
    runs.append(run);
  }
  dict["runs"] = runs;
  return dict;
}

nb::dict solve(const std::optional<nb::callable>& progress, nb::dict arguments,
               std::optional<MPI_Fint> comm, nb::callable poll) {
  Request request(std::move(arguments), comm, std::move(poll));
  const Instances instances(request);
  const auto name = request.get<std::string>("name");
  const auto log_path = request.get<std::string>("log");
  const auto checkpoint = request.get<std::string>("checkpoint");
  const auto resume = request.get<std::string>("resume");
  std::vector<std::string> warnings;
  std::vector<Placement> placements;

  qap::Options options = solve_options(request);
  options.stop = [&] { return request.should_stop(); };
  options.on.warning = [&](std::string_view text) { warnings.emplace_back(text); };
  if (progress) {
    options.on.progress = [&](const qap::Progress& news) {
      request.tell(*progress, news.cost, news.seconds, news.run, news.gap_percent);
    };
  }
  const qap::Result result = request.run([&](const Executor& executor) {
    std::optional<qap::Formulation> formulation;  // On rank 0, as are the next two.
    std::optional<qap::Snapshot> snapshot;
    std::optional<io::RunLog> log;
    executor.ranks().on_root([&] {
      if (formulation.emplace(instances(0)).scaling().coarse) {
        warnings.push_back(fmt::format(
            "the entries span too many orders of magnitude: the search may misjudge a cost by "
            "{:.2g}. To rule out a location, use forbid instead of a huge cost",
            formulation->scaling().error));
      }
      if (!checkpoint.empty()) {
        io::require_writable(checkpoint);
        const std::scoped_lock lock(hdf5_mutex());
        if (io::is_log(checkpoint))
          throw InputError("checkpoint {} would replace an HDF5 file", checkpoint);
      }
      if (!resume.empty())
        options.resume = &snapshot.emplace(io::read_qap_checkpoint(resume, formulation->problem()));
    });
    options.on.checkpoint = [&](const qap::Snapshot& saved) {
      io::write_qap_checkpoint(checkpoint, formulation->problem(), saved);
    };
    if (!log_path.empty()) {
      options.on.started = [&](const qap::Plan& plan) {
        JobRecord job = executor.start_job();
        qap::describe(job, *formulation, options, plan);
        job.instance = name;
        job.command = "qapx.solve";
        const std::scoped_lock lock(hdf5_mutex());
        log.emplace(log_path, job);
      };
      options.on.run_ended = [&](const qap::Result&, auto records) {
        const std::scoped_lock lock(hdf5_mutex());
        log->append(records);
      };
    }
    placements = executor.devices().placements();
    qap::Result solved = qap::solve(executor, formulation ? &*formulation : nullptr, options);
    if (log) {
      const std::scoped_lock lock(hdf5_mutex());
      log->close();
    }
    return solved;
  });
  nb::dict dict = to_dict(result, instances.common.maximize);
  dict["devices"] = to_list(placements);
  dict["warnings"] = warnings;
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
  return nb::make_tuple(std::visit(to_matrix, instance->flow),
                        std::visit(to_matrix, instance->distance));
}

}  // namespace

void bind_qap(nb::module_& module) {
  module.attr("most_locations") = qap::kMaxSize;
  module.def("solve", solve, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("solve_batch", solve_batch, nb::arg(), nb::arg().none(), nb::arg());
  module.def("read_instance", read_instance);
}

}  // namespace qapx::python
