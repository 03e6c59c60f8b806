#pragma once

#include <span>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// How rows are dealt to threads. They fix the order of additions, and so the last bits of a sum.
struct Bins {
  Offset lane_arcs = 8;        ///< A lane's share of a row, so that it has loads to overlap.
  Offset most_lane_arcs = 64;  ///< Beyond this a lane would hold its team up.
  Offset task_arcs = 8192;     ///< The work of one team.
};

/// Cuts the rows with these offsets into tasks of about equal work, in order.
std::vector<Task> cut_tasks(std::span<const Offset> offsets, const Bins& bins = {});

/// Cuts the forward matrix anew. It must not have been opened for updates.
void recut(Graph& graph, const Bins& bins);

}  // namespace qapx::graph
