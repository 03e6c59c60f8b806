// Brandes's two passes for a batch of sources, level by level. Each vertex has a bit mask of the
// sources for which it lies in the current level, so one read of an arc serves all sources.
//
// The forward pass counts the shortest paths from each source. The backward pass gives each vertex
// v the sum S(v) of 1 / paths(w) + S(w) over its successors w; then paths(v) S(v) is its
// dependency. Both push numbers along the arcs of a level to the vertices that are open for them.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/graph/detail/row_list.hpp"

namespace qapx::graph::detail {

class Brandes {
 public:
  using Mask = std::uint32_t;
  static constexpr int kMostSources = 32;

  /// A source of a batch that this part owns.
  struct Source {
    Index vertex;
    int lane;  ///< Its place in the batch.
  };

  /// A vertex, and the sources for which it lies in a given level.
  struct Visit {
    Index vertex;
    Mask sources;
  };

  /// For batches of at most `width` sources. All members are collective.
  Brandes(const Graph& graph, int width);

  /// Adds `scale` times the dependencies on these sources to `scores`, which go by local index.
  void add_dependencies(const std::vector<Source>& sources, double scale, double* scores);

  // The steps of add_dependencies. They are public as nvcc allows no lambda in private ones.

  /// A pass's matrix, and the local index that each entry of Halo::sent has in the receiving part.
  struct Pass {
    const Matrix& matrix;
    Buffer<Index> ghost_slots;
    double* numbers;  ///< The path counts or sums that the pass pushes, by local index and source.
  };

  void count_paths(const std::vector<Source>& sources);
  void enter(const Pass& pass, std::size_t level);
  void tell_ghosts(const Pass& pass);
  void settle(std::size_t level, double scale, double* scores);

 private:
  [[nodiscard]] Pass pass_over(const Matrix& matrix, const Buffer<double>& numbers) const;
  [[nodiscard]] Buffer<Visit> visits_of(std::size_t level) const;

  const Graph& graph_;
  Device device_;
  int width_;
  Index slots_;
  Buffer<double> paths_;
  Buffer<double> sums_;
  Buffer<Mask> pushing_;  ///< The sources for which a vertex or ghost is in the current level.
  Buffer<Mask> open_;     ///< The sources for which an own vertex accepts numbers.
  Buffer<Mask> found_;    ///< The sources for which an own vertex is in the next level.
  Buffer<Visit> visits_;
  std::vector<std::size_t> levels_;  ///< Where each level starts in `visits_`.
  RowList frontier_;
  RowList next_;
  Pass forward_;
  Pass backward_;
};

}  // namespace qapx::graph::detail
