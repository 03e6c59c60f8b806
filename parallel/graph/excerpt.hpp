// The piece of a graph that is worth drawing: its most important vertices, and the arcs among them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "qapx/core/graph/algorithm.hpp"
#include "qapx/core/graph/edit/directory.hpp"
#include "qapx/parallel/graph/names.hpp"

namespace qapx::parallel {

inline constexpr std::size_t kExcerptVertices = 100;

struct GraphExcerpt {
  struct Vertex {
    graph::Id id;
    std::string label;
    /// Its stored incoming arcs, or its out-weight if the graph has only Matrix::out.
    double degree;
    std::optional<double> value;       ///< In the result's first column.
    std::optional<std::string> group;  ///< If the result is groups.
  };

  /// By falling score or rising distance, if the result is one; then by falling degree and by id.
  std::vector<Vertex> vertices;
  /// Places in `vertices`, without self loops. Unless `directed`, an edge is there once.
  std::vector<std::pair<int, int>> arcs;
  bool directed = false;
  double seconds = 0;  ///< The time that it took to extract.
};

/// Keeps a part's share of the latest result, and extracts excerpts from it without kernels.
class Excerpter {
 public:
  Excerpter(const graph::Graph& graph, const graph::Directory& directory, const Names& names,
            const graph::Algorithm& algorithm)
      : graph_(graph), directory_(directory), names_(names), algorithm_(algorithm) {}

  /// Returns an outlet for a new run, which keeps the first column and forwards all to `outlet`.
  [[nodiscard]] graph::Outlet tap(graph::Outlet outlet);

  /// The graph must not have changed since that run. Collective; only part 0 gets the excerpt.
  [[nodiscard]] GraphExcerpt take() const;

 private:
  struct Candidate;
  [[nodiscard]] std::vector<Candidate> choose() const;

  const graph::Graph& graph_;
  const graph::Directory& directory_;
  const Names& names_;
  const graph::Algorithm& algorithm_;
  std::optional<Buffer<double>> column_;
  std::optional<Buffer<graph::Id>> groups_;
};

}  // namespace qapx::parallel
