#include "qapx/graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "qapx/parallel/detail/call.hpp"

namespace qapx::graph {
namespace {

constexpr std::int64_t kDefaultIterations = 10'000;
constexpr double kDoubleTolerance = 1e-9;
constexpr double kSingleTolerance = 1e-6;
constexpr int kMostSketches = 4096;
constexpr double kMostResolution = 1e9;

void check_edges(const EdgeList& edges) {
  const std::size_t count = edges.sources.size();
  if (edges.targets.size() != count || edges.weights.size() != (edges.weighted ? count : 0)) {
    throw InputError("a list that is {}weighted has {} sources, {} targets and {} weights",
                     edges.weighted ? "" : "not ", count, edges.targets.size(),
                     edges.weights.size());
  }
  for (std::size_t k = 0; k < edges.weights.size(); ++k) {
    if (std::isfinite(edges.weights[k]) && edges.weights[k] >= 0) continue;
    throw InputError("edge {} has the weight {}; weights must be finite, and 0 or more", k,
                     edges.weights[k]);
  }
  if (edges.labels.empty()) return;
  for (const std::vector<Id>* ids : {&edges.sources, &edges.targets, &edges.vertices}) {
    if (!ids->empty() && std::ranges::max(*ids) >= edges.labels.size()) {
      throw InputError("the vertex {} is beyond the list's {} labels", std::ranges::max(*ids),
                       edges.labels.size());
    }
  }
}

template <class T>
void append(std::vector<T>& all, std::span<const T> more) {
  all.insert(all.end(), more.begin(), more.end());
}

void append_rows(Result& result, const parallel::GraphRows& rows) {
  using Labels = std::span<const std::string>;
  if (const auto* labels = std::get_if<Labels>(&rows.vertices)) append(result.labels, *labels);
  if (const auto* ids = std::get_if<0>(&rows.vertices)) append(result.vertices, *ids);
  if (const auto* values = std::get_if<0>(&rows.values)) append(result.values, *values);
  if (const auto* ids = std::get_if<1>(&rows.values)) append(result.groups, *ids);
  if (const auto* labels = std::get_if<Labels>(&rows.values)) append(result.group_labels, *labels);
}

}  // namespace

Convergence Convergence::of(const History& history) {
  return {std::ssize(history.iterations), history.residual, history.ending == Ending::converged,
          history.ending == Ending::signal, history.figures};
}

const Algorithm& find_algorithm(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.name == name) return algorithm;
    names.push_back(algorithm.name);
  }
  throw InputError(
      "{}; give one of {}",
      name.empty() ? "no algorithm is named" : fmt::format("unknown algorithm '{}'", name),
      fmt::join(names, ", "));
}

parallel::GraphJob make_job(const Algorithm& algorithm, const Options& options) {
  using parallel::detail::require_option;
  require_option(options.damping >= 0 && options.damping <= 1, "damping", options.damping,
                 "a number from 0 to 1");
  const double tolerance =
      options.tolerance.value_or(options.single_precision ? kSingleTolerance : kDoubleTolerance);
  require_option(tolerance >= 0, "tolerance", tolerance, "a number of 0 or more");
  const bool fixed_length = !options.tolerance && (options.iterations || algorithm.iterations > 0);
  const std::int64_t iterations =
      options.iterations.value_or(fixed_length ? algorithm.iterations : kDefaultIterations);
  require_option(iterations > 0, "iterations", iterations, "a number above 0");
  require_option(options.resolution >= 0 && options.resolution <= kMostResolution, "resolution",
                 options.resolution, fmt::format("a number from 0 to {:g}", kMostResolution));
  require_option(options.sketches >= 0 && options.sketches <= kMostSketches, "sketches",
                 options.sketches, fmt::format("at most {}", kMostSketches));
  require_option(options.random_sources >= 0 && options.random_sources <= parallel::kMostSources,
                 "random_sources", options.random_sources,
                 fmt::format("at most {}", parallel::kMostSources));

  parallel::GraphJob job;
  job.algorithm = &algorithm;
  job.settings = {{},
                  options.damping,
                  options.single_precision && algorithm.has_precision,
                  options.seed,
                  options.sketches};
  job.settings.resolution = options.resolution;
  if (!algorithm.settles) job.limits = {fixed_length ? -1 : tolerance, iterations};
  if (algorithm.sources == Algorithm::Sources::none) return job;
  for (const Id source : options.sources) job.sources.push_back(std::to_string(source));
  append(job.sources, std::span(options.source_labels));
  job.random_sources = options.random_sources;
  if (algorithm.sources == Algorithm::Sources::needed && job.sources.empty() &&
      job.random_sources == 0) {
    throw InputError("{} needs {} ID or {} K", algorithm.name, option_name("source"),
                     option_name("random_sources"));
  }
  return job;
}

bool compute(const Executor& executor, const parallel::GraphJob& job, std::vector<EdgeList> shares,
             parallel::GraphCallbacks callbacks) {
  const std::function<bool()> stop = std::move(callbacks.stop);
  const auto progress = std::move(callbacks.progress);
  parallel::detail::Call call(executor, "qapx::graph::compute", stop);
  callbacks.stop = [&] { return call.stopped(); };
  callbacks.progress = [&](std::int64_t iterations, double residual) {
    call.tell(progress, iterations, residual);
  };
  const bool stopped =
      parallel::run_graph(executor.ranks(), executor.devices(), job, std::move(shares), callbacks);
  call.finish();
  return stopped;
}

Result compute(const Executor& executor, std::string_view algorithm, EdgeList edges,
               const Options& options) {
  const Stopwatch work;
  parallel::GraphJob job;
  executor.ranks().agree([&] {
    job = make_job(find_algorithm(algorithm), options);
    check_edges(edges);
  });
  job.wants_flows = job.traps_signals = false;
  const auto kinds = executor.ranks().all_gather(
      std::array<Id, 4>{edges.weighted, edges.undirected, edges.first_declared, edges.declared});
  if (std::ranges::count(kinds, kinds.front()) != std::ssize(kinds)) {
    throw InputError("all ranks' lists must be alike in weights, directions and declared vertices");
  }
  if (job.algorithm->weights == Algorithm::Weights::never) {
    edges.weighted = false;
    edges.weights.clear();
  }
  // The first device gets all edges. The others get empty lists with the same properties.
  std::vector<EdgeList> shares(
      executor.devices().slots().size(),
      {{}, {}, {}, {}, {}, edges.first_declared, edges.declared, edges.weighted, edges.undirected});
  shares.front() = std::move(edges);

  Result result;
  parallel::GraphCallbacks callbacks;
  callbacks.built = [&](const parallel::BuiltGraph& built) {
    result.columns = built.sources;
    if (built.sources.empty() || !job.algorithm->has_column_a_source())
      result.columns.assign(job.algorithm->columns.begin(), job.algorithm->columns.end());
    return std::string();
  };
  callbacks.progress = options.progress;
  callbacks.run_ended = [&](const History& history) {
    static_cast<Convergence&>(result) = Convergence::of(history);
  };
  callbacks.summarised = [&](const parallel::GraphSummary& summary, const Counts& counts,
                             std::size_t columns) {
    result.summary = summary;
    result.counts = counts;
    result.columns.resize(columns);
  };
  callbacks.rows = [&](const parallel::GraphRows& rows) { append_rows(result, rows); };
  callbacks.stop = options.stop;
  compute(executor, job, std::move(shares), std::move(callbacks));
  result.seconds = work.seconds();
  return result;
}

}  // namespace qapx::graph
