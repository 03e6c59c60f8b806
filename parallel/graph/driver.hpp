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
  std::optional<graph::Recipe> recipe;  ///< If the graph is not read.
  std::vector<std::string> sources;     ///< As the user names them.
  std::int64_t random_sources = 0;      ///< So many more, among the vertices with an outgoing arc.
  graph::Settings settings;             ///< But for its sources.
  graph::Limits limits;
  std::int64_t runs = 1;
  std::optional<double> checkpoint_interval;  ///< Set to save or resume a job without updates.
  bool follows_updates = false;
  bool weighted_updates = false;
  bool offers_excerpts = false;
  bool wants_flows = true;  ///< History::flows, which has an entry for each pair of parts.
  bool traps_signals = true;
};

struct BuiltGraph {
  graph::Counts counts;
  bool weighted = false;
  bool undirected = false;
  bool labelled = false;
  double seconds = 0;
  double ordering_seconds = 0;  ///< A share of those.
  std::vector<std::string> sources;
  double met_degree = 0;  ///< As in graph::Vertices.
};

struct BatchReport {
  graph::UpdateCounts changes;
  graph::Counts counts;  ///< After them.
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
  /// Of the last run or batch. A signal may leave later sources without a column.
  std::function<void(const GraphSummary&, const graph::Counts&, std::size_t columns)> summarised;
  std::function<void(const GraphRows&)> rows;  ///< If the settings want values.
  // If the job follows updates, these two take turns after the first run.
  std::function<graph::UpdateBatch()> next_batch{};
  std::function<void(const BatchReport&)> batch_ended{};
  // If it has a checkpoint interval, these two come before and during the run.
  std::function<GraphProgress()> resume{};
  std::function<void(const GraphProgress&)> save{};
  // If the job offers excerpts: asked between runs and batches, and for the `last` result.
  std::function<bool(bool last)> wants_excerpt{};
  std::function<void(GraphExcerpt)> excerpt{};
  /// If it is set, it is asked after `built`. A job with updates must get nothing.
  std::function<std::optional<graph::Bins>(const BuiltGraph&)> bins{};
  /// If it is set, it replaces `resume` and `save`, which hold a whole checkpoint on rank 0.
  ProgressStore store{};
  /// Unlike the others, it is asked by every part after each iteration. A yes acts as a signal.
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
