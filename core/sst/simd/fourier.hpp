// Hankel products in O(n log n), with a problem in each lane.
//
// The product is the middle of a convolution, which wrapping modulo z^2m + 1 leaves alone. A real
// polynomial modulo z^2m + 1 is a complex one modulo z^m - i, and each z^k - c splits into
// z^(k/2) - sqrt(c) and z^(k/2) + sqrt(c). So a node of that tree has one twiddle factor, and
// nothing is reordered or untangled (Bernstein, "Multidigit multiplication for mathematicians").
#pragma once

#include <numbers>

#include "qapx/core/sst/math/arithmetic.hpp"

namespace qapx::sst {

template <class Real>
class Fourier {
  struct Complex {
    Real re, im;
  };
  struct Twiddle {
    float re, im;
  };

 public:
  /// The m for a series of this length.
  QAPX_INLINE static int size_for(int length) {
    int size = 16;
    while (2 * size < length) size *= 2;
    return size;
  }

  /// With `size` 0 it allocates nothing, and computes no products.
  QAPX_INLINE Fourier(int size, Workspace& memory)
      : size_(size),
        series_(memory.take<Complex>(size)),
        data_(memory.take<Complex>(size)),
        twiddles_(memory.take<Twiddle>(size)),
        angles_(memory.take<double>(size)) {}

  [[nodiscard]] QAPX_INLINE int size() const { return size_; }

  void find_twiddles() {
    for (int node = 1; node < size_; ++node) {
      angles_[node] = node == 1 ? std::numbers::pi / 4
                                : (angles_[node / 2] + (node % 2) * std::numbers::pi) / 2;
      twiddles_[node] = {static_cast<float>(::cos(angles_[node])),
                         static_cast<float>(::sin(angles_[node]))};
    }
  }

  void prepare(const Real* x, int length) {
    const float gain = 1 / static_cast<float>(size_);
    load([&](int i) { return i < length ? x[i] * gain : Real{}; });
    descend<false>(1, 0, size_);
    exchange(series_, data_);
  }

  /// As `hankel_product`, with zeros up to `padded`.
  void multiply(const Real* v, int inner, Real* y, int outer, int padded) {
    load([&](int i) { return i < inner ? v[inner - 1 - i] : Real{}; });
    descend<true>(1, 0, size_);
    for (int i = 0, k = inner - 1; i < padded; ++i, ++k) {
      y[i] = i >= outer ? Real{} : k < size_ ? data_[k].re : data_[k - size_].im;
    }
  }

 private:
  template <class Coefficient>
  QAPX_INLINE void load(Coefficient coefficient) {
    for (int i = 0; i < size_; ++i) data_[i] = {coefficient(i), coefficient(size_ + i)};
  }

  QAPX_INLINE static void split(Complex& low, Complex& high, Twiddle t) {
    const Complex sum{low.re + t.re * high.re - t.im * high.im,
                      low.im + t.re * high.im + t.im * high.re};
    high = {2 * low.re - sum.re, 2 * low.im - sum.im};
    low = sum;
  }

  /// Undoes `split`, but for a factor of 2.
  QAPX_INLINE static void join(Complex& low, Complex& high, Twiddle t) {
    const Complex gap{low.re - high.re, low.im - high.im};
    low = {low.re + high.re, low.im + high.im};
    high = {t.re * gap.re + t.im * gap.im, t.re * gap.im - t.im * gap.re};
  }

  /// Two levels of the tree in one pass over the data. At the leaves, it can also multiply by the
  /// series and come back.
  template <bool Down, bool Up>
  QAPX_INLINE void pass(int node, int first, int quarter) {
    const Twiddle t[3] = {twiddles_[node], twiddles_[2 * node], twiddles_[2 * node + 1]};
    Complex* const data = data_;
    for (int i = first; i < first + quarter; ++i) {
      Complex z[4];
      QAPX_FLATTEN
      for (int k = 0; k < 4; ++k) z[k] = {data[i + k * quarter].re, data[i + k * quarter].im};
      if constexpr (Down) {
        split(z[0], z[2], t[0]);
        split(z[1], z[3], t[0]);
        split(z[0], z[1], t[1]);
        split(z[2], z[3], t[2]);
      }
      QAPX_FLATTEN
      for (int k = 0; k < (Down && Up ? 4 : 0); ++k) {
        const Complex& s = series_[i + k];
        z[k] = {z[k].re * s.re - z[k].im * s.im, z[k].re * s.im + z[k].im * s.re};
      }
      if constexpr (Up) {
        join(z[0], z[1], t[1]);
        join(z[2], z[3], t[2]);
        join(z[0], z[2], t[0]);
        join(z[1], z[3], t[0]);
      }
      QAPX_FLATTEN
      for (int k = 0; k < 4; ++k) data[i + k * quarter] = {z[k].re, z[k].im};
    }
  }

  /// Depth first, so that most passes stay in the nearest cache.
  template <bool Convolve>
  void descend(int node, int first, int count) {
    if (__builtin_ctz(count) % 2 != 0) {
      const int half = count / 2;
      const Twiddle t = twiddles_[node];
      for (int i = first; i < first + half; ++i) split(data_[i], data_[i + half], t);
      for (int k = 0; k < 2; ++k) descend<Convolve>(2 * node + k, first + k * half, half);
      for (int i = first; Convolve && i < first + half; ++i) join(data_[i], data_[i + half], t);
      return;
    }
    const int quarter = count / 4;
    pass<true, false>(node, first, quarter);
    for (int k = 0; k < 4; ++k) {
      if (quarter == 4) {
        pass<true, Convolve>(4 * node + k, first + 4 * k, 1);
      } else {
        descend<Convolve>(4 * node + k, first + k * quarter, quarter);
      }
    }
    if constexpr (Convolve) pass<false, true>(node, first, quarter);
  }

  int size_;
  Complex* series_;
  Complex* data_;
  Twiddle* twiddles_;  ///< By node; the children of node n are 2n and 2n + 1.
  double* angles_;
};

}  // namespace qapx::sst
