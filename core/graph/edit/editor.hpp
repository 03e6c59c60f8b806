// Applies batches of updates to a graph where it lies, on the devices.
#pragma once

#include <optional>
#include <span>

#include "qapx/core/graph/edit/open_matrix.hpp"

namespace qapx::graph {

class Editor {
 public:
  /// Adds to an algorithm's needs what editing the graph requires.
  static Needs needs(Needs of_algorithm);

  /// Gives the graph room to change. With `weighted`, updates carry weights even if the input had
  /// none. Collective.
  Editor(Graph& graph, Directory& directory, const Needs& needs, bool weighted);

  /// All parts must give the same updates. Collective.
  Changes apply(std::span<const Update> updates);

 private:
  void add_vertices(std::span<const Update> updates, Changes& changes);
  void make_room(std::size_t vertices);
  [[nodiscard]] std::vector<ArcEdit> net_edits(std::span<const Update> updates,
                                               UpdateCounts& counts);

  Graph& graph_;
  Directory& directory_;
  bool origins_;
  bool mutual_;
  std::optional<OpenMatrix> forward_;
  std::optional<OpenMatrix> backward_;
};

}  // namespace qapx::graph
