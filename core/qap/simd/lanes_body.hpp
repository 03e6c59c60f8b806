// The loops of lanes.hpp, for the vector width that the including file is compiled for. Everything
// here has internal linkage or is always inlined, so no wide instruction leaks into other files.
// search/tiles.hpp derives the formulas.
//
// Columns are cut into blocks of one vector, from the right, so the ragged block is the shortest.
// A block keeps its rows one after another, down to the diagonal. Cells on or below the diagonal
// hold rubbish, and are masked when the least word is sought.
#pragma once

#if defined(__SSE2__)
#include <immintrin.h>
#endif

#include "qapx/core/qap/simd/detail/breed_body.hpp"
#include "qapx/core/qap/simd/lanes.hpp"

namespace qapx::qap {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

#if defined(__AVX512BW__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

template <class Value>
class LaneBody {
  using Word = typename Swap<Value>::Word;
  using State = LaneState<Value>;
  using Half __attribute__((may_alias)) = std::uint16_t;
  using AnyWord __attribute__((may_alias)) = Word;
  using Vector __attribute__((vector_size(kVectorBytes), aligned(sizeof(Word)), may_alias)) = Word;
  static constexpr int kLanes = kVectorBytes / sizeof(Word);
  static constexpr Word kOnes = ~Word{0};

 public:
  static constexpr LaneLoops<Value> loops() {
    return {[](const State& s, const Gene* p) { LaneBody(s).reset(p); },
            [](const State& s, const Gene* p, int k) { LaneBody(s).add_facility(p, k); },
            [](const State& s, Pair pair) { LaneBody(s).toggle(pair); },
            [](const State& s) { return LaneBody(s).template sweep<false, true>(0); },
            [](const State& s, Gene* p, Pair move, Pair freed) {
              return LaneBody(s).apply(p, move, freed);
            }};
  }

 private:
  /// The workspace's vectors. kF, kD and kZ have one for each term.
  enum Slot { kF = 0, kD = 2, kZ = 4, kLineR = 6, kLineS, kTemporary, kMinima };

  QAPX_INLINE explicit LaneBody(const State& state)
      : tables_(state.tables),
        packed_(state.packed),
        words_(state.words),
        vectors_(state.vectors),
        n_(state.tables.n),
        first_(n_ - round_up(n_, kLanes)) {}

  QAPX_INLINE static Vector& at(void* words) { return *static_cast<Vector*>(words); }
  QAPX_INLINE static Vector at(const void* words) { return *static_cast<const Vector*>(words); }
  QAPX_INLINE static Vector lesser(Vector a, Vector b) { return b < a ? b : a; }

  /// All ones in the first `count` lanes.
  QAPX_INLINE static Vector leading(int count) {
    static constexpr Word kEdge[32] = {kOnes, kOnes, kOnes, kOnes, kOnes, kOnes, kOnes, kOnes,
                                       kOnes, kOnes, kOnes, kOnes, kOnes, kOnes, kOnes, kOnes};
    return at(kEdge + 16 - count);
  }

  /// Bit i is set where lane i holds `word`.
  QAPX_INLINE static unsigned lanes_with(Vector v, Word word) {
#if defined(__AVX512BW__)
    if constexpr (kLanes == 16) return _mm512_cmpeq_epi32_mask(__m512i(v), _mm512_set1_epi32(word));
#elif defined(__AVX2__)
    if constexpr (kLanes == 8) return _mm256_movemask_ps(__m256(v == word));
#endif
    unsigned bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) bits |= unsigned{v[lane] == word} << lane;
    return bits;
  }

  /// In each lane, the dot product of the two signed halves of `a` with those of `b`.
  QAPX_INLINE static Vector dot_halves(Vector a, Vector b) {
#if defined(__AVX512BW__)
    return Vector(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
    return Vector(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(__SSE2__)
    return Vector(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
    const auto extend = [](Vector half) { return (half ^ 0x8000) - 0x8000; };
    return extend(a & 0xffff) * extend(b & 0xffff) + extend(a >> 16) * extend(b >> 16);
#endif
  }

  [[nodiscard]] QAPX_INLINE Word* vector(int slot) const {
    return vectors_ + slot * (tables_.pitch + State::kMargin) + State::kMargin;
  }

  /// The block whose first column is `left`.
  [[nodiscard]] QAPX_INLINE Word* block(int left) const {
    const int before = (left - first_) / kLanes;
    return words_ + before * (first_ + left + kLanes) / 2 * kLanes;
  }

  [[nodiscard]] QAPX_INLINE int left_of(int column) const {
    return column - (column - first_) % kLanes;
  }

  [[nodiscard]] QAPX_INLINE Word& cell(int i, int j) const {
    return block(left_of(j))[i * kLanes + j - left_of(j)];
  }

  /// Tables::initial_word, a row at a time.
  void reset(const Gene* p) const {
    Word* const row = vector(kLineR);
    Word* const own_linear = vector(kLineS);
    Word* const twins = vector(kMinima);
    const int last = tables_.terms - 1;
    for (int j = 0; j < n_; ++j) twins[j] = tables_.twin[j];
    if (tables_.linears != nullptr) {
      for (int j = 0; j < n_; ++j) own_linear[j] = tables_.linear(p[j])[j];
    }
    for (int i = 0; i < n_; ++i) {
      for (int term = 0; term <= last; ++term) {
        gather(vector(kD + term) + i, tables_.distance(term, p[i]), p + i, n_ - i);
      }
      for (int j = i - i % kLanes; j < n_; j += kLanes) {
        Vector flow = at(tables_.flow(0, i) + j);
        if (last == 1) flow += at(tables_.flow(1, i) + j);
        at(row + j) = flow * (at(vector(kD) + j) + at(vector(kD + last) + j)) + Swap<Value>::kZero +
                      (Vector(at(twins + j) == twins[i]) & Swap<Value>::kBarred);
      }
      for (int j = i + 1; j < n_ && tables_.linears != nullptr; ++j) {
        row[j] +=
            Word(tables_.linear(p[j])[i]) + tables_.linear(p[i])[j] - own_linear[i] - own_linear[j];
      }
      for (int left = left_of(i); left < n_; left += kLanes) {
        at(block(left) + i * kLanes) = at(row + left);
      }
    }
  }

  QAPX_INLINE void toggle(Pair pair) const {
    cell(first_of(pair), second_of(pair)) += Swap<Value>::kBarred;
  }

  template <class Row>
  QAPX_INLINE static void gather(Word* to, const Row* row, const Gene* p, int count) {
    int k = 0;
#if defined(__AVX512BW__)
    for (; kLanes == 16 && k < count; k += kLanes) {
      const auto wanted = static_cast<__mmask16>(count - k >= 16 ? 0xffff : (1 << (count - k)) - 1);
      const __m512i places =
          _mm512_maskz_cvtepu16_epi32(wanted, _mm256_maskz_loadu_epi16(wanted, p + k));
      at(to + k) =
          Vector(_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), wanted, places, row, 4));
    }
#endif
#pragma GCC unroll 8
    for (; k < count; ++k) to[k] = row[p[k]];
  }

  void add_facility(const Gene* p, int k) const {
    for (int term = 0; term < tables_.terms; ++term) {
      for (int i = 0; i < n_; i += kLanes) at(vector(kF) + i) = at(tables_.flow(term, k) + i);
      gather(vector(kD), tables_.distance(term, p[k]), p, n_);
      sweep<true, false>(0);
    }
  }

  Swap<Value> apply(Gene* p, Pair move, Pair freed) const {
    const int r = first_of(move);
    const int s = second_of(move);
    for (int term = 0; term < tables_.terms; ++term) stage(term, p, r, s);
    make_lines(r, s, p[r], p[s]);
    exchange(p[r], p[s]);
    add_line(r, vector(kLineR));
    add_line(s, vector(kLineS));
    toggle(move);
    toggle(freed);
    if (tables_.terms == 2) sweep<true, false>(1);
    return sweep<true, true>(0);
  }

  /// Writes f, d and the vector that A multiplies.
  QAPX_INLINE void stage(int term, const Gene* p, int r, int s) const {
    Word* const d = vector(kD + term);
    Word* const z = vector(kZ + term);
    for (int k = 0; k < n_; k += kLanes) {
      at(vector(kF + term) + k) = at(tables_.flow(term, r) + k) - at(tables_.flow(term, s) + k);
      at(vector(kTemporary) + k) =
          at(tables_.distance(term, p[s]) + k) - at(tables_.distance(term, p[r]) + k);
    }
    gather(d, vector(kTemporary), p, n_);
    if (packed_.small) {
      using Halves __attribute__((vector_size(2 * kLanes), aligned(2), may_alias)) = std::uint16_t;
      auto* const halves = reinterpret_cast<Half*>(z);
      for (int k = 0; k < n_; k += kLanes) {
        *reinterpret_cast<Halves*>(halves + k) = __builtin_convertvector(at(d + k), Halves);
      }
      halves[n_] = 0;
      halves[r] = d[s];
      halves[s] = d[r];
    } else {
      for (int k = 0; k < n_; k += kLanes) at(z + k) = at(d + k);
      z[r] = d[s];
      z[s] = d[r];
    }
  }

  /// Adds `Count` vectors of rows of A z, from `row`, to x.
  template <int Count, bool Small>
  QAPX_INLINE void multiply_rows(int term, int row, Word* x) const {
    const int pitch = tables_.pitch;
    const int groups = Small ? divide_up(n_, 2) : n_;
    const auto* flows = reinterpret_cast<const Word*>(packed_.bytes) + row +
                        std::ptrdiff_t{term} * (Small ? pitch / 2 : pitch) * pitch;
    const AnyWord* const z = vector(kZ + term);
    Vector sums[Count];
    for (int c = 0; c < Count; ++c) sums[c] = at(x + row + c * kLanes);
    for (int g = 0; g < groups; ++g, flows += pitch) {
      const Vector factor = Vector{} + z[g];
      for (int c = 0; c < Count; ++c) {
        const Vector a = at(flows + c * kLanes);
        sums[c] += Small ? dot_halves(a, factor) : a * factor;
      }
    }
    for (int c = 0; c < Count; ++c) at(x + row + c * kLanes) = sums[c];
  }

  template <bool Small>
  QAPX_INLINE void multiply(Word* x) const {
    for (int term = 0; term < tables_.terms; ++term) {
      int row = 0;
      for (; row + 3 * kLanes < n_; row += 4 * kLanes) multiply_rows<4, Small>(term, row, x);
      if (row + 2 * kLanes < n_) {
        multiply_rows<3, Small>(term, row, x);
      } else if (row + kLanes < n_) {
        multiply_rows<2, Small>(term, row, x);
      } else if (row < n_) {
        multiply_rows<1, Small>(term, row, x);
      }
    }
  }

  /// Writes what the swaps of r and of s gain beyond the update that all swaps get.
  QAPX_INLINE void make_lines(int r, int s, int at_r, int at_s) const {
    Word* const x = vector(kTemporary);
    for (int k = 0; k < n_; k += kLanes) {
      at(x + k) = tables_.linears == nullptr
                      ? Vector{}
                      : at(tables_.linear(at_s) + k) - at(tables_.linear(at_r) + k);
    }
    packed_.small ? multiply<true>(x) : multiply<false>(x);
    const Word x_r = x[r];
    const Word x_s = x[s];
    const int last = tables_.terms - 1;  // With one term, adding it twice gives the factor 2.
    for (int k = 0; k < n_; k += kLanes) {
      const Vector d = at(vector(kD) + k) + at(vector(kD + last) + k);
      Vector flow_r = at(tables_.flow(0, r) + k);
      Vector flow_s = at(tables_.flow(0, s) + k);
      if (last == 1) {
        flow_r += at(tables_.flow(1, r) + k);
        flow_s += at(tables_.flow(1, s) + k);
      }
      at(vector(kLineR) + k) = at(x + k) - x_r + flow_r * d;
      at(vector(kLineS) + k) = x_s - at(x + k) - flow_s * d;
    }
    vector(kLineR)[s] = vector(kLineS)[r] = x_s - x_r;
  }

  QAPX_INLINE void add_line(int facility, const Word* line) const {
    const int own = left_of(facility);
    const Vector lane = leading(facility - own + 1) & ~leading(facility - own);
    Word* const column = block(own);
#pragma GCC unroll 4
    for (int i = 0; i < facility; ++i) at(column + i * kLanes) += lane & line[i];
    for (int left = own; left < n_; left += kLanes) {
      at(block(left) + facility * kLanes) += at(line + left);
    }
  }

  /// Adds one term's products to all swaps, or finds the least word, or both.
  template <bool Update, bool Find>
  QAPX_INLINE Swap<Value> sweep(int term) const {
    const Word* const f = vector(kF + term);
    const Word* const d = vector(kD + term);
    Vector overall = ~Vector{};
    for (int left = first_; left < n_; left += kLanes) {
      Word* const words = block(left);
      const Vector f_j = at(f + left);
      const Vector d_j = at(d + left);
      const auto row = [&](int i) {
        Vector v = at(words + i * kLanes);
        if constexpr (Update) at(words + i * kLanes) = v += (f_j - f[i]) * (d[i] - d_j);
        return v;
      };
      Vector minima = ~Vector{};
#pragma GCC unroll 4
      for (int i = 0; i < left; ++i) minima = lesser(minima, row(i));
      if (left >= 0) {
#pragma GCC unroll 16
        for (int k = 1; k < kLanes; ++k) minima = lesser(minima, row(left + k - 1) | leading(k));
      } else {
        for (int k = 1 - left; k < kLanes; ++k) {
          minima = lesser(minima, row(left + k - 1) | leading(k));
        }
      }
      if constexpr (Find) at(vector(kMinima) + left) = minima;
      overall = lesser(overall, minima);
    }
    if constexpr (!Find) return {};
    Word word = kOnes;
    for (int lane = 0; lane < kLanes; ++lane) word = least(word, overall[lane]);
    return {word, find(word)};
  }

  /// The first pair in row order that holds `word`, from the columns' minima.
  [[nodiscard]] QAPX_INLINE Pair find(Word word) const {
    int row = n_;
    int column = 0;
    for (int left = first_; left < n_; left += kLanes) {
      unsigned lanes = lanes_with(at(vector(kMinima) + left), word);
      for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const Word* const words = block(left) + lane;
        int i = 0;
        while (i < row && words[i * kLanes] != word) ++i;
        if (i < row) {
          row = i;
          column = left + lane;
        }
      }
    }
    return make_pair(row, column);
  }

  const Tables<Value> tables_;
  const PackedFlows packed_;
  Word* const words_;
  Word* const vectors_;
  const int n_;
  const int first_;  ///< The first block's first column: 0 or negative.
};

constexpr InstructionSet make_instruction_set(const char* name) {
  return {name, LaneBody<std::int32_t>::loops(), LaneBody<std::int64_t>::loops(), detail::breed,
          detail::breed};
}

}  // namespace
}  // namespace qapx::qap
