#include "qapx/core/graph/tasks.hpp"

#include <algorithm>
#include <bit>

namespace qapx::graph {
namespace {

constexpr Offset kWarpLanes = 32;

Offset lanes_for(Offset length, const Bins& bins) {
  if (length > bins.most_lane_arcs * kWarpLanes) return kTeamSize;
  return std::min(std::bit_floor(std::max<Offset>(1, length / bins.lane_arcs)), kWarpLanes);
}

}  // namespace

std::vector<Task> cut_tasks(std::span<const Offset> offsets, const Bins& bins) {
  const auto rows = static_cast<Index>(offsets.size() - 1);
  const auto length = [&](Index row) { return offsets[row + 1] - offsets[row]; };
  std::vector<Task> tasks;
  for (Index row = 0; row < rows;) {
    const Index first = row;
    const Offset lanes = lanes_for(length(first), bins);
    Offset work = 0;
    do {
      work += std::max(length(row++), lanes * bins.lane_arcs / 2);
    } while (row < rows && work < bins.task_arcs && length(row) <= lanes * bins.most_lane_arcs);
    tasks.push_back({first, row, static_cast<int>(lanes)});
  }
  return tasks;
}

void recut(Graph& graph, const Bins& bins) {
  const std::size_t own = graph.vertices.size();
  std::size_t first = 0;
  for (Block& block : graph.forward.blocks) {
    const std::vector<Offset> offsets = graph.forward.in.value().offsets.read(first, own + 1);
    block.tasks = Buffer<Task>(graph.part.device, "qapx::graph::tasks", cut_tasks(offsets, bins));
    first += own;
  }
}

}  // namespace qapx::graph
