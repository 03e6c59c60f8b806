#pragma once

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "qapx/core/graph/edit/directory.hpp"
#include "qapx/core/graph/kernels/open_rows.hpp"

namespace qapx::graph {

/// An arc in the input's ids.
struct ArcEdit {
  Id source;
  Id target;
  double before = kAbsent;
  double after = kAbsent;
};

/// Keeps one matrix of a graph, with its ghosts and out-weights, in step with edits. All parts must
/// give the same edits.
class OpenMatrix {
 public:
  /// The matrix must have both `in` and `out`, with ghosts from `old_room` on. Collective.
  OpenMatrix(const Part& part, const Vertices& vertices, const Directory& directory, Matrix& matrix,
             Index old_room, bool weighted);

  /// Sets each arc's `before` to its present weight. Collective.
  void look_up(std::vector<ArcEdit>& arcs) const;

  /// Lays the matrix out again after Vertices::room has changed.
  void regrow(Index old_room);

  /// Returns the changes in this part. Collective.
  std::vector<ArcChange> apply(const std::vector<ArcEdit>& arcs);

  /// Whether local indices have moved, or their range has grown, since the last call.
  bool renumbered() { return std::exchange(renumbered_, false); }

 private:
  [[nodiscard]] std::optional<Index> index_of(Id id) const;
  [[nodiscard]] Cell in_cell(Index source, Index target) const;
  [[nodiscard]] Regrowth in_growth(Index old_room) const;
  [[nodiscard]] const OpenRows& out() const { return out_ ? *out_ : in_; }
  void add_ghosts(const std::vector<ArcEdit>& arcs);
  void cut_blocks();
  void publish();
  void sum_out_weights(const std::vector<ArcEdit>& arcs);

  const Part& part_;
  const Vertices& vertices_;
  const Directory& directory_;
  Matrix& matrix_;
  OpenRows in_;
  std::optional<OpenRows> out_;           ///< Empty if the matrix is its own transpose.
  std::unordered_map<Id, Index> ghosts_;  ///< The number of each ghost, by id.
  std::vector<Index> sent_;
  std::vector<std::vector<Task>> tasks_;  ///< Each block's tasks, spare rows included.
  std::optional<Index> published_;        ///< The number of vertices that the blocks' tasks cover.
  bool renumbered_ = false;
};

/// The capacity to allocate for `count` vertices or ghosts.
inline Index roomy(std::size_t count) { return count + count / 8 + 16; }

}  // namespace qapx::graph
