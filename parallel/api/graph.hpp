// The algorithms of the graph engine in one call.
//
//   const qapx::graph::Result ranks = qapx::graph::compute("pagerank", edges, {.damping = 0.9});
//
// Bad input throws InputError, on all ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/executor.hpp"
#include "qapx/parallel/graph/driver.hpp"

namespace qapx::graph {

/// The options must be the same on all ranks. An algorithm ignores those that it has no use for.
struct Options {
  std::vector<Id> sources{};                 ///< Each gets a column, except in `betweenness`.
  std::vector<std::string> source_labels{};  ///< Further sources, by label.
  /// The number of further sources to draw from the vertices with an outgoing edge.
  std::int64_t random_sources = 0;
  double damping = 0.85;
  /// The L1 change at which to stop: by default 1e-9, or 1e-6 in single precision.
  std::optional<double> tolerance{};
  /// The exact number of iterations or, with a tolerance, their limit (10,000 by default). With
  /// neither, `cdlp` makes 10.
  std::optional<std::int64_t> iterations{};
  bool single_precision = false;
  int sketches = 0;  ///< The sketches per vertex in `diameter`. 0 fits them to the graph's size.
  std::uint64_t seed = 1;
  /// Called on rank 0 after each iteration. An exception stops the job, and is then rethrown there.
  std::function<void(std::int64_t iterations, double residual)> progress{};
  /// Called on every rank after each iteration. True ends the job with values that are not final.
  std::function<bool()> stop{};
  double resolution = 1;  ///< For `louvain`. A higher value gives smaller communities.
};

/// How a run ended.
struct Convergence {
  static Convergence of(const History& history);

  std::int64_t iterations = 0;
  double residual = 0;
  bool converged = false;
  bool stopped = false;
  Figures figures{};
};

/// It has a row for each vertex, by rising id or label. Only rank 0 gets it.
struct Result : Convergence {
  std::vector<Id> vertices;          ///< The id of each row, if the graph has no labels.
  std::vector<std::string> labels;   ///< The label of each row, if it has.
  std::vector<std::string> columns;  ///< The sources, or else the algorithm's names for them.
  std::vector<double> values;        ///< Row by row; infinite where no path leads.
  /// Components and communities have no `values`. Instead, each row has the vertex that stands for
  /// its group.
  std::vector<Id> groups;
  std::vector<std::string> group_labels;
  parallel::GraphSummary summary;
  Counts counts;
  double seconds = 0;
};

/// One of `algorithms()`. Throws InputError if there is none of that name.
const Algorithm& find_algorithm(std::string_view name);

/// Checks the options, and fills in their defaults.
parallel::GraphJob make_job(const Algorithm& algorithm, const Options& options);

/// Each rank gives any share of the edges. The algorithms that can use weights do, if there are
/// any.
Result compute(const Executor& executor, std::string_view algorithm, EdgeList edges,
               const Options& options = {});

/// In this process alone, without MPI.
inline Result compute(std::string_view algorithm, EdgeList edges, const Options& options = {}) {
  return compute(Executor(), algorithm, std::move(edges), options);
}

/// The form for a result that is too large to hold, and for jobs with updates or checkpoints.
/// `shares` has an edge list for each of this rank's devices, and the results go to the callbacks.
/// Returns whether the job was stopped.
bool compute(const Executor& executor, const parallel::GraphJob& job, std::vector<EdgeList> shares,
             parallel::GraphCallbacks callbacks);

}  // namespace qapx::graph
