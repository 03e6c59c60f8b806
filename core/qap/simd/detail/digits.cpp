#include "qapx/core/qap/simd/detail/digits.hpp"

#include <algorithm>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::qap::detail {
namespace {

/// One matrix of the model, shifted so that no entry is negative.
struct Shifted {
  Shifted(const Matrix<Cost>& matrix, Span span)
      : matrix(matrix),
        low(std::min<Cost>(span.low, 0)),  // The diagonal holds zeros.
        width(std::max<Cost>(span.high, 0) - low) {}

  /// Digit number `digit` of `bits` bits; 0 for a column outside the matrix.
  [[nodiscard]] int operator()(int term, int row, int column, int digit, int bits) const {
    if (column < 0 || column >= matrix.rows()) return 0;
    const Cost entry = (term == 0 ? matrix(row, column) : matrix(column, row)) - low;
    return static_cast<int>(entry >> digit * bits) & ((1 << bits) - 1);
  }

  const Matrix<Cost>& matrix;
  Cost low;
  Cost width;
};

}  // namespace

DigitTables::DigitTables(const Model& model) {
  constexpr int kMostChunks = 8;  // A shuffle's index is a signed byte.
  constexpr int kChunk = Digits::kChunk;
  constexpr int kVector = Digits::kVector;
  const int n = model.size();
  const Shifted flows(model.flow, model.flow_span);
  const Shifted distances(model.distance, model.distance_span);
  const bool shuffles_flows = flows.width < distances.width;
  const Shifted& shuffled = shuffles_flows ? flows : distances;
  const Shifted& factor = shuffles_flows ? distances : flows;
  if (!model.narrow || n > kMostChunks * kChunk) return;
  if (shuffled.width >> 2 * Digits::kShuffledBits != 0) return;
  if (factor.width >> 2 * Digits::kFactorBits != 0) return;

  const int chunks = n > 4 * kChunk ? kMostChunks : std::max(2, divide_up(n, kChunk));
  shape_ = {chunks, factor.width >> Digits::kFactorBits == 0 ? 1 : 2, shuffles_flows};
  for (int line = 0; line < model.terms * n; ++line) {
    for (int digit = 0; digit < 2; ++digit) {
      const auto at = [&](int column) {
        return shuffled(line / n, line % n, column, digit, Digits::kShuffledBits);
      };
      for (int k = 0; k < chunks * kVector; ++k) {
        const int column = k / kVector * kChunk + k % kChunk;
        shuffled_.push_back(static_cast<std::uint8_t>(at(column) - at(column - kChunk)));
      }
    }
    for (int digit = 0; digit < shape_.factor_digits; ++digit) {
      for (int k = 0; k < round_up(chunks * kChunk, kVector); ++k) {
        const int column = (k & ~24) | (k & 8) << 1 | (k & 16) >> 1;  // Bits 3 and 4 change places.
        factors_.push_back(static_cast<std::int16_t>(
            factor(line / n, line % n, column, digit, Digits::kFactorBits)));
      }
    }
  }
}

Digits DigitTables::view() const {
  Digits digits = shape_;
  digits.shuffled = shuffled_.data();
  digits.factors = factors_.data();
  return digits;
}

}  // namespace qapx::qap::detail
