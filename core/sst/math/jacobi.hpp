// The singular value decomposition of one small matrix, by one-sided Jacobi rotations (Hestenes,
// 1958). Columns meet as in a round-robin tournament, so the pairs of a round are independent.
#pragma once

#include "qapx/core/sst/math/arithmetic.hpp"

namespace qapx::sst {

/// On a GPU, eight threads share a pair of columns. Their loads of 16 bytes each then cover all
/// banks of the scratch once, whichever columns meet.
inline constexpr int kPairThreads = 8;

/// What a GPU's thread loads at once.
template <class T>
using TeamPiece = Block<T, 16 / sizeof(T)>;

/// Columns that are padded with zeros to whole pieces: blocks of T, or a CPU's vectors.
template <class T, class Piece>
struct ColumnSet {
  static constexpr int N = sizeof(Piece) / sizeof(T);

  int blocks;
  int count;
  T* values;

  QAPX_INLINE ColumnSet(int rows, int columns, Workspace& memory)
      : blocks(divide_up(rows, N)),
        count(columns),
        values(reinterpret_cast<T*>(memory.take<Piece>(blocks * columns))) {}

  [[nodiscard]] QAPX_INLINE int pitch() const { return blocks * N; }
  [[nodiscard]] QAPX_INLINE T* operator[](int column) const { return values + column * pitch(); }
  [[nodiscard]] QAPX_INLINE Piece* pieces(int column) const {
    return reinterpret_cast<Piece*>(values) + column * blocks;
  }

  /// Sets each entry to entry(row, column), padding included.
  template <class Member, class Entry>
  QAPX_INLINE void fill(const Team<Member>& team, Entry entry) const {
    team.each(count * pitch(), [&](int k) { values[k] = entry(k % pitch(), k / pitch()); });
    team.barrier();
  }
};

template <class T, class Piece, class Member>
class Jacobi {
  using Columns = ColumnSet<T, Piece>;
  static constexpr int kGroup = least(kPairThreads, Warp<Member>::kSize);
  static constexpr T kEpsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

 public:
  QAPX_INLINE Jacobi(const Team<Member>& team, T* slots)
      : team_(team), slots_(slots), lane_(team.rank() % kGroup) {}

  /// Turns `a` into U Sigma, and applies the same rotations to `v`, which may have no rows.
  /// `squares` gets the squared singular values, unsorted, with 0 for what is only rounding error.
  QAPX_INLINE void run(const Columns& a, const Columns& v, T* squares) {
    constexpr int kMostSweeps = 60;
    T sum = 0;
    team_.each(a.count * a.pitch(), [&](int k) { sum += a.values[k] * a.values[k]; });
    null_ = kEpsilon * kEpsilon * team_fold(team_, slots_, sum, Plus());
    tolerance_ = kEpsilon * kEpsilon * static_cast<T>(a.pitch());
    root_tolerance_ = root(tolerance_);

    const int rounds = (a.count - 1) | 1;
    const int pairs = (rounds + 1) / 2;
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      T unsettled = 0;
      for (int round = 0; round < rounds; ++round) {
        // Threads without a pair still take part, since the reductions need whole warps.
        for (int first = 0; first < pairs; first += team_.size() / kGroup) {
          const int pair = first + team_.rank() / kGroup;
          const int i = round + pair - (round + pair < rounds ? 0 : rounds);
          const int j = pair == 0 ? rounds : round - pair + (round < pair ? rounds : 0);
          const bool meets = pair < pairs && j < a.count;
          if (meet(a, v, meets ? i : 0, meets ? j : 0)) unsettled = 1;
        }
        team_.barrier();
      }
      if (team_fold(team_, slots_, unsettled, Greatest()) == 0) break;
    }

    team_.each(a.count, [&](int j) {
      T square = 0;
      for (int i = 0; i < a.pitch(); ++i) square += a[j][i] * a[j][i];
      squares[j] = square > 4 * null_ ? square : 0;
    });
    team_.barrier();
  }

 private:
  /// Rotates columns i and j to be orthogonal, and returns whether the rotation was large enough to
  /// need another sweep. It does nothing if i equals j.
  QAPX_INLINE bool meet(const Columns& a, const Columns& v, int i, int j) const {
    Piece xx{};
    Piece yy{};
    Piece xy{};
    QAPX_ROLLED
    for (int k = lane_; k < (i == j ? 0 : a.blocks); k += kGroup) {
      const Piece x = a.pieces(i)[k];
      const Piece y = a.pieces(j)[k];
      xx = xx + x * x;
      yy = yy + y * y;
      xy = xy + x * y;
    }
    const T alpha = total(xx);
    const T beta = total(yy);
    const T gamma = total(xy);
    const T allowed = tolerance_ * alpha * beta;
    if (gamma * gamma <= allowed || least(alpha, beta) <= null_) return false;

    // Twice the angle of rotation has the tangent gamma / gap.
    const T gap = (beta - alpha) / 2;
    const T scale = inverse_root(gap * gap + gamma * gamma);
    const T cosine_squared = (1 + magnitude(gap) * scale) / 2;
    const T secant = inverse_root(cosine_squared);
    const T cosine = cosine_squared * secant;
    const T sine = (gap < 0 ? -gamma : gamma) * scale * secant / 2;
    rotate(a, i, j, cosine, sine);
    rotate(v, i, j, cosine, sine);
    // Convergence is quadratic, so a sweep of small rotations needs no other to confirm it.
    return gamma * gamma * sine * sine > allowed * cosine_squared ||
           gamma * gamma > root_tolerance_ * alpha * beta;
  }

  QAPX_INLINE void rotate(const Columns& set, int i, int j, T cosine, T sine) const {
    Piece* const first = set.pieces(i);
    Piece* const second = set.pieces(j);
    QAPX_ROLLED
    for (int k = lane_; k < set.blocks; k += kGroup) {
      const Piece x = first[k];
      const Piece y = second[k];
      first[k] = x * cosine + y * -sine;
      second[k] = x * sine + y * cosine;
    }
  }

  [[nodiscard]] QAPX_INLINE T total(const Piece& sums) const {
    return warp_fold<kGroup>(team_, sum_of_entries<Columns::N>(sums), Plus());
  }

  const Team<Member>& team_;
  T* slots_;
  int lane_;
  T null_ = 0;
  T tolerance_ = 0;
  T root_tolerance_ = 0;
};

/// The place of squares[j] in falling order.
template <class T>
QAPX_INLINE int place_of(const T* squares, int count, int j) {
  int place = 0;
  for (int k = 0; k < count; ++k) {
    place += squares[k] > squares[j] || (squares[k] == squares[j] && k < j) ? 1 : 0;
  }
  return place;
}

}  // namespace qapx::sst
