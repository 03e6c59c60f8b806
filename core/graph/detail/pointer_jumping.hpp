// Lets the labels of components cross any number of parts in about log n rounds.
#pragma once

#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// Where a label has fallen from `before` to `now`, the two name one component. This hangs the one
/// under the other, follows such chains to their ends, and gives every label in `now` its end. The
/// part that keeps a label's parent is the one whose range of `splitters` holds it. Collective.
void jump_labels(const Part& part, const std::vector<Id>& splitters, const Buffer<Id>& before,
                 const Buffer<Id>& now);

/// Applies that to the roots of a part's components.
class PointerJumping {
 public:
  /// It notes the labels of the roots, but for those that are 0 and so final.
  PointerJumping(const Graph& graph, const Buffer<Index>& roots, const Buffer<Id>& labels);

  /// Follows the labels' changes since the last call. Collective.
  void jump();

 private:
  const Graph& graph_;
  Buffer<Id> labels_;
  Buffer<Index> open_;  ///< The noted roots,
  Buffer<Id> before_;   ///< and their labels.
};

}  // namespace qapx::graph::detail
