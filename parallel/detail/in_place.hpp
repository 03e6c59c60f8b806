// The half of qapx/kokkos.hpp that needs no Kokkos. Every span is in the memory of the executor's
// one device.
#pragma once

#include <span>
#include <string_view>

#include "qapx/graph.hpp"
#include "qapx/sst.hpp"

namespace qapx::parallel::detail {

struct DeviceEdges {
  std::span<const graph::Id> sources;
  std::span<const graph::Id> targets;
  std::span<const double> weights;
  bool undirected;
};

graph::Convergence compute_in_place(const Executor& executor, std::string_view algorithm,
                                    const DeviceEdges& edges, std::size_t vertices,
                                    const graph::Options& options, const graph::Outlet& outlet);

void score_in_place(const Executor& executor, std::span<const double> samples, std::size_t streams,
                    std::span<double> scores, int window, const sst::Choices& choices);

}  // namespace qapx::parallel::detail
