// What a team does with the Jacobi method: one matrix of a batched SVD, or one exact score.
#pragma once

#include "qapx/core/sst/math/batch.hpp"
#include "qapx/core/sst/math/jacobi.hpp"
#include "qapx/core/sst/svd.hpp"

namespace qapx::sst {

/// A wide matrix is decomposed as its transpose.
template <class T, class Piece = TeamPiece<T>>
class SvdWork {
 public:
  QAPX_INLINE SvdWork(const SvdBatch<T>& batch, Workspace& memory)
      : batch_(batch),
        wide_(batch.rows < batch.columns),
        long_(Greatest()(batch.rows, batch.columns)),
        short_(least(batch.rows, batch.columns)),
        long_vectors_(wide_ ? batch.right : batch.left),
        short_vectors_(wide_ ? batch.left : batch.right),
        slots_(memory.take<T>(kMostWarps)),
        a_(long_, short_, memory),
        v_(short_vectors_ != nullptr ? short_ : 0, short_, memory),
        squares_(memory.take<T>(short_)),
        places_(memory.take<int>(short_)) {}

  template <class Member>
  QAPX_INLINE void run(const Team<Member>& team, std::size_t index) const {
    // Entries of up to 1,024 leave single precision the most room for fourth powers.
    constexpr T kScale = 1024;
    const T* const matrix = batch_.matrices + index * long_ * short_;
    T size = 0;
    team.each(long_ * short_, [&](int k) { size = Greatest()(size, magnitude(matrix[k])); });
    size = team_fold(team, slots_, size, Greatest());
    a_.fill(team, [&](int i, int j) {
      return i < long_ && size > 0 ? matrix[wide_ ? j * long_ + i : i * short_ + j] / size * kScale
                                   : T{0};
    });
    v_.fill(team, [](int i, int j) { return i == j ? T{1} : T{0}; });
    Jacobi<T, Piece, Member>(team, slots_).run(a_, v_, squares_);

    team.each(short_, [&](int j) {
      places_[j] = place_of(squares_, short_, j);
      batch_.values[index * short_ + places_[j]] = root(squares_[j]) / kScale * size;
    });
    team.barrier();
    team.each(long_vectors_ != nullptr ? long_ * short_ : 0, [&](int k) {
      const int i = k / short_;
      const int j = k % short_;
      long_vectors_[(index * long_ + i) * short_ + places_[j]] =
          squares_[j] > 0 ? a_[j][i] / root(squares_[j]) : 0;
    });
    team.each(short_vectors_ != nullptr ? short_ * short_ : 0, [&](int k) {
      const int i = k / short_;
      const int j = k % short_;
      short_vectors_[(index * short_ + i) * short_ + places_[j]] = v_[j][i];
    });
    team.barrier();
  }

 private:
  const SvdBatch<T>& batch_;
  bool wide_;
  int long_;
  int short_;
  T* long_vectors_;
  T* short_vectors_;
  T* slots_;
  ColumnSet<T, Piece> a_;  ///< The columns are used most, so they get scratch first.
  ColumnSet<T, Piece> v_;
  T* squares_;
  int* places_;
};

template <class Piece = TeamPiece<double>>
class ExactWork {
 public:
  QAPX_INLINE ExactWork(const Batch& batch, Workspace& memory)
      : batch_(batch),
        slots_(memory.take<double>(kMostWarps)),
        a_(batch.settings.window, batch.settings.columns, memory),
        x_(memory.take<double>(batch.settings.length())),
        mu_(memory.take<double>(batch.settings.window)),
        squares_(memory.take<double>(batch.settings.columns)),
        overlaps_(memory.take<double>(batch.settings.columns)),
        no_vectors_(0, 0, memory) {}

  template <class Member>
  QAPX_INLINE void run(const Team<Member>& team, int task) const {
    const int window = batch_.settings.window;
    const Samples samples(team, slots_, batch_, task);
    QAPX_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
      const Side side = pass == 0 ? Side::present : Side::past;
      team.each(batch_.settings.length(), [&](int i) { x_[i] = samples.at(side, i); });
      team.barrier();
      a_.fill(team, [&](int i, int j) { return i < window ? x_[i + j] : 0.0; });
      Jacobi<double, Piece, Member>(team, slots_).run(a_, no_vectors_, squares_);
      int top = 0;
      for (int j = 1; j < a_.count; ++j) top = squares_[j] > squares_[top] ? j : top;
      if (pass == 0) {
        const double gain = squares_[top] > 0 ? 1 / root(squares_[top]) : 0;
        team.each(window, [&](int i) { mu_[i] = a_[top][i] * gain; });
      } else {
        team.each(a_.count, [&](int j) { overlaps_[j] = overlap(j, squares_[top]); });
      }
      team.barrier();
    }
    // The score is the squared length of mu's residual, since 1 - |U'mu|^2 would lose digits to
    // cancellation.
    double sum = 0;
    team.each(window, [&](int i) {
      double rest = mu_[i];
      for (int j = 0; j < a_.count; ++j) rest -= overlaps_[j] * a_[j][i];
      sum += rest * rest;
    });
    sum = team_fold(team, slots_, sum, Plus());
    if (team.leads()) batch_.scores[task] = least(sum, 1.0);
  }

 private:
  /// The coefficient of column j in mu's projection, or 0 if that column is no part of U. Where the
  /// definition leaves a choice, U takes all vectors that tie with the last, and none whose
  /// singular value is zero.
  [[nodiscard]] QAPX_INLINE double overlap(int j, double top_square) const {
    constexpr double kTie = 1 + 1e-10;
    constexpr double kNull = 1e-24;
    int above = 0;
    for (int k = 0; k < a_.count; ++k) above += squares_[k] > kTie * squares_[j] ? 1 : 0;
    if (above >= batch_.settings.rank || squares_[j] <= kNull * top_square) return 0;
    double sum = 0;
    for (int i = 0; i < batch_.settings.window; ++i) sum += a_[j][i] * mu_[i];
    return sum / squares_[j];
  }

  const Batch& batch_;
  double* slots_;
  ColumnSet<double, Piece> a_;
  double* x_;
  double* mu_;
  double* squares_;
  double* overlaps_;
  ColumnSet<double, Piece> no_vectors_;
};

}  // namespace qapx::sst
