// For algorithms that run programs on a shrinking subgraph. This header holds kernels.
#pragma once

#include <optional>
#include <utility>

#include "qapx/core/graph/run.hpp"
#include "qapx/core/graph/subgraph.hpp"

namespace qapx::graph {

/// All members but the accessors are collective. Its programs always run from scratch after
/// updates. The monitor's clock runs for this object's whole lifetime.
class Phases {
 public:
  Phases(const Graph& whole, Monitor& monitor) : whole_(whole), monitor_(monitor) {
    monitor.note_full_run();
    memory_ = monitor.swap_memory(nullptr);
    monitor.hold_clock();
  }
  Phases(const Phases&) = delete;
  Phases& operator=(const Phases&) = delete;
  ~Phases() {
    monitor_.release_clock();
    monitor_.swap_memory(memory_);
  }

  /// The subgraph that remains.
  [[nodiscard]] const Graph& graph() const { return rest_ ? rest_->graph : whole_; }

  /// Whether no vertex is left, or a signal has come.
  [[nodiscard]] bool ended() const {
    return graph().counts.vertices == 0 || monitor_.interrupted();
  }

  /// Maps a local index of the remaining subgraph to one of the whole graph, in kernels.
  struct Origin {
    const Index* origins;

    QAPX_INLINE Index operator()(Index v) const { return origins != nullptr ? origins[v] : v; }
  };

  [[nodiscard]] Origin origin() const { return {rest_ ? rest_->origins.data() : nullptr}; }

  /// Runs the program on the remaining subgraph, and returns its values by local index.
  template <class P>
  Buffer<ValueOf<P>> along(const P& program) {
    return run(graph(), program, monitor_);
  }

  /// The same with all arcs turned round.
  template <class P>
  Buffer<ValueOf<P>> against(const P& program) {
    return run(reversed(graph()), program, monitor_);
  }

  /// Goes on with subgraph(graph(), classes).
  void narrow(const Buffer<Id>& classes) {
    Subgraph less = subgraph(graph(), classes);
    if (rest_)
      less.origins = detail::gather(whole_.part.device, rest_->origins.data(), less.origins);
    rest_.emplace(std::move(less));
  }

 private:
  const Graph& whole_;
  Monitor& monitor_;
  Memory* memory_;
  std::optional<Subgraph> rest_;
};

}  // namespace qapx::graph
