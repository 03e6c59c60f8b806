// The last stage of construction: a part's arcs are sorted, merged and compressed into rows.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/ghost_rows.hpp"
#include "qapx/core/graph/detail/placed_build.hpp"
#include "qapx/core/graph/kernels/arcs.hpp"
#include "qapx/core/graph/tasks.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::graph {
namespace {

/// Takes apart and joins the two halves of Arcs::keys.
struct KeyParts {
  int shift;

  [[nodiscard]] QAPX_INLINE Index high(Key key) const { return key >> shift; }
  [[nodiscard]] QAPX_INLINE Index low(Key key) const { return key & ((Key{1} << shift) - 1); }
  [[nodiscard]] QAPX_INLINE Key join(Key high, Key low) const { return high << shift | low; }
};

/// Sorts by target, with the arcs from ghosts in a second set of `own` rows, and merges repeats.
void sort_by_target(const Device& device, Arcs& arcs, Index own, Cargo kind, bool mutual) {
  const KeyParts parts{arcs.shift};
  const std::size_t count = arcs.keys.size();
  Key* const unsorted = arcs.keys.data();
  for_each(
      device, "qapx::graph::split_blocks", arcs.halo.in.back() > 0 ? count : 0,
      KOKKOS_LAMBDA(std::size_t i) {
        if (parts.low(unsorted[i]) >= own) unsorted[i] += parts.join(own, 0);
      });
  sort(device, arcs.keys, arcs.cargo);

  const StartsRun first{arcs.keys.data()};
  const double* const cargo = arcs.cargo.data();
  const auto distinct = sum_of<std::size_t>(device, "qapx::graph::count", count, first);
  const Buffer<Key> keys(device, "qapx::graph::keys", distinct);
  const Buffer<double> merged(device, "qapx::graph::cargo", cargo == nullptr ? 0 : distinct);
  Key* const key = keys.data();
  double* const total = merged.data();
  select(
      device, "qapx::graph::merge", count, first, KOKKOS_LAMBDA(std::size_t i, std::size_t at) {
        key[at] = first.keys[i];
        if (cargo == nullptr) return;
        double value = cargo[i];
        double lowest = value;
        for (std::size_t k = i + 1; k < count && !first(k); ++k) {
          value = kind == Cargo::least_weight ? least(value, cargo[k]) : value + cargo[k];
          lowest = least(lowest, cargo[k]);
        }
        const bool counts_directions = mutual && kind == Cargo::origin && value > 0;
        total[at] = counts_directions ? 2 - lowest : value;
      });
  arcs.keys = keys;
  arcs.cargo = merged;
}

void sort_by_source(const Device& device, Arcs& arcs, Index own) {
  const KeyParts parts{arcs.shift};
  Key* const key = arcs.keys.data();
  for_each(
      device, "qapx::graph::transpose", arcs.keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Index row = parts.high(key[i]);
        key[i] = parts.join(parts.low(key[i]), row < own ? row : row - own);
      });
  sort(device, arcs.keys, arcs.cargo);
}

Csr compress(const Device& device, const Arcs& arcs, std::size_t rows) {
  const KeyParts parts{arcs.shift};
  const std::size_t count = arcs.keys.size();
  const Key* const key = arcs.keys.data();
  const double* const weight = arcs.cargo.data();
  const auto needs_double = KOKKOS_LAMBDA(std::size_t i) {
    return weight[i] > 1e38 || static_cast<float>(weight[i]) != weight[i];
  };
  const std::size_t weights = arcs.cargo.size();
  const bool wide = sum_of<std::size_t>(device, "qapx::graph::count", weights, needs_double) > 0;
  Csr csr{{device, "qapx::graph::offsets", rows + 1},
          {device, "qapx::graph::columns", count},
          {device, "qapx::graph::weights", wide ? 0 : weights},
          {device, "qapx::graph::weights", wide ? weights : 0}};
  Offset* const offset = csr.offsets.data();
  Index* const column = csr.columns.data();
  float* const narrow_weight = csr.narrow_weights.data();
  double* const wide_weight = csr.wide_weights.data();
  for_each(
      device, "qapx::graph::offsets", rows + 1, KOKKOS_LAMBDA(std::size_t row) {
        offset[row] = lower_bound(key, count, parts.join(row, 0));
      });
  for_each(
      device, "qapx::graph::columns", count, KOKKOS_LAMBDA(std::size_t i) {
        column[i] = parts.low(key[i]);
        if (narrow_weight != nullptr) narrow_weight[i] = static_cast<float>(weight[i]);
        if (wide_weight != nullptr) wide_weight[i] = weight[i];
      });
  return csr;
}

Block make_block(const Device& device, const Csr& csr, Index first, Index rows) {
  const std::vector<Offset> offsets = csr.offsets.read(first, rows + 1);
  const auto filled = std::ranges::lower_bound(offsets, offsets.back()) - offsets.begin();
  return {csr.rows(first),
          {device, "qapx::graph::tasks", cut_tasks(offsets)},
          static_cast<Index>(filled)};
}

/// Each part sums the weights by source, and sends its ghosts' sums to their owners.
Buffer<double> sum_out_weights(const Part& part, const Arcs& arcs, Index own) {
  const Device& device = part.device;
  const Halo& halo = arcs.halo;
  auto sums = detail::zeros<double>(device, "qapx::graph::out_weights", own);
  const auto ghost_sums = detail::zeros<double>(device, "qapx::graph::out_weights", halo.in.back());
  double* const sum = sums.data();
  double* const ghost_sum = ghost_sums.data();
  const KeyParts parts{arcs.shift};
  const Key* const key = arcs.keys.data();
  const double* const weight = arcs.cargo.data();
  for_each(
      device, "qapx::graph::sum_columns", arcs.keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Index source = parts.low(key[i]);
        atomic::add(source < own ? sum + source : ghost_sum + (source - own),
                    weight != nullptr ? weight[i] : 1.0);
      });
  detail::add_to_owners(part, halo, ghost_sums, sums);
  return sums;
}

void count_edges(const Part& part, const Arcs& arcs, Index own, Direction direction, Cargo cargo,
                 Counts& counts) {
  const KeyParts parts{arcs.shift};
  const Key* const key = arcs.keys.data();
  const double* const load = arcs.cargo.data();
  const bool origins = cargo == Cargo::origin;
  const auto is_loop = KOKKOS_LAMBDA(std::size_t i) {
    return parts.high(key[i]) == parts.low(key[i]) && parts.low(key[i]) < own;
  };
  const auto carried = KOKKOS_LAMBDA(std::size_t i) { return load[i]; };
  const auto positive = KOKKOS_LAMBDA(std::size_t i) { return load[i] > 0; };
  const auto logarithm = KOKKOS_LAMBDA(std::size_t i) {
    return load[i] > 0 ? std::log(load[i]) : 0;
  };
  const std::size_t loads = arcs.cargo.size();
  std::array sums{static_cast<double>(arcs.keys.size()),
                  static_cast<double>(arcs.halo.in.back()),
                  sum_of<double>(part.device, "qapx::graph::loops", arcs.keys.size(), is_loop),
                  sum_of<double>(part.device, "qapx::graph::cargo", loads, carried),
                  sum_of<double>(part.device, "qapx::graph::cargo", loads, positive),
                  sum_of<double>(part.device, "qapx::graph::cargo", loads, logarithm)};
  part.peers.sum(sums);
  const auto [stored, ghosts, loops, total, positives, logarithms] = sums;
  part.peers.refuse(std::isfinite(total) ? "" : "the weights add up to more than 1.8e308");
  counts.arcs = std::llround(stored);
  counts.ghosts = std::llround(ghosts);
  counts.loops = std::llround(loops);
  counts.edges = direction == Direction::both ? (counts.arcs + counts.loops) / 2 : counts.arcs;
  if (origins) counts.edges = std::llround(positives);
  if (positives > 0) counts.typical_weight = std::exp(logarithms / positives);
}

Matrix build_matrix(const Part& part, Edges edges, const Vertices& vertices, Direction direction,
                    const Needs& needs, Counts& counts) {
  const Device& device = part.device;
  const Index own = vertices.size();
  Cargo cargo = direction == Direction::both && !edges.undirected ? Cargo::origin : Cargo::none;
  if (edges.weighted) cargo = needs.add_weights ? Cargo::summed_weight : Cargo::least_weight;

  Arcs arcs = distribute(part, std::move(edges), vertices, direction, cargo);
  sort_by_target(device, arcs, own, cargo, needs.mutual);
  count_edges(part, arcs, own, direction, cargo, counts);
  if (cargo == Cargo::origin && !needs.origins && !needs.mutual)
    arcs.cargo = Buffer<double>(device);

  Matrix matrix{arcs.halo, sum_out_weights(part, arcs, own), {}, {}, {}, arcs.keys.size()};
  matrix.slots = own + matrix.ghosts();
  const bool alone = part.peers.count() == 1;
  if (needs.pull) {
    const Csr& in = matrix.in.emplace(compress(device, arcs, alone ? own : std::size_t{2} * own));
    matrix.blocks.push_back(make_block(device, in, 0, own));
    if (!alone) matrix.blocks.push_back(make_block(device, in, own, own));
  }
  if (needs.push && alone && direction == Direction::both) {
    matrix.out = matrix.in ? *matrix.in : compress(device, arcs, own);
  } else if (needs.push) {
    sort_by_source(device, arcs, own);
    matrix.out = compress(device, arcs, matrix.slots);
  }
  return matrix;
}

std::size_t bytes_of(const Matrix& matrix) {
  std::size_t bytes = matrix.halo.sent.bytes() + matrix.out_weights.bytes();
  for (const Block& block : matrix.blocks) bytes += block.tasks.bytes();
  if (matrix.in) bytes += matrix.in->bytes();
  const bool shared =
      matrix.in && matrix.out && matrix.in->offsets.data() == matrix.out->offsets.data();
  return bytes + (matrix.out && !shared ? matrix.out->bytes() : 0);
}

std::uint64_t fingerprint(const Part& part, const Edges& edges) {
  const Id* const source = edges.sources.data();
  const Id* const target = edges.targets.data();
  const double* const weight = edges.weights.data();
  const auto hash = KOKKOS_LAMBDA(std::size_t i) {
    return subkey(subkey(source[i], target[i]), weight != nullptr ? bits_of(weight[i]) : 0);
  };
  const std::vector sums = part.peers.all_gather(
      sum_of<std::uint64_t>(part.device, "qapx::graph::fingerprint", edges.sources.size(), hash));
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{edges.undirected});
}

}  // namespace

Graph build(const Part& part, Edges edges, const Needs& needs) {
  return detail::build_placed(part, std::move(edges), needs, std::nullopt);
}

Graph detail::build_placed(const Part& part, Edges edges, const Needs& needs,
                           const Splitters& splitters) {
  const Region region("qapx::graph::build");
  const auto total = [&](std::size_t own) { return std::llround(part.peers.sum(own)); };
  Counts counts;
  counts.entries = total(edges.sources.size());
  counts.fingerprint = fingerprint(part, edges);

  const Stopwatch ordering;
  Vertices vertices = place_vertices(part, edges, splitters);
  counts.vertices = total(vertices.size());
  counts.fingerprint = subkey(counts.fingerprint, counts.vertices);
  const double ordering_seconds = ordering.seconds();

  const bool weighted = edges.weighted;
  const bool undirected = edges.undirected;
  const Direction direction = undirected || needs.symmetric ? Direction::both : Direction::forward;
  std::optional<Matrix> backward;
  if (needs.backward && direction == Direction::forward) {
    backward = build_matrix(part, edges, vertices, Direction::backward, needs, counts);
  }
  Matrix forward = build_matrix(part, std::move(edges), vertices, direction, needs, counts);
  counts.bytes = total(vertices.ids.bytes() + vertices.rising.bytes() + bytes_of(forward) +
                       (backward ? bytes_of(*backward) : 0));
  part.device.fence();
  return {part,     std::move(vertices), std::move(forward), std::move(backward), counts,
          weighted, undirected,          ordering_seconds};
}

}  // namespace qapx::graph
