#include "qapx/core/graph/generators.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "qapx/core/error.hpp"

namespace qapx::graph {

std::uint64_t Recipe::vertices() const {
  return kind == Kind::rmat ? std::uint64_t{1} << size : std::uint64_t{1} * size * size;
}

std::uint64_t Recipe::edges() const {
  return kind == Kind::rmat ? vertices() * edge_factor : 2 * (vertices() - size);
}

std::optional<Recipe> parse_recipe(std::string_view name) {
  if (!name.starts_with("rmat:") && !name.starts_with("grid:")) return std::nullopt;
  const auto number = [&](std::string_view text, const char* meaning, int most) {
    double value = 0;  // It is parsed as a double, so that 1e3 is accepted.
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr != end || value < 1 || value > most ||
        value != std::floor(value)) {
      throw InputError("{}: the {} must be a whole number from 1 to {}", name, meaning, most);
    }
    return static_cast<int>(value);
  };
  const std::string_view numbers = name.substr(name.find(':') + 1);
  if (name.starts_with("grid:"))
    return Recipe{Recipe::Kind::grid, number(numbers, "side", 1 << 20)};
  const std::size_t colon = numbers.find(':');
  Recipe recipe{Recipe::Kind::rmat, number(numbers.substr(0, colon), "scale", 40)};
  if (colon != std::string_view::npos) {
    recipe.edge_factor = number(numbers.substr(colon + 1), "edge factor", 1024);
  }
  return recipe;
}

Edges generate(const Part& part, const Recipe& recipe) {
  const std::uint64_t parts = part.peers.count();
  const std::uint64_t share = (recipe.edges() + parts - 1) / parts;
  require_room(part, share, 1.0 * recipe.vertices() / parts, recipe.weighted);
  const std::uint64_t first = std::min(share * part.peers.self(), recipe.edges());
  return generate(part.device, recipe, first, std::min(first + share, recipe.edges()));
}

}  // namespace qapx::graph
