// The other half of a Peaceman-Rachford iteration. With W the state, R its projection on the cone
// and L the costs over the penalty,
//
//   Y = the projection of 2 R - W - L onto the polytope,   W <- W + 2 (Y - R).
//
// In the polytope Y is not negative, is 0 where two pairings exclude each other, has a diagonal
// that sums to 1 for each facility, and obeys the cuts. For those, Hildreth's method
// moves the multipliers of the last iteration. All triangles are swept, so none need be separated.
#include "qapx/core/qap/kernels/detail/tolls.hpp"

namespace qapx::qap::detail {
namespace {

/// The entries of one node for the facilities i <= k.
class Block {
 public:
  /// The blocks on and above the diagonal, folded into a rectangle.
  static QAPX_INLINE int count(int size) { return size * (size + 1) / 2; }

  QAPX_INLINE Block(const LiftedNode* nodes, const Projection& projection, int node, int index)
      : node(nodes[node]), m(projection.reflection.size), projection_(projection), number_(node) {
    i = index / (m + 1);
    k = i + index % (m + 1);
    if (k >= m) {
      i = m - 1 - i;
      k += i - m;
    }
    const double scale = 0.5 / this->node.penalty;
    sent_ = static_cast<float>(scale * this->node.flow[i * m + k]);
    received_ = static_cast<float>(scale * this->node.flow[k * m + i]);
  }

  struct Entry {
    std::size_t at;
    float state;
    float projected;
    float aim;  ///< 2 R - W - L, without the linear term.
  };

  [[nodiscard]] QAPX_INLINE Entry operator()(int a, int b) const {
    const std::size_t at = static_cast<std::size_t>(i * m + a) * m * m + k * m + b;
    const float state = node.state[at];
    const float projected = projection_(number_, i, a, k, b);
    const float cost =
        sent_ * node.rough_distance[a * m + b] + received_ * node.rough_return[a * m + b];
    return {at, state, projected, 2 * projected - state - cost};
  }

  [[nodiscard]] QAPX_INLINE std::uint32_t borders(int a, int b) const {
    return node.regions_of[a] ^ node.regions_of[b];
  }

  const LiftedNode node;
  int m;
  int i;
  int k;

 private:
  const Projection& projection_;
  int number_;
  float sent_;
  float received_;
};

QAPX_INLINE float not_negative(float value) { return value > 0 ? value : 0; }

/// Computes the probability that each border separates each pair, under the current tolls.
template <int Regions>
struct MeasureCrossings {
  const LiftedNode* nodes;
  Projection projection;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int index, std::byte* scratch) const {
    const Block block(nodes, projection, node, index);
    if (block.i == block.k) return;
    const int pair = (block.i * block.m + block.k) * Regions;
    const TollTable<float> toll(team, block.node.tolls + pair, Regions, scratch);
    float chances[Regions] = {};
    each_cell(team, block.m, block.m, [&](int a, int b) {
      const std::uint32_t borders = block.borders(a, b);
      const float primal = not_negative(block(a, b).aim - toll(borders));
      QAPX_UNROLL
      for (int r = 0; r < Regions; ++r) chances[r] += (borders & 1U << r) != 0 ? primal : 0.0F;
    });
    QAPX_UNROLL
    for (int r = 0; r < Regions; ++r) {
      const float chance = warp_fold<kWarpSize>(team, chances[r], Plus());
      if (team.leads()) block.node.crossings[pair + r] = chance;
    }
  }
};

/// Hildreth's steps for the triples of one round. A warp takes a triple, and its lanes the regions.
template <int Regions>
struct SweepTriangles {
  static constexpr int kWarps = 4;
  static constexpr int kTriples = kWideTeams ? kWarps : 64;  ///< The triples of one team.
  static constexpr int kOwn = kWideTeams ? 1 : Regions;      ///< The regions of a lane.
  const LiftedNode* nodes;
  const Triple* triples;
  int count;
  int size;
  bool is_last;

  /// By how much inequality `which` fails.
  static QAPX_INLINE float excess(float first, float second, float third, int which) {
    const float sum = first + second + third;
    return which == 3 ? sum - 2 : 2 * (which == 0 ? first : which == 1 ? second : third) - sum;
  }

  /// Steps through one region's four inequalities, and gives the changes of the three tolls.
  static QAPX_INLINE Pack<float, 3> step(Multipliers& multipliers, Pack<float, 3> chances,
                                         float overlap) {
    const float length = 1 / (3 * overlap);
    Pack<float, 3> changes{};
    QAPX_UNROLL
    for (int which = 0; which < 4; ++which) {
      float& multiplier = multipliers.at[which];
      const float moved = not_negative(
          multiplier + length * excess(chances.at[0], chances.at[1], chances.at[2], which));
      QAPX_UNROLL
      for (int side = 0; side < 3; ++side) {
        const float change = which == 3 || which == side ? moved - multiplier : multiplier - moved;
        changes.at[side] += change;
        chances.at[side] -= change * overlap;
      }
      multiplier = moved;
    }
    return changes;
  }

  QAPX_INLINE void sweep(const LiftedNode& node, Triple triple, int lane) const {
    const int pairs[] = {(triple.low * size + triple.middle) * Regions + lane,
                         (triple.low * size + triple.high) * Regions + lane,
                         (triple.middle * size + triple.high) * Regions + lane};
    const std::size_t at = static_cast<std::size_t>(triple.rank()) * Regions + lane;
    float chances[3][kOwn] = {};
    Multipliers multipliers[kOwn] = {};
    std::uint32_t active = 0;
    for (int own = 0; own < kOwn; ++own) {
      bool moves = false;
      if (lane < Regions) {
        multipliers[own] = node.multipliers[at + own];
        QAPX_UNROLL
        for (int side = 0; side < 3; ++side) chances[side][own] = node.crossings[pairs[side] + own];
        QAPX_UNROLL
        for (int which = 0; which < 4; ++which) {
          moves |= multipliers[own].at[which] > 0;
          moves |= excess(chances[0][own], chances[1][own], chances[2][own], which) > 0;
        }
      }
      active |= static_cast<std::uint32_t>(warp_ballot(moves)) << own;
    }
    if (active == 0) return;

    // The regions take turns, since a step in one changes the chances in all.
    Pack<float, 3> changes[kOwn] = {};
    for (std::uint32_t left = active; left != 0; left &= left - 1) {
      const int region = lowest_bit(left);
      const int mine = kWideTeams ? 0 : region;
      const float* const overlaps = node.overlaps + region * Regions + lane % Regions;
      if (lane + mine == region && overlaps[mine] > 0) {
        changes[mine] =
            step(multipliers[mine], {{chances[0][mine], chances[1][mine], chances[2][mine]}},
                 overlaps[mine]);
      }
      const Pack<float, 3> change = warp_read(changes[mine], region);
      QAPX_UNROLL
      for (int side = 0; side < 3; ++side) {
        for (int own = 0; own < kOwn; ++own) chances[side][own] -= change.at[side] * overlaps[own];
      }
    }

    for (int own = 0; own < kOwn && lane < Regions; ++own) {
      QAPX_UNROLL
      for (int side = 0; side < 3; ++side) node.crossings[pairs[side] + own] = chances[side][own];
      if ((active >> (lane + own) & 1) == 0) continue;
      Multipliers sum = node.multiplier_sum[at + own];
      float tolls[3];
      QAPX_UNROLL
      for (int side = 0; side < 3; ++side) tolls[side] = node.tolls[pairs[side] + own];
      QAPX_UNROLL
      for (int side = 0; side < 3; ++side)
        node.tolls[pairs[side] + own] = tolls[side] + changes[own].at[side];
      QAPX_UNROLL
      for (int which = 0; which < 4; ++which) sum.at[which] += multipliers[own].at[which];
      node.multipliers[at + own] = multipliers[own];
      if (is_last) node.multiplier_sum[at + own] = sum;
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int share, std::byte*) const {
    const LiftedNode arrays = nodes[node];
    const int end = least(count, (share + 1) * kTriples);
    for (int t = share * kTriples + team.rank() / kWarpSize; t < end; t += team.size() / kWarpSize)
      sweep(arrays, triples[t], team.rank() % kWarpSize);
  }
};

/// The amount by which all values must fall for their positive parts to sum to 1 (Michelot, 1986).
QAPX_INLINE float simplex_threshold(const float* values, int count) {
  float threshold = -HUGE_VALF;
  for (int a = 0; a < count; ++a) threshold = greatest(threshold, values[a] - 1);
  for (int before = count + 1;;) {
    float sum = 0;
    int above = 0;
    for (int a = 0; a < count; ++a) {
      sum += values[a] > threshold ? values[a] : 0;
      above += values[a] > threshold ? 1 : 0;
    }
    if (above == 0 || above >= before) return threshold;
    threshold = (sum - 1) / static_cast<float>(above);
    before = above;
  }
}

struct UpdateState {
  const LiftedNode* nodes;
  Projection projection;
  int regions;
  bool first;
  bool last;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int index, std::byte* scratch) const {
    const Block block(nodes, projection, node, index);
    const int m = block.m;
    const auto update = [&](int a, int b, const Block::Entry& entry, float primal) {
      const LiftedNode& arrays = block.node;
      const std::size_t mirror =
          static_cast<std::size_t>(block.k * m + b) * m * m + block.i * m + a;
      const float duals = (first ? 0 : arrays.dual_sum[entry.at]) + (entry.state - entry.projected);
      arrays.state[entry.at] = arrays.state[mirror] = entry.state + 2 * (primal - entry.projected);
      arrays.dual_sum[entry.at] = duals;
      if (!last) return;
      arrays.dual_sum[mirror] = duals;
      arrays.primal[entry.at] = arrays.primal[mirror] = primal;
    };
    if (block.i < block.k) {
      const TollTable<float> toll(team, block.node.tolls + (block.i * m + block.k) * regions,
                                  regions, scratch);
      each_cell(team, m, m, [&](int a, int b) {
        const Block::Entry entry = block(a, b);
        update(a, b, entry, a == b ? 0 : not_negative(entry.aim - toll(block.borders(a, b))));
      });
      return;
    }
    auto* const aims = reinterpret_cast<float*>(scratch);
    const auto scale = static_cast<float>(1 / block.node.penalty);
    team.each(m, [&](int a) {
      aims[a] = block(a, a).aim - scale * block.node.rough_linear[block.i * m + a];
    });
    team.barrier();
    const float threshold = simplex_threshold(aims, m);
    each_cell(team, m, m, [&](int a, int b) {
      if (a <= b) update(a, b, block(a, b), a == b ? not_negative(aims[a] - threshold) : 0);
    });
  }
};

}  // namespace

void project_on_polytope(const LiftedBatch& batch, const Rounds& rounds, int sweeps, bool first,
                         bool last) {
  Arena arena(batch.work);
  const Projection projection(batch, arena);
  const int m = batch.shape.size;
  with_regions(batch.shape, [&]<int Regions>(std::integral_constant<int, Regions>) {
    using Sweep = SweepTriangles<Regions>;
    launch_over<1>(batch.device, "qapx::dnn::measure_crossings", batch.count, Block::count(m),
                   MeasureCrossings<Regions>{batch.nodes, projection}, TollTable<float>::kBytes);
    for (int left = sweeps; left > 0; --left) {
      for (int begin = 0; const int end : rounds.ends) {
        launch_over<Sweep::kWarps>(
            batch.device, "qapx::dnn::sweep_triangles", batch.count,
            divide_up(end - begin, Sweep::kTriples),
            Sweep{batch.nodes, rounds.triples + begin, end - begin, m, left == 1});
        begin = end;
      }
    }
  });
  launch_over<2>(batch.device, "qapx::dnn::update_state", batch.count, Block::count(m),
                 UpdateState{batch.nodes, projection, batch.shape.regions, first, last},
                 TollTable<float>::kBytes + m * sizeof(float));
}

}  // namespace qapx::qap::detail
