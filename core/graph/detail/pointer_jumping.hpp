// Lets the labels of components cross any number of parts in about log n rounds.
#pragma once

#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// Where a label has fallen from `before` to `now`, both labels name one component. This makes the
/// new label the parent of the old, follows the parents to their roots, and replaces each label in
/// `now` by its root. A label's parent is kept by the part whose range of `splitters` holds the
/// label. Collective.
void jump_labels(const Part& part, const std::vector<Id>& splitters, const Buffer<Id>& before,
                 const Buffer<Id>& now);

/// Applies jump_labels to the roots of a part's components.
class PointerJumping {
 public:
  /// Records the roots' labels. Roots with the label 0 are final, and are left out.
  PointerJumping(const Graph& graph, const Buffer<Index>& roots, const Buffer<Id>& labels);

  /// Follows the labels' changes since the last call. Collective.
  void jump();

 private:
  const Graph& graph_;
  Buffer<Id> labels_;
  Buffer<Index> open_;  ///< The roots that were recorded.
  Buffer<Id> before_;   ///< Their labels at the last call.
};

}  // namespace qapx::graph::detail
