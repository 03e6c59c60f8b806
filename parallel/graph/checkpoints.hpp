// Runs an algorithm so that it can be saved and resumed. A periodic checkpoint interrupts the run,
// saves it and resumes at once, so it shares its code with a real interruption.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "qapx/core/graph/algorithm.hpp"

namespace qapx::parallel {

/// How far an algorithm has come.
struct GraphStanding {
  std::int64_t finished = 0;    ///< The number of finished columns.
  bool converged = true;        ///< Whether all of them converged.
  double residual = 0;          ///< Their greatest residual.
  std::int64_t iterations = 0;  ///< The iterations made on any unfinished columns of scores.
};

struct GraphProgress : GraphStanding {
  std::vector<std::vector<double>> columns;  ///< By rising id.
};

/// A GraphProgress without its values.
struct GraphOutline : GraphStanding {
  std::size_t columns = 0;
};

/// Lets part 0 save and load the whole graph's progress without holding it in memory. The values
/// move in pieces of bounded size: column after column, each by rising id. Only `read` may throw,
/// and only an InputError.
struct ProgressStore {
  /// Starts reading what there is to resume.
  std::function<GraphOutline()> open;
  std::function<void(std::span<double>)> read;
  /// Starts a checkpoint, or returns false if none is to be written.
  std::function<bool(const GraphOutline&)> begin;
  std::function<void(std::span<const double>)> write;
  std::function<void()> commit;
};

struct Checkpointing {
  double interval = 0;   ///< Seconds.
  GraphProgress resume;  ///< The whole graph's progress to resume from, on part 0.
  /// Receives the whole graph's progress, on part 0.
  std::function<void(const GraphProgress&)> save;
  ProgressStore store{};  ///< If it is set on part 0, it replaces `resume` and `save`.
  graph::Monitor::Flows flows = graph::Monitor::Flows::everywhere;
};

/// Runs the algorithm, and gives `outlet` the result once. `observer` is called as a monitor's is,
/// but its answer is ignored: only a caught signal interrupts the run. Collective.
graph::History run_resumably(const graph::Graph& graph, const graph::Algorithm& algorithm,
                             const graph::Settings& settings, graph::Limits limits,
                             const graph::Monitor::Observer& observer, const Checkpointing& plan,
                             const graph::Outlet& outlet);

}  // namespace qapx::parallel
