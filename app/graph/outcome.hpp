// Rank 0's record of a graph job: the log as runs end, the values, and then the printed result.
#pragma once

#include <optional>
#include <vector>

#include "qapx/app/graph/stream.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/io/graph/vertex_values.hpp"
#include "qapx/io/log/run_log.hpp"

namespace qapx::app {

class GraphOutcome {
 public:
  GraphOutcome(const Invocation& call, const GraphOptions& options,
               const parallel::DeviceSet& devices, double read_seconds, GraphCheckpoint* checkpoint,
               GraphStream* stream, int threads = 1);

  [[nodiscard]] parallel::GraphCallbacks callbacks();

  /// The store for those callbacks, which spares rank 0 from holding a whole checkpoint.
  [[nodiscard]] parallel::ProgressStore checkpoint_store();

  /// Prints the result and closes the files. A failed write is thrown last.
  Exit finish(bool signalled, std::int64_t peak_host_bytes);

 private:
  struct Run {
    graph::Iteration total;
    std::int64_t iterations;
    graph::Ending ending;
  };

  std::string announce(const parallel::BuiltGraph& built);
  void add(const graph::History& history);
  void record(const graph::History& history, const parallel::BatchReport* batch);
  void open_output(std::size_t columns);
  [[nodiscard]] std::string text(const parallel::GraphSummary& summary) const;
  [[nodiscard]] Json json(const parallel::GraphSummary& summary) const;

  const Invocation& call_;
  const GraphOptions& options_;
  const graph::Algorithm& algorithm_;
  GraphCheckpoint* checkpoint_;  ///< Null on other ranks.
  GraphStream* stream_;          ///< Null without updates.
  int threads_;                  ///< The threads that write the output.
  JobRecord job_;
  double read_seconds_;
  Stopwatch work_;
  double seconds_ = 0;
  Progress progress_;
  Writes writes_;
  std::optional<io::RunLog> log_;
  std::optional<io::VertexValueWriter> output_;
  parallel::BuiltGraph built_;
  std::vector<Run> runs_;
  graph::Figures figures_;  ///< The figures of the last run.
  std::optional<parallel::GraphSummary> summary_;
};

}  // namespace qapx::app
