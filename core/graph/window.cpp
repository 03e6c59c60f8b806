#include "qapx/core/graph/window.hpp"

#include <algorithm>
#include <cmath>

namespace qapx::graph {

Window::Window(const Graph& graph, Start start) {
  constexpr double kRoadDegree = 8;
  const Counts& counts = graph.counts;
  const bool on_gpu = graph.part.device.traits().is_gpu();
  const int parts = graph.part.peers.count();
  const double degree = std::max(1.0, graph.vertices.met_degree);
  const bool dense = degree > kRoadDegree;

  // A vertex can expect about this many arcs that are shorter than the window.
  const double short_arcs = on_gpu ? 32 : 4;
  narrowest_ =
      start == Start::breadth_first && dense ? 0 : short_arcs * counts.typical_weight / degree;
  width_ = narrowest_;
  const double latency = on_gpu ? 1e5 : parts > 1 ? 5e3 : 5e2;
  // Looking at a ghost for news costs a fraction of a relaxation.
  round_cost_ = latency * parts + static_cast<double>(counts.vertices) / 128 +
                static_cast<double>(counts.ghosts) / 4;
  // A dense graph's first rounds are tiny too, but widening the window then would admit the hubs
  // early and relax their arcs many times.
  core_arcs_ = dense && start != Start::warm ? static_cast<double>(counts.arcs) / 2 : 0;
}

double Window::threshold(double lowest) const {
  return std::max(lowest + width_, std::nextafter(lowest, HUGE_VAL));
}

void Window::adapt(double relaxed, double waiting) {
  const double overhead = round_cost_ + waiting;
  core_arcs_ -= relaxed;
  if (relaxed < overhead && core_arcs_ <= 0) width_ = std::min(2 * width_, 1e300);
  if (relaxed > 8 * overhead) width_ = std::max(width_ / 2, narrowest_);
}

}  // namespace qapx::graph
