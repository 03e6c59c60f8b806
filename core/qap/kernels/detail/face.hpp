// Transforms symmetric matrices into the coordinates of the face (see exact/detail/lifted.hpp), and
// back.
//
// H = I - w w' turns the vector of ones into the last axis. Under Q = H (x) H the face is the
// pairings of all but the last facility with all but the last location, and the last pairing. Q T Q
// differs from T by sums over lines, which are the pairings of one facility or one location. So it
// takes O(m^4) time, and a kernel can compute any entry with four more loads.
#pragma once

#include <cmath>

#include "qapx/core/portable/fold.hpp"
#include "qapx/core/qap/exact/detail/lifted.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"

namespace qapx::qap::detail {

template <class Kernel>
struct OverNodes {
  Kernel kernel;
  int each;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    alignas(16) std::byte own[kWideTeams ? 16 : kMostScratch];
    kernel(team, index / each, index % each, kWideTeams ? scratch : own);
  }

  static constexpr std::size_t kMostScratch = 48 * kMaxLiftedSize;
};

/// Queues kernel(team, node, index, scratch) for each node and each index below `each`. The scratch
/// is there on a CPU too.
template <int Warps, class Kernel>
void launch_over(const Device& device, const char* label, int nodes, int each, const Kernel& kernel,
                 std::size_t scratch = 0) {
  constexpr int kThreads = kWideTeams ? Warps * kDeviceWarpSize : 1;
  if (nodes * each == 0) return;
  launch<kThreads, 1>(device, label, nodes * each, {kThreads, scratch},
                      OverNodes<Kernel>{kernel, each});
}

/// Spreads body(row, column) over a team, with neighbouring columns on neighbouring threads.
template <class Team, class Body>
QAPX_INLINE void each_cell(const Team& team, int rows, int columns, const Body& body) {
  if constexpr (kWideTeams) {
    const float reciprocal = 1.0F / static_cast<float>(columns);
    QAPX_UNROLL_BY(2)
    for (int cell = team.rank(); cell < rows * columns; cell += team.size()) {
      const auto row = static_cast<int>((static_cast<float>(cell) + 0.5F) * reciprocal);
      body(row, cell - row * columns);
    }
  } else {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) body(row, column);
    }
  }
}

/// Takes whole cache lines, so that the next piece is aligned for the library's fastest loads.
template <class T>
T* take_lines(Arena& arena, std::size_t count) {
  return arena.take<T>(round_up<std::size_t>(count, 256 / sizeof(T)));
}

/// The index on the face of a pairing, or -1.
QAPX_INLINE int face_index(int size, int facility, int location) {
  const int last = size - 1;
  if (facility < last && location < last) return facility * last + location;
  return facility == location ? last * last : -1;
}

QAPX_INLINE int pairing_index(int size, int on_face) {
  const int last = size - 1;
  return on_face < last * last ? on_face + on_face / last : size * size - 1;
}

/// The difference between Q T Q and T, for the T of each node.
template <class Real>
struct Reflection {
  Reflection(const LiftedBatch& batch, Arena& arena)
      : size(batch.shape.size),
        pairings(batch.shape.pairings),
        by_line(take_lines<Real>(arena, offset(batch.count))),
        by_pairing(take_lines<Real>(arena, offset(batch.count))) {
    const double share = 1 / std::sqrt(size);
    usual = static_cast<Real>(share / std::sqrt(1 - share));
    last = static_cast<Real>(-std::sqrt(1 - share));
  }

  [[nodiscard]] QAPX_INLINE Real w(int index) const { return index == size - 1 ? last : usual; }

  [[nodiscard]] QAPX_INLINE std::size_t offset(int node) const {
    return std::size_t{2} * size * pairings * node;
  }

  /// What to subtract from the entry for the pairings (i, a) and (k, b).
  [[nodiscard]] QAPX_INLINE Real operator()(int node, int i, int a, int k, int b) const {
    const Real* const column = by_line + offset(node) + k * size + b;
    const Real* const row = by_pairing + offset(node) + (i * size + a) * 2 * size;
    return w(a) * column[i * pairings] + w(i) * column[(size + a) * pairings] + w(b) * row[k] +
           w(k) * row[size + b];
  }

  int size;
  int pairings;
  Real* by_line;     ///< A row for each facility, and then for each location.
  Real* by_pairing;  ///< The transpose of `by_line`.
  Real usual;
  Real last;
};

/// The state of each node, or its dual sum.
struct NodeMatrices {
  static constexpr bool kOnFace = false;
  const LiftedNode* nodes;
  bool are_duals;
  int pitch;

  [[nodiscard]] QAPX_INLINE const float* operator[](int node) const {
    return are_duals ? nodes[node].dual_sum : nodes[node].state;
  }
};

template <class T>
struct FaceMatrices {
  static constexpr bool kOnFace = true;
  T* values;
  int pitch;

  FaceMatrices(const LiftedBatch& batch, Arena& arena)
      : values(take_lines<T>(arena, batch.shape.face_entries() * batch.count)),
        pitch(batch.shape.order) {}

  [[nodiscard]] QAPX_INLINE T* operator[](int node) const {
    return values + static_cast<std::size_t>(node) * pitch * pitch;
  }
};

template <class Matrices>
QAPX_INLINE auto* row_of(const Matrices& matrices, int node, int row) {
  return matrices[node] + static_cast<std::size_t>(row) * matrices.pitch;
}

/// Reflects a strip of columns from the left, and keeps only the difference.
template <class Source, class Real>
struct SumLines {
  static constexpr int kStrip = 32;
  Source source;
  Reflection<Real> reflection;
  int columns;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int strip, std::byte* scratch) const {
    const int m = reflection.size;
    const int width = least(kStrip, columns - strip * kStrip);
    const auto sum_at = [&](int line, int lane) -> Real& {
      const int column = strip * kStrip + lane;
      return reflection.by_line[reflection.offset(node) + line * reflection.pairings +
                                (Source::kOnFace ? pairing_index(m, column) : column)];
    };
    const auto* const first = source[node] + strip * kStrip;
    each_cell(team, 2 * m, width, [&](int line, int lane) {
      const int side = Source::kOnFace ? m - 1 : m;
      const int own = line < m ? line : line - m;
      const std::size_t pitch = source.pitch;
      const auto* const entry = first + lane + (line < m ? own * side : own) * pitch;
      const std::size_t stride = (line < m ? 1 : side) * pitch;
      Real sum = 0;
      if (own < side) {
        QAPX_UNROLL_BY(8)
        for (int other = 0; other < m - 1; ++other) sum += entry[other * stride];
      }
      Real end = 0;
      if (!Source::kOnFace) end = entry[(m - 1) * stride];
      if (Source::kOnFace && own == side) end = first[lane + side * side * pitch];
      sum_at(line, lane) = reflection.usual * sum + reflection.last * end;
    });
    team.barrier();
    // The term that the facilities' and the locations' lines have in common is split between them.
    Real* const shared = reinterpret_cast<Real*>(scratch);
    team.each(width, [&](int lane) {
      const Real* const sums = &sum_at(0, lane);
      Real total = 0;
      QAPX_UNROLL_BY(8)
      for (int i = 0; i < m; ++i) total += reflection.w(i) * sums[i * reflection.pairings];
      shared[lane] = total / 2;
    });
    team.barrier();
    each_cell(team, 2 * m, width, [&](int line, int lane) {
      sum_at(line, lane) -= reflection.w(line < m ? line : line - m) * shared[lane];
    });
  }
};

/// Reflects the sums of one line from the right, by half: the transpose supplies the other half.
template <bool OnFace, class Real>
struct ReflectLine {
  Reflection<Real> reflection;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int line, std::byte* scratch) const {
    const int m = reflection.size;
    Real* const row = reflection.by_line + reflection.offset(node) + line * reflection.pairings;
    const auto at = [&](int k, int b) {
      return OnFace && face_index(m, k, b) < 0 ? Real{0} : row[k * m + b];
    };
    Real* const sums = reinterpret_cast<Real*>(scratch);
    team.each(2 * m, [&](int own) {
      Real sum = 0;
      QAPX_UNROLL_BY(4)
      for (int j = 0; j < m; ++j) sum += reflection.w(j) * (own < m ? at(own, j) : at(j, own - m));
      sums[own] = sum;
    });
    team.barrier();
    Real total = 0;
    for (int k = 0; k < m; ++k) total += reflection.w(k) * sums[k];
    each_cell(team, m, m, [&](int k, int b) {
      const Real change = reflection.w(b) * sums[k] + reflection.w(k) * sums[m + b] -
                          reflection.w(k) * reflection.w(b) * total;
      const Real value = at(k, b) - change / 2;
      row[k * m + b] = value;
      reflection.by_pairing[reflection.offset(node) + (k * m + b) * 2 * m + line] = value;
    });
  }
};

template <class Source, class Real>
void reflect(const LiftedBatch& batch, const Source& source, const Reflection<Real>& reflection) {
  using Sum = SumLines<Source, Real>;
  const int columns = Source::kOnFace ? batch.shape.face : batch.shape.pairings;
  launch_over<8>(batch.device, "qapx::dnn::sum_lines", batch.count, divide_up(columns, Sum::kStrip),
                 Sum{source, reflection, columns}, Sum::kStrip * sizeof(Real));
  launch_over<4>(batch.device, "qapx::dnn::reflect_lines", batch.count, 2 * batch.shape.size,
                 ReflectLine<Source::kOnFace, Real>{reflection},
                 2 * batch.shape.size * sizeof(Real));
}

/// Calls store(node, row, column, value) for each entry on the face, and with 0 for the padding.
template <class Real, class Store>
struct OntoFace {
  NodeMatrices source;
  Reflection<Real> reflection;
  LiftedShape shape;
  Store store;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int row, std::byte*) const {
    const int m = shape.size;
    const int filled = row < shape.face ? shape.face : 0;
    team.each(shape.order - filled, [&](int pad) { store(node, row, filled + pad, Real{0}); });
    if (filled == 0) return;
    const int pairing = pairing_index(m, row);
    const int i = pairing / m;
    const int a = pairing % m;
    const float* const entries = row_of(source, node, pairing);
    const auto carry = [&](int k, int b, int column) {
      store(node, row, column, entries[k * m + b] - reflection(node, i, a, k, b));
    };
    each_cell(team, m - 1, m - 1, [&](int k, int b) { carry(k, b, k * (m - 1) + b); });
    if (team.leads()) carry(m - 1, m - 1, shape.face - 1);
  }
};

template <class Real, class Store>
void carry_onto_face(const LiftedBatch& batch, const NodeMatrices& source,
                     const Reflection<Real>& reflection, const Store& store) {
  reflect(batch, source, reflection);
  launch_over<4>(batch.device, "qapx::dnn::onto_face", batch.count, batch.shape.order,
                 OntoFace<Real, Store>{source, reflection, batch.shape, store});
}

template <class Real, class Matrices>
struct SumSquares {
  Matrices matrices;
  double* sums;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int row, std::byte*) const {
    const auto* const entries = row_of(matrices, node, row);
    Real sum = 0;
    QAPX_UNROLL_BY(8)
    for (int column = team.rank(); column < matrices.pitch; column += team.size()) {
      const auto entry = static_cast<Real>(entries[column]);
      sum += entry * entry;
    }
    sum = warp_fold<kWarpSize>(team, sum, Plus());
    if (team.leads()) sums[node * matrices.pitch + row] = sum;
  }
};

/// Writes the sum of squares of each row of each node.
template <class Real, class Matrices>
void sum_squares(const LiftedBatch& batch, const Matrices& matrices, double* sums) {
  launch_over<1>(batch.device, "qapx::dnn::sum_squares", batch.count, matrices.pitch,
                 SumSquares<Real, Matrices>{matrices, sums});
}

/// What project_on_cone leaves at the start of a batch's work for project_on_polytope.
struct Projection {
  Projection(const LiftedBatch& batch, Arena& arena)
      : on_face(batch, arena), reflection(batch, arena) {}

  [[nodiscard]] QAPX_INLINE float operator()(int node, int i, int a, int k, int b) const {
    const int row = face_index(reflection.size, i, a);
    const int column = face_index(reflection.size, k, b);
    const float entry = row < 0 || column < 0 ? 0 : row_of(on_face, node, row)[column];
    return entry - reflection(node, i, a, k, b);
  }

  FaceMatrices<float> on_face;
  Reflection<float> reflection;
};

}  // namespace qapx::qap::detail
