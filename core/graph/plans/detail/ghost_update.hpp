// Gives all ghosts their owners' values. Both kinds of vertex share one array. news.hpp sends
// only the changes.
#pragma once

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/loops.hpp"

namespace qapx::graph::detail {

template <class T>
static void pack(const Device& device, const Halo& halo, const T* values, T* packed) {
  const Index* const sent = halo.sent.data();
  for_each(
      device, "qapx::graph::pack", halo.sent.size(),
      KOKKOS_LAMBDA(std::size_t i) { packed[i] = values[sent[i]]; });
}

template <class T>
class GhostUpdate {
 public:
  GhostUpdate(const Graph& graph, const Halo& halo)
      : device_(graph.part.device),
        halo_(halo),
        first_ghost_(graph.vertices.room),
        packed_(device_, "qapx::graph::packed", halo.sent.size()),
        places_(device_, "qapx::graph::places", halo.places),
        arrived_(device_, "qapx::graph::arrived", places_.size()),
        transfer_(graph.part, halo.out, halo.in, sizeof(T)) {}

  void start(T* values) {
    pack(device_, halo_, values, packed_.data());
    transfer_.start(packed_.data(), places_.size() > 0 ? arrived_.data() : values + first_ghost_);
  }

  void finish(T* values) {
    transfer_.finish();
    scatter(device_, arrived_, places_.data(), values + first_ghost_);
  }

 private:
  Device device_;
  const Halo& halo_;
  Index first_ghost_;
  Buffer<T> packed_;
  Buffer<Index> places_;
  Buffer<T> arrived_;
  Transfer transfer_;
};

/// Updates the forward matrix's ghosts in one blocking call. Collective.
template <class T>
void update_ghosts(const Graph& graph, T* values) {
  if (graph.part.peers.count() == 1) return;
  GhostUpdate<T> update(graph, graph.forward.halo);
  update.start(values);
  update.finish(values);
  graph.part.device.fence();  // The kernels read the update's buffers.
}

}  // namespace qapx::graph::detail
