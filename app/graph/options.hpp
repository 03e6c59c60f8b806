#pragma once

#include <optional>
#include <string>

#include "qapx/app/command.hpp"
#include "qapx/io/graph/read_graph.hpp"
#include "qapx/io/graph/updates.hpp"
#include "qapx/io/view/server.hpp"
#include "qapx/parallel/graph/driver.hpp"

namespace qapx::app {

void add_graph_options(po::options_description& options);

/// Adds the flags that say how a graph's file is read. `flagged_source` reads their values.
void add_source_options(po::options_description& options);
io::GraphSource flagged_source(const Invocation& call, const std::string& path);

bool wants_single_precision(const Invocation& call);

/// The checked options of `qapx graph`. All ranks come to the same ones, or the same error.
struct GraphOptions {
  explicit GraphOptions(const Invocation& call);

  /// Whether a run is to make exactly its number of iterations.
  [[nodiscard]] bool fixed_length() const { return job.limits.tolerance < 0; }

  parallel::GraphJob job;
  io::GraphSource source;
  std::optional<io::UpdateSource> updates;
  bool replays_graph = false;  ///< The graph's file holds the updates, and the graph starts empty.
  std::optional<std::string> events;
  std::optional<std::string> checkpoint;
  std::optional<std::string> resume;
  double checkpoint_interval = 300;
  std::optional<std::string> output;
  std::optional<std::string> log;
  std::optional<io::ViewSettings> view;
  bool explicit_tolerance = false;
  char output_separator = '\t';
};

}  // namespace qapx::app
