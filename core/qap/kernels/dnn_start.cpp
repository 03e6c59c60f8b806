// Where a subproblem's iterations start, and how they go on under another penalty.
#include "qapx/core/qap/kernels/detail/tolls.hpp"

namespace qapx::qap::detail {
namespace {

/// Starts from the mean of all permutations as the primal matrix, and a dual of zero.
struct StartCold {
  LiftedNode node;
  int m;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, int a, std::byte*) const {
    const std::size_t row = static_cast<std::size_t>(i * m + a) * m * m;
    each_cell(team, m, m, [&](int k, int b) {
      const auto ways = static_cast<float>(i == k ? m : m * (m - 1));
      node.state[row + k * m + b] = node.primal[row + k * m + b] =
          (i == k) == (a == b) ? 1 / ways : 0;
    });
  }
};

/// A triangle with a fixed facility says no more than that entries are not negative, so the child
/// drops it. Its tolls towards that facility were linear, and must move into the block of the other
/// two for the costs there to stay as they were. This finds what moves from (i, a) to each k, and
/// puts minus their sum at k = i.
struct DropTriangles {
  LiftedNode node;
  Descent from;
  int m;
  float* moved;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, int a, std::byte*) const {
    float total = 0;
    team.each(m, [&](int k) {
      if (k == i) return;
      float sum = 0;
      for (int f = 0; f < from.fixed_count; ++f) {
        const Corner corner(from.shape, from.facilities[i], from.fixed[2 * f], from.facilities[k]);
        const std::uint32_t borders = node.regions_of[a] ^ from.fixed[2 * f + 1];
        for (int r = 0; r < from.shape.regions; ++r) {
          const Multipliers multipliers = from.multipliers[corner.first + r];
          sum += (borders >> r & 1) != 0 ? toll_on_side<float>(multipliers, corner.side) : 0;
          sum -= multipliers.at[3];
        }
      }
      moved[(i * m + k) * m + a] = sum;
      total += sum;
    });
    total = warp_fold<kWarpSize>(team, total, Plus());
    if (team.leads()) moved[(i * m + i) * m + a] = -total;
  }
};

/// The ancestor's dual is a quadratic form, in which the fixed pairings make a linear term. That
/// term goes to the entries of pairings with one facility or one location, where it has the same
/// values on the face. So the child starts with a dual that is as good as its ancestor's.
struct StartWarm {
  LiftedNode node;
  Descent from;
  int m;
  const float* moved;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, int a, std::byte*) const {
    const int p = i * m + a;
    const auto old = [&](int k, int b) {
      return from.facilities[k] * from.shape.size + from.locations[b];
    };
    const std::size_t old_row = static_cast<std::size_t>(old(i, a)) * from.shape.pairings;
    each_cell(team, m, m, [&](int k, int b) {
      const int q = k * m + b;
      const float before = from.primal[old_row + old(k, b)];
      const auto lines = static_cast<float>((i == k ? 1 : 0) + (a == b ? 1 : 0));
      const float dual = from.state[old_row + old(k, b)] - before +
                         lines * (from.pull[p] + from.pull[q]) / 2 -
                         (moved[(i * m + k) * m + a] + moved[(k * m + i) * m + b]);
      const float primal = before * (from.weight[p] * from.weight[q]);
      node.primal[static_cast<std::size_t>(p) * m * m + q] = primal;
      node.state[static_cast<std::size_t>(p) * m * m + q] = primal + dual;
    });
  }
};

constexpr int kTriplesOfTeam = 32;

struct InheritMultipliers {
  LiftedNode node;
  Descent from;
  LiftedShape shape;
  const Triple* triples;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int, int share, std::byte*) const {
    const int first = share * kTriplesOfTeam;
    const auto old = [&](int i) { return static_cast<std::uint8_t>(from.facilities[i]); };
    const std::size_t regions = shape.regions;
    each_cell(team, least(kTriplesOfTeam, shape.triples - first), shape.regions, [&](int t, int r) {
      const Triple now = triples[first + t];
      const Triple before{old(now.low), old(now.middle), old(now.high)};
      node.multipliers[now.rank() * regions + r] = from.multipliers[before.rank() * regions + r];
    });
  }
};

struct Rescale {
  const LiftedNode* nodes;
  LiftedShape shape;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int number, int row, std::byte*) const {
    const LiftedNode node = nodes[number];
    const auto factor = static_cast<float>(node.rescale);
    const std::size_t first = static_cast<std::size_t>(row) * shape.pairings;
    team.each(shape.pairings, [&](int column) {
      const float primal = node.primal[first + column];
      node.state[first + column] = primal + factor * (node.state[first + column] - primal);
    });
    const std::size_t begin = shape.multipliers() * row / shape.pairings;
    const std::size_t end = shape.multipliers() * (row + 1) / shape.pairings;
    team.each(static_cast<int>(end - begin), [&](int index) {
      Multipliers multipliers = node.multipliers[begin + index];
      for (float& multiplier : multipliers.at) multiplier *= factor;
      node.multipliers[begin + index] = multipliers;
      node.multiplier_sum[begin + index] = {};
    });
  }
};

struct SumTolls {
  const LiftedNode* nodes;
  LiftedShape shape;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int pair, std::byte*) const {
    const int i = pair / shape.size;
    const int k = pair % shape.size;
    team.each(i < k ? shape.regions : 0, [&](int region) {
      float toll = 0;
      each_triple_of(shape, nodes[node].multipliers, i, k, region,
                     [&](Multipliers multipliers, int side) {
                       toll += toll_on_side<float>(multipliers, side);
                     });
      nodes[node].tolls[pair * shape.regions + region] = toll;
    });
  }
};

}  // namespace

void start_cold(const Device& device, const LiftedShape& shape, const LiftedNode& node) {
  launch_over<4>(device, "qapx::dnn::start_cold", shape.size, shape.size,
                 StartCold{node, shape.size});
  if (shape.regions > 0) device.zero(node.multipliers, shape.multipliers() * sizeof(Multipliers));
}

void start_warm(const Device& device, const LiftedShape& shape, const LiftedNode& node,
                const Descent& descent, const Rounds& rounds) {
  float* const moved = node.dual_sum;  // It is free until the first iteration.
  launch_over<1>(device, "qapx::dnn::drop_triangles", shape.size, shape.size,
                 DropTriangles{node, descent, shape.size, moved});
  launch_over<4>(device, "qapx::dnn::start_warm", shape.size, shape.size,
                 StartWarm{node, descent, shape.size, moved});
  if (shape.regions == 0) return;
  launch_over<4>(device, "qapx::dnn::inherit_multipliers", 1,
                 divide_up(shape.triples, kTriplesOfTeam),
                 InheritMultipliers{node, descent, shape, rounds.triples});
}

void open_window(const LiftedBatch& batch) {
  launch_over<4>(batch.device, "qapx::dnn::rescale", batch.count, batch.shape.pairings,
                 Rescale{batch.nodes, batch.shape});
  if (batch.shape.regions == 0) return;
  launch_over<1>(batch.device, "qapx::dnn::sum_tolls", batch.count, batch.shape.pairings,
                 SumTolls{batch.nodes, batch.shape});
}

}  // namespace qapx::qap::detail
