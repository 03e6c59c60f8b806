// The small eigenproblems that the Lanczos process leaves.
#pragma once

#include "qapx/core/sst/math/arithmetic.hpp"
#include "qapx/core/sst/settings.hpp"

namespace qapx::sst {

/// A lower bidiagonal matrix B, scaled so that no singular value exceeds 1, and T = BB'.
template <class Real>
struct Bidiagonal {
  const Real* entries;  ///< The diagonal, the subdiagonal, and the squared length of mu: 1 or 0.
  int size;

  [[nodiscard]] QAPX_INLINE Real diagonal(int i) const {
    const Real below = i > 0 ? entries[size + i - 1] : Real{};
    return entries[i] * entries[i] + below * below;
  }
  [[nodiscard]] QAPX_INLINE Real coupling(int i) const { return entries[i] * entries[size + i]; }

  /// T's top eigenvector, by inverse iteration from just above its eigenvalue.
  QAPX_INLINE void top_vector(Real* y, Real* pivots) const {
    Real low = diagonal(0);
    Real high{};
    for (int i = 0; i < size; ++i) high += diagonal(i);
    for (int step = 0; step < 24; ++step) {
      const Real middle = 0.5F * (low + high);
      const auto above = factorise(middle, pivots) > 0;
      high = above ? middle : high;
      low = above ? low : middle;
    }
    factorise(high * (1 + 2e-6F), pivots);
    for (int i = 0; i < size; ++i) y[i] = Real{} + (i == 0 ? 1.0F : 0.0F);
    for (int step = 0; step < 3; ++step) {
      for (int i = 1; i < size; ++i) y[i] += coupling(i - 1) / pivots[i - 1] * y[i - 1];
      Real squares{};
      for (int i = size - 1; i >= 0; --i) {
        y[i] = (i + 1 < size ? y[i] + coupling(i) * y[i + 1] : y[i]) / pivots[i];
        squares += y[i] * y[i];
      }
      const Real gain = 1 / root(squares);
      for (int i = 0; i < size; ++i) y[i] *= gain;
    }
  }

  /// Finds the pivots of shift - T. Returns the least, which is positive if all eigenvalues of T
  /// are below `shift`.
  QAPX_INLINE Real factorise(Real shift, Real* pivots) const {
    Real lowest = pivots[0] = shift - diagonal(0);
    for (int i = 1; i < size; ++i) {
      pivots[i] = shift - diagonal(i) - coupling(i - 1) * coupling(i - 1) / pivots[i - 1];
      lowest = least(lowest, pivots[i]);
    }
    return lowest;
  }
};

/// T's eigenvalues and the first entries of its eigenvectors, in double precision, by the QL
/// algorithm. Its shifts are explicit, so that a zero coupling needs no branch.
template <class Real>
class Spectrum {
 public:
  QAPX_INLINE void start(const Bidiagonal<Real>& b) {
    size_ = b.size;
    for (int i = 0; i < size_; ++i) {
      values_[i] = b.diagonal(i);
      couplings_[i] = i + 1 < size_ ? b.coupling(i) : Real{};
      firsts_[i] = Real{} + (i == 0 ? 1.0 : 0.0);
    }
    mass_ = b.entries[2 * size_ - 1];
  }

  /// Solves several problems in lockstep, which hides the latency of each one's chain of rotations.
  template <int Count>
  QAPX_INLINE static void solve(Spectrum (&all)[Count]) {
    constexpr int kMostSweeps = 30;
    const int size = all[0].size_;
    for (int top = 0; top + 1 < size; ++top) {
      for (int sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
        Sweep sweep[Count];
        bool open = false;
        QAPX_FLATTEN
        for (int k = 0; k < Count; ++k) open |= any((sweep[k] = all[k].begin(top)).open);
        if (!open) break;
        for (int i = size - 2; i >= top; --i) {
          QAPX_FLATTEN
          for (int k = 0; k < Count; ++k) all[k].rotate(sweep[k], i);
        }
        QAPX_FLATTEN
        for (int k = 0; k < Count; ++k) all[k].finish(sweep[k], top);
      }
    }
  }

  /// The share of mu outside the top `rank` eigenvectors. Summing it keeps the digits that 1 minus
  /// the rest would lose. Directions in which the past is only rounding error are outside.
  [[nodiscard]] QAPX_INLINE Real score(int rank) const {
    constexpr double kNull = 1e-11;
    Real sum{};
    for (int i = 0; i < size_; ++i) {
      Real above{};
      for (int j = 0; j < size_; ++j) above = values_[j] > values_[i] ? above + 1 : above;
      const auto outside = above >= static_cast<double>(rank) || values_[i] < kNull;
      sum = outside ? sum + firsts_[i] * firsts_[i] : sum;
    }
    return mass_ > 0.5 ? least(sum, Real{} + 1) : Real{};
  }

 private:
  struct Sweep {
    decltype(Real{} < Real{}) open;
    Real shift, pivot, cosine, sine;
  };

  /// Starts a sweep with Wilkinson's shift.
  [[nodiscard]] QAPX_INLINE Sweep begin(int top) const {
    const Real squared = couplings_[top] * couplings_[top];
    const Real scale = values_[top] + values_[top + 1];
    const Real gap = 0.5 * (values_[top + 1] - values_[top]);
    const Real reach = root(gap * gap + squared + 1e-100);
    const Real shift = values_[top] - squared / (gap < 0 ? gap - reach : gap + reach);
    return {squared > 1e-16 * scale * scale + 1e-32, shift, values_[size_ - 1] - shift, Real{} + 1,
            Real{}};
  }

  QAPX_INLINE void rotate(Sweep& s, int i) {
    const Real coupling = couplings_[i];
    const Real value = values_[i] - s.shift;
    const Real squared = s.pivot * s.pivot + coupling * coupling;
    const Real length = root(squared);
    const Real turned = s.cosine * coupling;
    const Real kept = s.cosine * s.pivot;
    couplings_[i + 1] = s.open ? s.sine * length : couplings_[i + 1];
    const Real gain = 1 / length;
    s.cosine = squared > 1e-200 ? s.pivot * gain : Real{} + 1;
    s.sine = squared > 1e-200 ? coupling * gain : Real{};
    s.pivot = s.cosine * value - s.sine * turned;
    const Real next = kept + s.sine * (s.cosine * turned + s.sine * value) + s.shift;
    values_[i + 1] = s.open ? next : values_[i + 1];
    const Real a = firsts_[i];
    const Real b = firsts_[i + 1];
    firsts_[i] = s.open ? s.cosine * a - s.sine * b : a;
    firsts_[i + 1] = s.open ? s.sine * a + s.cosine * b : b;
  }

  QAPX_INLINE void finish(const Sweep& s, int top) {
    couplings_[top] = s.open ? s.sine * s.pivot : couplings_[top];
    values_[top] = s.open ? s.cosine * s.pivot + s.shift : values_[top];
  }

  Real values_[kMostSteps];
  Real couplings_[kMostSteps];
  Real firsts_[kMostSteps];
  Real mass_;
  int size_;
};

}  // namespace qapx::sst
