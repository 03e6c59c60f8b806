// Generators of undirected graphs. Each edge is a function of its index alone, so the graph does
// not depend on the number of devices.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

struct Recipe {
  enum class Kind {
    rmat,  ///< 2^size vertices with scrambled ids; Graph500's probabilities.
    grid,  ///< size x size vertices, row by row.
  };

  Kind kind = Kind::rmat;
  int size = 0;
  int edge_factor = 16;   ///< Edges per vertex, for `rmat`.
  bool weighted = false;  ///< With whole numbers from 1 to 255.
  std::uint64_t seed = 1;

  [[nodiscard]] std::uint64_t vertices() const;
  [[nodiscard]] std::uint64_t edges() const;
};

/// Reads rmat:SCALE, rmat:SCALE:EDGE_FACTOR or grid:SIDE. Gives nothing for a name of another
/// kind, and throws InputError for bad numbers.
std::optional<Recipe> parse_recipe(std::string_view name);

/// Generates the edges whose indices lie in [first, end).
Edges generate(const Device& device, const Recipe& recipe, std::uint64_t first, std::uint64_t end);

/// This part's share of the edges. Collective.
Edges generate(const Part& part, const Recipe& recipe);

}  // namespace qapx::graph
