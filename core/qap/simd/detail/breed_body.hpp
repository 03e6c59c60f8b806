// One generation of the genetic algorithm on a CPU core, for the vector width that the including
// file is compiled for. As in lanes_body.hpp, everything has internal linkage.
//
// PMX is a series of swaps, and only a gene in which the parents differ needs one. A population
// soon grows alike, so a child takes a few swaps. Its cost is then the parent's plus their deltas,
// each of which takes O(n) time where a whole cost takes O(n^2). The costs are integers, so the
// results are exactly those of the GPU's kernel.
#pragma once

#if defined(__SSE2__)
#include <immintrin.h>
#endif

#include <cstdint>
#include <type_traits>
#include <utility>

#include "qapx/core/qap/search/slice.hpp"
#include "qapx/core/qap/simd/detail/population.hpp"

namespace qapx::qap::detail {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

#if defined(__AVX2__)
constexpr int kBreedBytes = 32;
#else
constexpr int kBreedBytes = 16;
#endif

/// Facilities r and s, which are about to leave the locations at_r and at_s.
struct Move {
  int r, s, at_r, at_s;
};

/// The delta of a swap is Tables::pair_delta plus the sum over the terms and over k of
/// (A[r][k] - A[s][k]) (B[at_s][p(k)] - B[at_r][p(k)]). The arithmetic wraps.
template <class Value, class Allele>
class GatherDeltas {
  using Word = std::make_unsigned_t<Value>;

 public:
  static constexpr int kMostGenes = 1 << 16;

  QAPX_INLINE GatherDeltas(const Population<Value, Allele>& population, const Allele* /*parent*/)
      : population_(population) {}

  QAPX_INLINE Word operator()(const Move& move, const Allele* p) const {
    const Tables<Value>& tables = population_.tables;
    Word sum = tables.pair_delta(move.r, move.s, move.at_r, move.at_s);
    Vector sums{};
    for (int term = 0; term < tables.terms; ++term) {
      const Value* const flow_r = tables.flow(term, move.r);
      const Value* const flow_s = tables.flow(term, move.s);
      const Value* const from = tables.distance(term, move.at_r);
      const Value* const to = tables.distance(term, move.at_s);
      Value* const change = population_.distance_change;
      for (int k = 0; k < tables.n; k += kLanes) at(change + k) = at(to + k) - at(from + k);
      for (int k = 0; k < tables.n; k += kLanes) {
        sums += (at(flow_r + k) - at(flow_s + k)) *
                gather(change, p + k, std::make_index_sequence<kLanes>());
      }
    }
    for (int lane = 0; lane < kLanes; ++lane) sum += sums[lane];
    return sum;
  }

 private:
  static constexpr int kLanes = kBreedBytes / sizeof(Word);
  using Vector __attribute__((vector_size(kBreedBytes), aligned(sizeof(Word)), may_alias)) = Word;

  QAPX_INLINE static Vector& at(Value* values) { return *reinterpret_cast<Vector*>(values); }
  QAPX_INLINE static Vector at(const Value* values) {
    return *reinterpret_cast<const Vector*>(values);
  }

  template <std::size_t... Lane>
  QAPX_INLINE static Vector gather(const Value* values, const Allele* p,
                                   std::index_sequence<Lane...> /*lanes*/) {
    return Vector{static_cast<Word>(values[p[Lane]])...};
  }

  const Population<Value, Allele>& population_;
};

#if defined(__AVX2__)
/// The same from the tables of digits.hpp, 32 values of k at a time. It keeps its own copy of the
/// permutation in registers, and so must see every swap.
template <int Chunks, int FactorDigits>
class ShuffleDeltas {
  using Bytes __attribute__((vector_size(32), aligned(1), may_alias)) = std::uint8_t;
  using Halves __attribute__((vector_size(32), aligned(2), may_alias)) = std::int16_t;
  using Words __attribute__((vector_size(32))) = std::uint32_t;
  static constexpr int kVectors = (Chunks + 1) / 2;

 public:
  static constexpr int kMostGenes = kVectors * Digits::kVector;

  QAPX_INLINE ShuffleDeltas(const Population<std::int32_t, std::uint8_t>& population,
                            const std::uint8_t* parent)
      : tables_(population.tables), digits_(population.digits) {
    // The sum may as well run over the locations, with the flows in the order of the inverse.
    if (digits_.shuffles_flows) parent += population.parents.pitch();
    for (int v = 0; v < kVectors; ++v) indices_[v] = reinterpret_cast<const Bytes*>(parent)[v];
  }

  QAPX_INLINE std::uint32_t operator()(const Move& given, const std::uint8_t* /*p*/) {
    const Move move =
        digits_.shuffles_flows ? Move{given.at_r, given.at_s, given.r, given.s} : given;
    const Bytes at_r = Bytes{} + static_cast<std::uint8_t>(move.at_r);
    const Bytes at_s = Bytes{} + static_cast<std::uint8_t>(move.at_s);
    Bytes own[kVectors];  // All ones at the swap's two entries.
    Bytes others[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      own[v] = Bytes((indices_[v] == at_r) | (indices_[v] == at_s));
      others[v] = indices_[v] | own[v];
    }

    // With one term and no linear costs, pair_delta only cancels those two entries' products.
    Words sum{};
    if (__builtin_expect(tables_.terms == 1 && tables_.linears == nullptr, true)) {
      sum = multiply(move, 0, others);
    } else {
      sum[0] = tables_.pair_delta(given.r, given.s, given.at_r, given.at_s);
      for (int term = 0; term < tables_.terms; ++term) {
        sum += multiply(move, term * tables_.n, indices_);
      }
    }

    // The padding may change too, but its factors are zero.
    for (int v = 0; v < kVectors; ++v) indices_[v] ^= own[v] & (at_r ^ at_s);

    auto half = __builtin_shufflevector(sum, sum, 0, 1, 2, 3) +
                __builtin_shufflevector(sum, sum, 4, 5, 6, 7);
    half += __builtin_shufflevector(half, half, 2, 3, 0, 1);
    half += __builtin_shufflevector(half, half, 1, 0, 3, 2);
    return half[0];
  }

 private:
  /// The sum over k for the term whose rows begin at `first`, with its lanes still to be added. An
  /// index of all ones adds nothing.
  [[nodiscard]] QAPX_INLINE Words multiply(const Move& move, std::size_t first,
                                           const Bytes* indices) const {
    const auto* const shuffled = reinterpret_cast<const Bytes*>(digits_.shuffled);
    const Bytes* const from = shuffled + (first + move.at_r) * 2 * Chunks;
    const Bytes* const to = shuffled + (first + move.at_s) * 2 * Chunks;
    Bytes found[2][kVectors]{};
#pragma GCC unroll 16
    for (int k = 0; k < 2 * Chunks; ++k) {
      const auto chunk = __m256i(to[k] - from[k]);
      const auto start = static_cast<std::uint8_t>(k % Chunks * Digits::kChunk);
      for (int v = 0; v < kVectors; ++v) {
        found[k / Chunks][v] += Bytes(_mm256_shuffle_epi8(chunk, __m256i(indices[v] - start)));
      }
    }

    constexpr int kRow = 2 * kVectors * FactorDigits;
    const auto* const factors = reinterpret_cast<const Halves*>(digits_.factors);
    const Halves* const r = factors + (first + move.r) * kRow;
    const Halves* const s = factors + (first + move.s) * kRow;
    // Pairs of bytes that weigh a low and a high digit.
    const auto weights =
        __m256i(Halves{} + static_cast<std::int16_t>(1 | 256 << Digits::kShuffledBits));
    Words sums[2]{};
#pragma GCC unroll 8
    for (int half = 0; half < 2 * kVectors; ++half) {
      const auto low = __m256i(found[0][half / 2]);
      const auto high = __m256i(found[1][half / 2]);
      const __m256i change =
          _mm256_maddubs_epi16(weights, half % 2 == 0 ? _mm256_unpacklo_epi8(low, high)
                                                      : _mm256_unpackhi_epi8(low, high));
      for (int digit = 0; digit < FactorDigits; ++digit) {
        const int k = digit * 2 * kVectors + half;
        sums[digit] += Words(_mm256_madd_epi16(change, __m256i(r[k] - s[k])));
      }
    }
    return sums[0] + (sums[1] << Digits::kFactorBits);
  }

  const Tables<std::int32_t>& tables_;
  const Digits& digits_;
  Bytes indices_[kVectors];
};
#endif

template <class Value, class Allele, class Deltas>
class Breeder {
  static constexpr int kBlock = Permutations<Allele>::kBlock;
  static constexpr bool kOneBlock = Deltas::kMostGenes <= kBlock;
  static constexpr int kLanes = kBreedBytes;
  using Vector
      __attribute__((vector_size(kLanes * sizeof(Allele)), aligned(sizeof(Allele)), may_alias)) =
          Allele;

 public:
  static Cost breed(const Population<Value, Allele>& population, const Params& params,
                    std::uint64_t key) {
    return Breeder(population).generation(params, key);
  }

 private:
  QAPX_INLINE explicit Breeder(const Population<Value, Allele>& population) : own_(population) {}

  // The copies, here and in `own_`, tell the compiler that no store of a byte can change them.
  [[nodiscard]] QAPX_INLINE Cost generation(const Params params, std::uint64_t key) const {
    for (int x = 0; x < params.population; ++x) {
      own_.matings[x] = draw_mating(params, own_.tables.n, key, x);
    }
    Cost lowest = kNoCost;
    int replaced = 0;
    for (int x = 0; x < params.population; ++x) {
      const Cost gain = least<Cost>(make_child(x, own_.matings[x]), 0);
      own_.costs[x] += gain;
      lowest = least(lowest, own_.costs[x]);
      own_.replaced[replaced] = x;
      replaced += gain < 0 ? 1 : 0;
    }
    for (int k = 0; k < replaced; ++k) {
      copy(own_.parents[own_.replaced[k]], own_.children[own_.replaced[k]]);
    }
    return lowest;
  }

  /// Returns the child's cost less its parent's.
  [[nodiscard]] QAPX_INLINE Cost make_child(int x, const Mating mating) const {
    const Allele* const partner = own_.parents[mating.partner];
    Allele* const child = own_.children[x];
    const Allele* const places = child + pitch();
    copy(child, own_.parents[x]);
    Deltas deltas(own_, own_.parents[x]);
    Cost change = 0;
    for (int first = 0; first < (kOneBlock ? 1 : mating.end); first += kBlock) {
      std::uint64_t wrong =
          unequal((first == 0 ? own_.parents[x] : child) + first, partner + first) &
          bits_below(mating.end - first) & ~bits_below(mating.begin - first);
      while (wrong != 0) {
        const int gene = first + __builtin_ctzll(wrong);
        const int from = places[partner[gene]];
        // The swap may also put the partner's value at `from`, which then needs no swap of its own.
        const auto bit = static_cast<unsigned>(from - first);
        const bool settled = (partner[from] == child[gene]) & (kOneBlock || bit < kBlock);
        wrong &= (wrong - 1) & ~(std::uint64_t{settled} << bit % kBlock);
        change += swap(child, gene, from, deltas);
      }
    }
    if (mating.mutated != mating.mutated_with) {
      change += swap(child, mating.mutated, mating.mutated_with, deltas);
    }
    return change;
  }

  /// Swaps two genes of `p`, keeps its inverse, and returns the delta.
  QAPX_INLINE Value swap(Allele* p, int r, int s, Deltas& deltas) const {
    const Move move{r, s, p[r], p[s]};
    const auto delta = static_cast<Value>(deltas(move, p));
    Allele* const places = p + pitch();
    p[r] = move.at_s;
    p[s] = move.at_r;
    places[move.at_s] = r;
    places[move.at_r] = s;
    return delta;
  }

  [[nodiscard]] QAPX_INLINE int pitch() const { return kOneBlock ? kBlock : own_.parents.pitch(); }

  QAPX_INLINE void copy(Allele* to, const Allele* from) const {
    for (int k = 0; k < least(pitch(), Deltas::kMostGenes); k += kLanes) {
      for (const int at : {k, pitch() + k}) {
        *reinterpret_cast<Vector*>(to + at) = *reinterpret_cast<const Vector*>(from + at);
      }
    }
  }

  QAPX_INLINE static std::uint64_t bits_below(int count) {
    if constexpr (kOneBlock) return (std::uint64_t{1} << count) - 1;  // A cut is below n.
    return count <= 0 ? 0 : ~std::uint64_t{0} >> (kBlock - least(count, kBlock));
  }

  /// Bit k is set where gene k of the two blocks differs.
  QAPX_INLINE static std::uint64_t unequal(const Allele* a, const Allele* b) {
    std::uint64_t bits = 0;
    for (int k = 0; k < least(kBlock, Deltas::kMostGenes); k += kLanes) {
      const auto differs =
          *reinterpret_cast<const Vector*>(a + k) != *reinterpret_cast<const Vector*>(b + k);
      using Flags __attribute__((vector_size(kLanes))) = char;
      const Flags flags = __builtin_convertvector(differs, Flags);
#if defined(__AVX2__)
      bits |= std::uint64_t{static_cast<unsigned>(_mm256_movemask_epi8(__m256i(flags)))} << k;
#elif defined(__SSE2__)
      bits |= std::uint64_t{static_cast<unsigned>(_mm_movemask_epi8(__m128i(flags)))} << k;
#else
      for (int lane = 0; lane < kLanes; ++lane)
        bits |= std::uint64_t{flags[lane] != 0} << (k + lane);
#endif
    }
    return bits;
  }

  const Population<Value, Allele> own_;
};

#if defined(__AVX2__)
template <int Chunks>
Breed<std::int32_t, std::uint8_t> breed_by_shuffles(int factor_digits) {
  return factor_digits == 1 ? Breeder<std::int32_t, std::uint8_t, ShuffleDeltas<Chunks, 1>>::breed
                            : Breeder<std::int32_t, std::uint8_t, ShuffleDeltas<Chunks, 2>>::breed;
}
#endif

template <class Value, class Allele>
Cost breed(const Population<Value, Allele>& population, const Params& params, std::uint64_t key) {
#if defined(__AVX2__)
  if constexpr (std::is_same_v<Allele, std::uint8_t>) {
    if (const int chunks = population.digits.chunks; chunks != 0) {
      const auto choose = chunks == 2   ? breed_by_shuffles<2>
                          : chunks == 3 ? breed_by_shuffles<3>
                          : chunks == 4 ? breed_by_shuffles<4>
                                        : breed_by_shuffles<8>;
      return choose(population.digits.factor_digits)(population, params, key);
    }
  }
#endif
  return Breeder<Value, Allele, GatherDeltas<Value, Allele>>::breed(population, params, key);
}

}  // namespace
}  // namespace qapx::qap::detail
