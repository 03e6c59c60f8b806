// Runs an algorithm so that it can be saved and resumed. A periodic checkpoint is an interruption
// that the same job resumes from, so both take one path.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "qapx/core/graph/algorithm.hpp"

namespace qapx::parallel {

/// How far an algorithm has come.
struct GraphStanding {
  std::int64_t finished = 0;    ///< Columns,
  bool converged = true;        ///< whether all of them did,
  double residual = 0;          ///< and their greatest residual.
  std::int64_t iterations = 0;  ///< Of any further columns, which are scores that still iterate.
};

struct GraphProgress : GraphStanding {
  std::vector<std::vector<double>> columns;  ///< By rising id.
};

/// A GraphProgress without its values.
struct GraphOutline : GraphStanding {
  std::size_t columns = 0;
};

/// Where part 0 keeps the whole graph's progress without holding it. The values move in pieces of
/// bounded size: column after column, each by rising id. Only `read` may throw, an InputError.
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
  GraphProgress resume;  ///< Of the whole graph, on part 0.
  /// Gets that of the whole graph, on part 0.
  std::function<void(const GraphProgress&)> save;
  ProgressStore store{};  ///< If it is set on part 0, it replaces `resume` and `save`.
  graph::Monitor::Flows flows = graph::Monitor::Flows::everywhere;
};

/// Gives `outlet` the result, once. `observer` is the monitor's, but cannot interrupt; a caught
/// signal does. Collective.
graph::History run_resumably(const graph::Graph& graph, const graph::Algorithm& algorithm,
                             const graph::Settings& settings, graph::Limits limits,
                             const graph::Monitor::Observer& observer, const Checkpointing& plan,
                             const graph::Outlet& outlet);

}  // namespace qapx::parallel
