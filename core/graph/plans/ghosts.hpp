// Gives all ghosts their owners' values. Both kinds of vertex share one array. detail/news.hpp
// sends only the changes.
#pragma once

#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/loops.hpp"

namespace qapx::graph::detail {

template <class T>
void pack(const Device& device, const Halo& halo, const T* values, T* packed) {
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
    T* const ghost = values + first_ghost_;
    const Index* const place = places_.data();
    const T* const arrived = arrived_.data();
    for_each(
        device_, "qapx::graph::unpack", places_.size(),
        KOKKOS_LAMBDA(std::size_t i) { ghost[place[i]] = arrived[i]; });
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

}  // namespace qapx::graph::detail
