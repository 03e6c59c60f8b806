// Builds a graph on all devices of all ranks, runs an algorithm on it, and hands the result to
// rank 0.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/graph/changes.hpp"
#include "qapx/core/graph/generators.hpp"
#include "qapx/core/graph/tasks.hpp"
#include "qapx/parallel/device_set.hpp"
#include "qapx/parallel/graph/checkpoints.hpp"
#include "qapx/parallel/graph/excerpt.hpp"
#include "qapx/parallel/graph/results.hpp"

namespace qapx::parallel {

inline constexpr std::int64_t kMostSources = std::int64_t{1} << 20;

/// The same on all ranks.
struct GraphJob {
  const graph::Algorithm* algorithm = nullptr;
  std::optional<graph::Recipe> recipe;  ///< Set if the graph is generated instead of read.
  std::vector<std::string> sources;     ///< As the user names them.
  /// Further sources, drawn from the vertices with an outgoing arc.
  std::int64_t random_sources = 0;
  graph::Settings settings;  ///< Its `sources` are ignored.
  graph::Limits limits;
  std::int64_t runs = 1;
  std::optional<double> checkpoint_interval;  ///< Set to save or resume a job without updates.
  bool follows_updates = false;
  bool weighted_updates = false;
  bool offers_excerpts = false;
  /// Whether to gather History::flows, which has an entry for each pair of parts.
  bool wants_flows = true;
  bool traps_signals = true;
};

struct BuiltGraph {
  graph::Counts counts;
  bool weighted = false;
  bool undirected = false;
  bool labelled = false;
  double seconds = 0;
  double ordering_seconds = 0;  ///< The part of `seconds` spent numbering the vertices.
  std::vector<std::string> sources;
  double met_degree = 0;  ///< As in graph::Vertices.
};

struct BatchReport {
  graph::UpdateCounts changes;
  graph::Counts counts;  ///< The graph's counts after the batch.
  bool incremental = false;
  double patch_seconds = 0;
  double latency = 0;  ///< From having the batch until its summary was known.
  graph::History history;
  GraphSummary summary;
};

/// Called on rank 0's calling thread, in this order. They must not throw.
struct GraphCallbacks {
  /// It may return a reason to refuse the job.
  std::function<std::string(const BuiltGraph&)> built;
  std::function<void(std::int64_t iterations, double residual)> progress;
  std::function<void(const graph::History&)> run_ended;
  /// Receives the summary of the last run or batch. After a signal, some sources may lack a column.
  std::function<void(const GraphSummary&, const graph::Counts&, std::size_t columns)> summarised;
  std::function<void(const GraphRows&)> rows;  ///< If the settings want values.
  // If the job follows updates, these two are called alternately after the first run.
  std::function<graph::UpdateBatch()> next_batch{};
  std::function<void(const BatchReport&)> batch_ended{};
  // If the job has a checkpoint interval, `resume` is called before the run, and `save` during it.
  std::function<GraphProgress()> resume{};
  std::function<void(const GraphProgress&)> save{};
  // If the job offers excerpts: asked between runs and batches, and for the `last` result.
  std::function<bool(bool last)> wants_excerpt{};
  std::function<void(GraphExcerpt)> excerpt{};
  /// If set, it is called after `built`. For a job with updates, it must return nothing.
  std::function<std::optional<graph::Bins>(const BuiltGraph&)> bins{};
  /// If it is set, it replaces `resume` and `save`, which hold a whole checkpoint on rank 0.
  ProgressStore store{};
  /// Unlike the others, every part calls this after each iteration. True acts as a signal.
  std::function<bool()> stop{};
};

/// Unless the job has a recipe, `lists` holds the input's share for each of this rank's devices.
/// Once the graph is built, the job may trap SIGINT and SIGTERM. A caught signal interrupts a run,
/// or ends a stream after its batch. Returns whether one did. Collective.
bool run_graph(const Communicator& ranks, const DeviceSet& devices, const GraphJob& job,
               std::vector<graph::EdgeList> lists, const GraphCallbacks& callbacks);

/// Runs the job's algorithm under these bins, and returns its seconds. Collective.
using TimeBins = std::function<double(const graph::Bins&)>;

/// Builds the graph as `run_graph` does, and calls `experiment` on every rank. Each must have one
/// device, and the job no updates. Collective.
void time_graph(const Communicator& ranks, const DeviceSet& devices, const GraphJob& job,
                graph::EdgeList list,
                const std::function<void(const BuiltGraph&, const TimeBins&)>& experiment);

}  // namespace qapx::parallel
