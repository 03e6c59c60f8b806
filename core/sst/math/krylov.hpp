// The implicit Krylov approximation (Ide and Tsuda, 2007), up to the small problem of ritz.hpp.
//
// The present's top singular vector mu starts a Lanczos process on the past. It runs on H and H'
// in turn (Golub and Kahan, 1965): HH' would square the condition, which single precision cannot
// afford. The left vectors are fully reorthogonalised, which is enough (Simon and Zha, 2000).
#pragma once

#include "qapx/core/sst/math/batch.hpp"
#include "qapx/core/sst/math/ritz.hpp"

namespace qapx::sst {

template <class Product>
struct KrylovMemory {
  using Real = typename Product::Real;

  int steps;
  int height;   ///< The window, padded.
  int breadth;  ///< The columns, padded.
  int samples;
  Real* slots;
  Real* result;  ///< As `Bidiagonal` reads it.
  Real* overlaps;
  Real* pivots;
  Real* x;
  Real* left;
  Real* right;
  Real* image;  ///< The latest product.
  Real* basis;

  QAPX_INLINE KrylovMemory(const Settings& settings, Workspace& memory)
      : steps(settings.steps()),
        height(round_up(settings.window, Product::kTile)),
        breadth(round_up(settings.columns, Product::kTile)),
        samples(height + breadth + Product::kBlock),
        slots(memory.take<Real>(kMostWarps)),
        result(memory.take<Real>(2 * steps)),
        overlaps(memory.take<Real>(steps)),
        pivots(memory.take<Real>(steps)),
        x(memory.take<Real>(samples)),
        left(memory.take<Real>(height)),
        right(memory.take<Real>(breadth)),
        image(memory.take<Real>(Greatest()(height, breadth))),
        basis(memory.take<Real>(steps * height)) {}
};

/// Every member function ends with a barrier.
template <class Product, class Member>
class Krylov {
  using Real = typename Product::Real;
  static constexpr int N = Product::kBlock;
  static constexpr int kWarp = Warp<Member>::kSize;
  using Piece = Block<Real, N>;

 public:
  QAPX_INLINE Krylov(const Team<Member>& team, const Settings& settings,
                     const KrylovMemory<Product>& memory, Product& product)
      : team_(team), settings_(settings), m_(memory), product_(product) {}

  /// Fills the memory's `result`. load(side) fills its `x`.
  template <class Load>
  QAPX_INLINE void run(Load load) {
    load(Side::present);
    product_.prepare(m_.x);
    find_pattern();
    const Real mass = total(m_.height, [&](int i) { return m_.left[i] * m_.left[i]; });
    load(Side::past);
    product_.prepare(m_.x);
    bidiagonalise();
    if (team_.leads()) m_.result[2 * m_.steps - 1] = mass;
    team_.barrier();
  }

 private:
  /// Leaves mu in `left`, or zeros if the matrix is zero. With samples near [1, 2], a few steps
  /// of the power method are enough. Others may need the Lanczos process.
  QAPX_INLINE void find_pattern() {
    constexpr int kPowerSteps = 8;
    constexpr int kRestarts = 4;
    constexpr float kSettled = 1e-9F;
    // The start vector is nearly constant, with a pseudo-random ripple so that it is not orthogonal
    // to any wave.
    assign(m_.height, [&](int i) {
      const auto ripple = static_cast<float>(static_cast<unsigned>(i * i) * 2654435769U >> 16);
      m_.left[i] = Real{} + (i < settings_.window ? 1 + 0x1p-21F * ripple : 0.0F);
    });
    auto moving = Real{} == Real{};
    for (int step = 1;; ++step) {
      product_(team_, m_.x, m_.left, settings_.window, m_.right, settings_.columns);
      product_(team_, m_.x, m_.right, settings_.columns, m_.image, settings_.window);
      const Real gain = inverse(root(total(m_.height, [&](int i) { return square(m_.image[i]); })));
      const Real change = total(m_.height, [&](int i) {
        const Real before = m_.left[i];
        m_.left[i] = moving ? m_.image[i] * gain : before;
        return square(m_.left[i] - before);
      });
      moving = change > kSettled;
      if (!any(moving) || step == kPowerSteps + kRestarts) break;
      if (step < kPowerSteps) continue;

      bidiagonalise();
      team_.once([&] { Bidiagonal<Real>{m_.result, m_.steps}.top_vector(m_.overlaps, m_.pivots); });
      assign(m_.height, [&](int i) {
        Real sum{};
        for (int j = 0; j < m_.steps; ++j) sum += m_.overlaps[j] * m_.basis[j * m_.height + i];
        m_.left[i] = moving ? sum : m_.basis[i];
      });
    }
  }

  /// Golub-Kahan bidiagonalisation, starting from the unit vector in `left`. A vector that is only
  /// rounding error becomes zero, and so do all after it: that is how constant stretches and pure
  /// waves end the process.
  QAPX_INLINE void bidiagonalise() {
    constexpr float kNoise = 3e-7F;
    const auto repeats = static_cast<float>(least(settings_.window, settings_.columns));
    const Real size = root(repeats * total(m_.samples, [&](int i) { return square(m_.x[i]); }));
    const Real unit = inverse(size);
    const auto length = [&](Real squares) {
      const Real norm = root(squares);
      return norm > kNoise * size ? norm : Real{};
    };
    assign(m_.height, [&](int i) { m_.basis[i] = m_.left[i]; });
    assign(m_.breadth, [&](int i) { m_.right[i] = Real{}; });
    Real beta{};
    for (int j = 0;; ++j) {
      product_(team_, m_.x, m_.left, settings_.window, m_.image, settings_.columns);
      const Real alpha = length(
          total(m_.breadth, [&](int i) { return square(m_.image[i] -= beta * m_.right[i]); }));
      if (team_.leads()) m_.result[j] = alpha * unit;
      if (j + 1 == m_.steps) break;
      const Real right_gain = inverse(alpha);
      assign(m_.breadth, [&](int i) { m_.right[i] = m_.image[i] * right_gain; });

      product_(team_, m_.x, m_.right, settings_.columns, m_.image, settings_.window);
      const Real before =
          total(m_.height, [&](int i) { return square(m_.image[i] -= alpha * m_.left[i]); });
      Real after = orthogonalise(j + 1, before >= Real{});
      // A pass that cancels most of the vector leaves large rounding errors, so it is repeated
      // once.
      if (const auto again = after < 0.1F * before; any(again)) after = orthogonalise(j + 1, again);
      beta = length(after);
      if (team_.leads()) m_.result[m_.steps + j] = beta * unit;
      const Real left_gain = inverse(beta);
      Real* const next = m_.basis + (j + 1) * m_.height;
      assign(m_.height, [&](int i) { next[i] = m_.left[i] = m_.image[i] * left_gain; });
    }
    team_.barrier();
  }

  /// Takes the first `count` vectors of the basis out of `image`, and returns its squared length.
  /// A warp finds each overlap, so that all of them cost one barrier.
  template <class Mask>
  QAPX_INLINE Real orthogonalise(int count, Mask wanted) {
    const int pieces = m_.height / N;
    const int lane = team_.rank() % kWarp;
    const Piece* const basis = Piece::of(m_.basis);
    Piece* const image = Piece::of(m_.image);
    for (int j = team_.rank() / kWarp; j < count; j += team_.size() / kWarp) {
      Piece sums{};
      QAPX_ROLLED
      for (int k = lane; k < pieces; k += kWarp) {
        const Piece a = basis[j * pieces + k];
        const Piece b = image[k];
        QAPX_FLATTEN
        for (int n = 0; n < N; ++n) sums.at[n] += a.at[n] * b.at[n];
      }
      const Real overlap = warp_fold<kWarp>(team_, sum_of_entries<N>(sums), Plus());
      if (lane == 0) m_.overlaps[j] = wanted ? overlap : Real{};
    }
    team_.barrier();
    Real squares{};
    team_.each(pieces, [&](int k) {
      Piece rest = image[k];
      QAPX_UNROLL_BY(4)
      for (int j = 0; j < count; ++j) {
        const Piece a = basis[j * pieces + k];
        QAPX_FLATTEN
        for (int n = 0; n < N; ++n) rest.at[n] -= m_.overlaps[j] * a.at[n];
      }
      image[k] = rest;
      QAPX_FLATTEN
      for (int n = 0; n < N; ++n) squares += square(rest.at[n]);
    });
    return team_fold(team_, m_.slots, squares, Plus());
  }

  template <class Body>
  QAPX_INLINE void assign(int count, Body body) {
    team_.each(count, body);
    team_.barrier();
  }

  /// The sum of term(i). Two partial sums keep a CPU's pipeline busy.
  template <class Term>
  QAPX_INLINE Real total(int count, Term term) {
    Real even{};
    Real odd{};
    QAPX_ROLLED
    for (int i = team_.rank(); i < count; i += 2 * team_.size()) {
      even += term(i);
      if (i + team_.size() < count) odd += term(i + team_.size());
    }
    return team_fold(team_, m_.slots, even + odd, Plus());
  }

  QAPX_INLINE static Real square(Real x) { return x * x; }
  QAPX_INLINE static Real inverse(Real x) { return x > 0 ? 1 / x : Real{}; }

  const Team<Member>& team_;
  const Settings& settings_;
  const KrylovMemory<Product> m_;
  Product& product_;
};

}  // namespace qapx::sst
