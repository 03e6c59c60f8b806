// The model's matrices as kernels read them, and the words in which they keep swap deltas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::qap {

using Cost = std::int64_t;
using Gene = std::uint16_t;  ///< A location in a permutation.

/// Two facilities, the lower in the high half, so that pairs compare in row order. 0 is no pair.
using Pair = std::uint32_t;

QAPX_INLINE constexpr Pair make_pair(int low, int high) { return Pair(low) << 16 | Pair(high); }
QAPX_INLINE constexpr int first_of(Pair pair) { return static_cast<int>(pair >> 16); }
QAPX_INLINE constexpr int second_of(Pair pair) { return static_cast<int>(pair & 0xffff); }

/// A swap is kept as one unsigned word: kZero + its delta, + kBarred while it is tabu or useless.
/// The best allowed swap is then simply the least word, and adding kBarred again lifts the bar.
/// All arithmetic wraps, so only the delta itself has to be below kZero.
template <class Value>
struct Swap {
  using Word = std::make_unsigned_t<Value>;
  static constexpr Word kZero = Word{1} << (8 * sizeof(Word) - 2);
  static constexpr Word kBarred = 2 * kZero;

  Word word;
  Pair pair;

  [[nodiscard]] QAPX_INLINE Value delta() const { return static_cast<Value>(word - kZero); }
};

/// Square tables of `pitch` rows, zero beyond `n`. See Model for their meaning.
template <class Value>
struct Tables {
  using Word = std::make_unsigned_t<Value>;

  int n;
  int pitch;
  int terms;
  const Value* flows;      ///< [term][facility][facility]
  const Value* distances;  ///< [term][location][location]
  const Value* linears;    ///< [location][facility], or null
  const Gene* twin;

  /// Unsigned, because a GPU then forms the address in one instruction.
  [[nodiscard]] QAPX_INLINE unsigned index(unsigned term, unsigned row, unsigned column) const {
    return (term * pitch + row) * pitch + column;
  }

  [[nodiscard]] QAPX_INLINE const Value* flow(int term, int facility) const {
    return flows + index(term, facility, 0);
  }
  [[nodiscard]] QAPX_INLINE const Value* distance(int term, int location) const {
    return distances + index(term, location, 0);
  }
  [[nodiscard]] QAPX_INLINE const Value* linear(int location) const {
    return linears + index(0, location, 0);
  }

  /// The part of the delta of swapping i and j, at the locations `at_i` and `at_j`, in which no
  /// third facility counts: the linear term, and the product that corrects the sum over k (see
  /// tiles.hpp) for k = i and k = j.
  [[nodiscard]] QAPX_INLINE Word pair_delta(int i, int j, int at_i, int at_j) const {
    Word flow_sum = flows[index(0, i, j)];
    Word distance_sum = distances[index(0, at_i, at_j)];
    if (terms == 2) {
      flow_sum += flows[index(1, i, j)];
      distance_sum += distances[index(1, at_i, at_j)];
    }
    Word delta = pair_weight() * flow_sum * distance_sum;
    if (linears != nullptr) {
      delta += Word(linear(at_j)[i]) - linear(at_i)[i] + linear(at_i)[j] - linear(at_j)[j];
    }
    return delta;
  }

  /// The word of the swap of i and j before any third facility is counted.
  [[nodiscard]] QAPX_INLINE Word initial_word(const Gene* p, int i, int j) const {
    const Word word = Swap<Value>::kZero + pair_delta(i, j, p[i], p[j]);
    const bool useless = i >= n || j >= n || twin[i] == twin[j];
    return useless ? word + Swap<Value>::kBarred : word;
  }

  [[nodiscard]] QAPX_INLINE Word pair_weight() const { return 3 - terms; }

  /// The cost of `p`, on every thread of the team.
  template <class Team>
  QAPX_INLINE Cost cost(Team& team, const Gene* p) const {
    Cost sum = 0;
    if (linears != nullptr) team.each(n, [&](int i) { sum += linear(p[i])[i]; });
    for (int term = 0; term < terms; ++term) {
      for (int i = 1; i < n; ++i) {
        const Value* const a = flow(term, i);
        const Value* const b = distance(term, p[i]);
        team.each(i, [&](int j) { sum += Cost{a[j]} * b[p[j]]; });
      }
    }
    return team.sum(sum);
  }
};

/// The flows again, for a matrix-vector product with one load for several columns:
/// [term][column / group][row][column % group]. See `pack_flows`.
struct PackedFlows {
  const std::byte* bytes;
  /// Whether the entries are narrower than the tables'. The vector then has 16-bit entries.
  bool small;
  /// Keeps the vector at full width even if `small`. Only clusters read this.
  bool wide_vector = false;
};

}  // namespace qapx::qap
