// The projection onto the positive semidefinite cone.
//
// With S the sign of W, N = (I - S) / 2 projects onto its negative eigenvectors. S comes from a
// scaled Newton-Schulz iteration, which is all matrix products and so runs on tensor cores in half
// precision. The projection is then W - N W N. That form matters: N's errors are squared on the
// positive eigenvectors, so the dual N W N stays negative semidefinite, as its certificate needs.
#include <algorithm>
#include <vector>

#include "qapx/core/qap/kernels/detail/face.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include <cuda_fp16.h>
#endif

namespace qapx::qap::detail {
namespace {

using qapx::detail::Precision;
using qapx::detail::Squares;

#if defined(KOKKOS_ENABLE_CUDA)
using Half = __half;
#else
using Half = float;
#endif

/// The step X <- X (linear + cubic X'X).
struct Cubic {
  float linear;
  float cubic;
};

/// Fills `steps` with the cubics whose composition maps [least, 1] nearest to 1. Returns the ratio
/// of the least to the greatest value that results.
double design(double least, std::vector<Cubic>& steps) {
  // Mapping the largest values any nearer to 0 would magnify their rounding errors.
  constexpr double kCushion = 0.1;
  constexpr double kHeadroom = 1.005;
  double ratio = least;
  for (Cubic& step : steps) {
    const double low = std::max(least, kCushion);
    const double linear = 1 + low + low * low;
    const double top = 2 * linear / 3 * std::sqrt(linear / 3);
    const double bottom = std::min(least * (linear - least * least), linear - 1);
    const double scale = &step == &steps.back() ? 2 / (top + bottom) : 1 / (top * kHeadroom);
    step = {static_cast<float>(linear * scale), static_cast<float>(-scale)};
    least = bottom * scale;
    ratio = bottom / top;
  }
  return ratio;
}

/// The `count` cubics that converge to half precision from the smallest possible eigenvalue.
std::vector<Cubic> sign_steps(int count) {
  constexpr double kConverged = 0.9995;
  std::vector<Cubic> steps(count);
  double fails = 1e-9;
  double works = 1;
  while (works > 1.01 * fails) {
    const double middle = std::sqrt(fails * works);
    (design(middle, steps) > kConverged ? works : fails) = middle;
  }
  design(works, steps);
  return steps;
}

struct StoreBoth {
  FaceMatrices<float> single;
  FaceMatrices<Half> half;
  bool with_half;

  QAPX_INLINE void operator()(int node, int row, int column, float value) const {
    row_of(single, node, row)[column] = value;
    if (with_half) row_of(half, node, row)[column] = value;
  }
};

/// Keeps the square of the largest state within half precision's range.
constexpr float kShrink = 1.0F / 16;

/// Turns kShrink W'W into the first step's factor. Its Frobenius norm bounds the square of W's
/// spectral norm, beyond which the iteration would diverge.
struct NormaliseSquare {
  static constexpr int kRows = 16;
  FaceMatrices<Half> square;
  const double* sums;
  Cubic step;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int strip, std::byte*) const {
    const int order = square.pitch;
    float sum = 0;
    for (int row = team.rank() % kWarpSize; row < order; row += kWarpSize)
      sum += static_cast<float>(sums[node * order + row]);
    sum = warp_fold<kWarpSize>(team, sum, Plus());
    const float norm = 1.01F * std::sqrt(std::sqrt(sum) / kShrink);
    const float factor = step.cubic / (kShrink * norm * norm * norm);
    for (int row = strip * kRows; row < least(order, (strip + 1) * kRows); ++row) {
      Half* const entries = row_of(square, node, row);
      QAPX_UNROLL_BY(4)
      for (int column = team.rank(); column < order; column += team.size()) {
        entries[column] =
            factor * static_cast<float>(entries[column]) + (column == row ? step.linear / norm : 0);
      }
    }
  }
};

struct AddToDiagonal {
  static constexpr int kRows = 128;
  FaceMatrices<Half> matrices;
  float amount;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int strip, std::byte*) const {
    team.each(least(kRows, matrices.pitch - strip * kRows), [&](int within) {
      const int row = strip * kRows + within;
      Half& entry = row_of(matrices, node, row)[row];
      entry = static_cast<float>(entry) + amount;
    });
  }
};

/// Subtracts N W N from `single`, where `state` is W in half precision.
void remove_negative_part(const LiftedBatch& batch, int steps, const FaceMatrices<float>& single,
                          const FaceMatrices<Half>& state, Arena& arena) {
  const FaceMatrices<Half> square(batch, arena);
  FaceMatrices<Half> sign(batch, arena);
  FaceMatrices<Half> next(batch, arena);
  const int order = batch.shape.order;
  const auto half = [](const FaceMatrices<Half>& m) { return Squares{m.values, Precision::half}; };
  const auto multiply = [&](const qapx::detail::Product& product) {
    batch.algebra.multiply(order, batch.count, product);
  };
  const auto add_to_diagonal = [&](const FaceMatrices<Half>& matrices, float amount) {
    launch_over<4>(batch.device, "qapx::dnn::add_to_diagonal", batch.count,
                   divide_up(order, AddToDiagonal::kRows), AddToDiagonal{matrices, amount});
  };

  const std::vector<Cubic> cubics = sign_steps(steps);
  multiply({half(state), half(state), half(square), kShrink, 0, true});
  sum_squares<float>(batch, square, batch.sums + batch.count * order);
  launch_over<4>(batch.device, "qapx::dnn::normalise", batch.count,
                 divide_up(order, NormaliseSquare::kRows),
                 NormaliseSquare{square, batch.sums + batch.count * order, cubics[0]});
  multiply({half(state), half(square), half(sign), 1, 0, true});
  for (int step = 1; step < steps; ++step) {
    multiply({half(sign), half(sign), half(square), cubics[step].cubic, 0, true});
    add_to_diagonal(square, cubics[step].linear);
    multiply({half(sign), half(square), half(next), step + 1 < steps ? 1 : -0.5});
    std::swap(sign, next);
  }
  add_to_diagonal(sign, 0.5);
  multiply({half(state), half(sign), half(next), 1, 0, true});
  multiply({half(sign), half(next), {single.values, Precision::single}, -1, 1, true});
}

}  // namespace

void project_on_cone(const LiftedBatch& batch, int steps, bool measure) {
  Arena arena(batch.work);
  const Projection projection(batch, arena);
  const auto& [on_face, reflection] = projection;
  const FaceMatrices<Half> state(batch, arena);
  carry_onto_face(batch, {batch.nodes, false, batch.shape.pairings}, reflection,
                  StoreBoth{on_face, state, steps > 0});
  if (measure) sum_squares<float>(batch, on_face, batch.sums);
  if (steps > 0) remove_negative_part(batch, steps, on_face, state, arena);
  for (int node = 0; steps == 0 && node < batch.count; ++node) {
    batch.algebra.keep_positive_part(batch.shape.order, on_face[node]);
  }
  if (measure) sum_squares<float>(batch, on_face, batch.sums + batch.count * batch.shape.order);
  reflect(batch, on_face, reflection);
}

}  // namespace qapx::qap::detail
