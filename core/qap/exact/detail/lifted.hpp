// The lifted matrices of the DNN bound in a device's memory, and the kernels that work on them.
//
// With m free facilities, the pairing of facility i with location a has the index i m + a. A
// permutation is the vector x of its pairings, and Y stands for x x'. All such x span a subspace,
// the face. A Householder reflection of both facilities and locations turns the face into a
// coordinate subspace.
#pragma once

#include <cstdint>

#include "qapx/core/portable/detail/dense.hpp"
#include "qapx/core/portable/team.hpp"

namespace qapx::qap::detail {

inline constexpr int kMaxLiftedSize = 256;

/// The multipliers of the four triangle inequalities of three facilities in one region.
using Multipliers = Pack<float, 4>;

struct Triple {
  std::uint8_t low, middle, high;

  [[nodiscard]] QAPX_INLINE int rank() const {
    return high * (high - 1) * (high - 2) / 6 + middle * (middle - 1) / 2 + low;
  }
};

struct LiftedShape {
  LiftedShape(int free_facilities, int region_count)
      : size(free_facilities),
        pairings(size * size),
        face((size - 1) * (size - 1) + 1),
        order(round_up(face, backend_is_gpu() ? 16 : 1)),
        regions(region_count == 0    ? 0
                : region_count <= 8  ? 8
                : region_count <= 16 ? 16
                                     : 32),
        triples(size * (size - 1) * (size - 2) / 6) {}

  [[nodiscard]] QAPX_INLINE std::size_t entries() const {
    return static_cast<std::size_t>(pairings) * pairings;
  }
  [[nodiscard]] QAPX_INLINE std::size_t face_entries() const {
    return static_cast<std::size_t>(order) * order;
  }
  [[nodiscard]] QAPX_INLINE std::size_t multipliers() const {
    return static_cast<std::size_t>(triples) * regions;
  }

  int size;
  int pairings;
  int face;     ///< The dimension of the face.
  int order;    ///< The order of a matrix on the face, padded for tensor cores.
  int regions;  ///< The number of regions, padded with empty ones.
  int triples;
};

/// One subproblem's arrays, in one block. Duals and multipliers are in units of the penalty.
struct LiftedNode {
  LiftedNode(const LiftedShape& shape, Arena& arena)
      : flow(arena.take<double>(shape.pairings)),
        distance(arena.take<double>(shape.pairings)),
        rough_distance(arena.take<float>(shape.pairings)),
        rough_return(arena.take<float>(shape.pairings)),
        rough_linear(arena.take<float>(shape.pairings)),
        overlaps(arena.take<float>(shape.regions * shape.regions)),
        regions_of(arena.take<std::uint32_t>(shape.size)),
        state(arena.take<float>(shape.entries())),
        primal(arena.take<float>(shape.entries())),
        multipliers(arena.take<Multipliers>(shape.multipliers())),
        dual_sum(arena.take<float>(shape.entries())),
        multiplier_sum(arena.take<Multipliers>(shape.multipliers())),
        tolls(arena.take<float>(shape.pairings * shape.regions)),
        crossings(arena.take<float>(shape.pairings * shape.regions)) {}

  // The host fills these. The `rough_` arrays are in single precision.
  double* flow;
  double* distance;
  float* rough_distance;
  float* rough_return;  ///< The transpose of `rough_distance`.
  float* rough_linear;
  float* overlaps;  ///< The pairs of locations that the borders of two regions both separate.
  std::uint32_t* regions_of;
  // A child starts from these.
  float* state;  ///< The primal matrix plus the dual one.
  float* primal;
  Multipliers* multipliers;
  // These are summed over a window of iterations, which averages half precision's noise away.
  float* dual_sum;
  Multipliers* multiplier_sum;
  // These two have an entry for each pair of facilities and each region.
  float* tolls;      ///< The multipliers' cost if the region's border separates the pair.
  float* crossings;  ///< The probability that the border separates the pair.

  double penalty = 1;
  double rescale = 1;  ///< The penalty of the last window over that of this one.
};

/// Subproblems of one size, which every kernel treats side by side.
struct LiftedBatch {
  const Device& device;
  const qapx::detail::DenseAlgebra& algebra;
  LiftedShape shape;
  int count;
  const LiftedNode* nodes;
  std::byte* work;  ///< `work_bytes` for each node.
  /// For each node, twice as many values as the greater of `shape.pairings` and `shape.order`.
  double* sums;
};

inline std::size_t work_bytes(const LiftedShape& shape) {
  const std::size_t lines = std::size_t{4} * shape.size * shape.pairings;
  const std::size_t squares = shape.entries() + shape.face_entries() * (backend_is_gpu() ? 1 : 2);
  return (lines + squares + shape.face_entries()) * sizeof(double) + 1024;
}

/// Maps a node's pairings to those of the ancestor whose iterates it starts from.
struct Descent {
  LiftedShape shape;
  const float* state;
  const float* primal;
  const Multipliers* multipliers;
  const int* facilities;  ///< The ancestor's index of each facility.
  const int* locations;
  const int* fixed;  ///< For each facility fixed since, its index and the regions of its location.
  int fixed_count;
  const float* pull;    ///< The dual entries between each pairing and those fixed since.
  const float* weight;  ///< How much likelier each pairing has become, as a square root.
};

/// The triples, ordered so that no two of a round have a pair in common.
struct Rounds {
  const Triple* triples;  ///< On the device.
  std::span<const int> ends;
};

/// What the certificate's assignment problem on a pairing's row gave.
struct PairingBound {
  double cost;    ///< Without the linear term.
  double chance;  ///< The pairing's probability in the primal matrix.
};

// All of these are queued. They leave sums of squares in `sums`, one for each row of each node.

void start_cold(const Device& device, const LiftedShape& shape, const LiftedNode& node);
void start_warm(const Device& device, const LiftedShape& shape, const LiftedNode& node,
                const Descent& descent, const Rounds& rounds);

/// Applies each node's `rescale`.
void open_window(const LiftedBatch& batch);

/// Projects each state onto the positive semidefinite matrices on the face: by `steps` steps of the
/// matrix sign iteration, or by eigenvalues if `steps` is 0. If `measure` is set, the sums are
/// those of the state on the face, and then those of the projection.
void project_on_cone(const LiftedBatch& batch, int steps, bool measure);

/// Projects onto the linear constraints and the cuts, and so ends an iteration, which may be the
/// `first` or the `last` of its window.
void project_on_polytope(const LiftedBatch& batch, const Rounds& rounds, int sweeps, bool first,
                         bool last);

/// Solves each row's assignment problem under the means of a `window` of iterations. `prices`, if
/// given, gets the price of each facility in each of them.
void bound_pairings(const LiftedBatch& batch, int window, PairingBound* bounds, double* prices);

/// Computes the Cholesky factor of shift * I minus each dual sum on the face, in double precision.
/// The sums of squares are those of the dual sum, and then those of the factorisation's residual.
void factor_duals(const LiftedBatch& batch, const double* shifts);

}  // namespace qapx::qap::detail
