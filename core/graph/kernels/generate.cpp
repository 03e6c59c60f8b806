#include "qapx/core/graph/generators.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::graph {
namespace {

struct Edge {
  Id source;
  Id target;
};

/// A permutation of the numbers below 2^bits: each step can be undone.
QAPX_INLINE Id scramble(Id id, int bits, std::uint64_t key) {
  const Id mask = (Id{1} << bits) - 1;
  for (int round = 0; round < 3; ++round) {
    id = (id * (kGoldenGamma | 1) + (key >> 8 * round)) & mask;
    id ^= id >> (bits + 1) / 2;
  }
  return id;
}

/// Descends into one of four quadrants at each level, with the chances 57, 19, 19 and 5%.
QAPX_INLINE Edge rmat_edge(int scale, std::uint64_t key, Random& random) {
  constexpr std::uint32_t kPercent = (1U << 21) / 100;
  Edge edge{0, 0};
  std::uint64_t bits = 0;
  for (int level = 0; level < scale; ++level, bits >>= 21) {
    if (level % 3 == 0) bits = random.bits();
    const std::uint32_t draw = bits & ((1U << 21) - 1);
    const int quadrant =
        (draw >= 57 * kPercent) + (draw >= 76 * kPercent) + (draw >= 95 * kPercent);
    edge = {2 * edge.source + quadrant / 2, 2 * edge.target + quadrant % 2};
  }
  return {scramble(edge.source, scale, key), scramble(edge.target, scale, key)};
}

/// Edges with even numbers lead right, and those with odd numbers lead down.
QAPX_INLINE Edge grid_edge(Id side, std::uint64_t number) {
  const Id pair = number / 2;
  if (number % 2 == 1) return {pair, pair + side};
  const Id left = pair + pair / (side - 1);
  return {left, left + 1};
}

}  // namespace

Edges generate(const Device& device, const Recipe& recipe, std::uint64_t first, std::uint64_t end) {
  const std::size_t count = end - first;
  Edges edges{{device, "qapx::graph::sources", count},
              {device, "qapx::graph::targets", count},
              {device, "qapx::graph::weights", recipe.weighted ? count : 0},
              Buffer<Id>(device),
              0,
              recipe.vertices(),
              recipe.weighted,
              true};
  Id* const source = edges.sources.data();
  Id* const target = edges.targets.data();
  double* const weight = edges.weights.data();
  const std::uint64_t key = mix(recipe.seed);
  for_each(
      device, "qapx::graph::generate", count, KOKKOS_LAMBDA(std::size_t i) {
        Random random(subkey(key, first + i));
        const Edge edge = recipe.kind == Recipe::Kind::rmat ? rmat_edge(recipe.size, key, random)
                                                            : grid_edge(recipe.size, first + i);
        source[i] = edge.source;
        target[i] = edge.target;
        if (weight != nullptr) weight[i] = random.between(1, 255);
      });
  device.fence();
  return edges;
}

}  // namespace qapx::graph
