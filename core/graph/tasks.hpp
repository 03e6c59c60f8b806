#pragma once

#include <span>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// How rows are assigned to threads. This fixes the order of additions, and so a sum's last bits.
struct Bins {
  Offset lane_arcs = 8;  ///< The arcs of a row that one lane aims for, so that its loads overlap.
  Offset most_lane_arcs = 64;  ///< The most arcs per lane. With more, its team would wait for it.
  Offset task_arcs = 8192;     ///< The arcs that one team aims for.
};

/// Cuts the rows with these offsets into tasks of about equal work, in order.
std::vector<Task> cut_tasks(std::span<const Offset> offsets, const Bins& bins = {});

/// Cuts the forward matrix anew. It must not have been opened for updates.
void recut(Graph& graph, const Bins& bins);

}  // namespace qapx::graph
