// The deltas of all swaps of a small permutation, kept by one thread of a GPU, with the interface
// and the results of search/tiles.hpp. That file derives the formulas.
//
// A warp that shares one small problem's tiles leaves most of its lanes idle. Here each lane has a
// search of its own. All loops have a fixed length, so the vectors stay in registers, and the
// lanes' triangles are interleaved in scratch, so no access to one meets a bank conflict.
#pragma once

#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/search/tables.hpp"

namespace qapx::qap::detail {

/// For up to N facilities, N a multiple of 4, in tables whose pitch is N. A thread's words lie
/// `Stride` apart.
template <int N, int Stride>
class Triangle {
 public:
  using Value = std::int32_t;
  using Word = std::uint32_t;

  struct Setup {
    Tables<Value> tables;
  };

  static constexpr int kCells = N * (N - 1) / 2;
  /// The last word absorbs updates that belong to no swap.
  static constexpr int kWords = kCells + 1;

  /// It needs no words of device memory, since its words last only for one launch.
  static std::size_t word_count(const Setup&) { return 0; }

  QAPX_INLINE Triangle(const Setup& setup, Word* words, Arena&)
      : tables_(setup.tables), words_(words) {}

  template <class Team>
  QAPX_INLINE void reset(Team&, const Gene* p) {
    QAPX_ROLLED
    for (int i = 0; i < N; ++i) {
      QAPX_UNROLL_BY(2)
      for (int j = i + 1; j < N; ++j) cell(index(i, j)) = tables_.initial_word(p, i, j);
    }
  }

  template <class Team>
  QAPX_INLINE void open(Team&) {}
  template <class Team>
  QAPX_INLINE void close(Team&) {}

  template <class Team>
  QAPX_INLINE void add_facilities(Team&, const Gene* p, int begin, int end) {
    // Each pass adds two products: both terms of a facility, or two facilities.
    const int last = tables_.terms - 1;
    for (int k = begin; k < end; k += 2 - last) {
      const int next = least(k + 1 - last, end - 1);
      Factors<2> factors;
      QAPX_UNROLL
      for (int i = 0; i < N; ++i) {
        factors.f[0][i] = tables_.flow(0, k)[i];
        factors.d[0][i] = tables_.distance(0, p[k])[p[i]];
        factors.f[1][i] = last == 1 || next > k ? tables_.flow(last, next)[i] : 0;
        factors.d[1][i] = tables_.distance(last, p[next])[p[i]];
      }
      sweep<2, false>(factors);
    }
  }

  template <class Team>
  QAPX_INLINE void toggle(Team&, Pair pair) {
    cell(pair == 0 ? kCells : index(first_of(pair), second_of(pair))) += Swap<Value>::kBarred;
  }

  template <class Team>
  QAPX_INLINE Swap<Value> best(Team&) {
    return sweep<0, true>(Factors<1>{});
  }

  template <class Team>
  QAPX_INLINE Swap<Value> apply(Team& team, Gene* p, Pair move, Pair freed) {
    toggle(team, move);
    toggle(team, freed);
    return tables_.terms == 1 ? swap<1>(p, first_of(move), second_of(move))
                              : swap<2>(p, first_of(move), second_of(move));
  }

 private:
  template <int Count>
  struct Factors {
    Word f[Count][N];
    Word d[Count][N];
  };

  QAPX_INLINE static constexpr int index(int i, int j) { return i * (2 * N - i - 3) / 2 + j - 1; }

  [[nodiscard]] QAPX_INLINE Word& cell(int index) const { return words_[index * Stride]; }

  /// Entry k of a row of the flows, read from the transpose, whose row k all lanes share.
  template <int Terms>
  [[nodiscard]] QAPX_INLINE Word flow(int term, int row, int k) const {
    return tables_.flows[((Terms - 1 - term) * N + k) * N + row];
  }

  template <int Terms>
  QAPX_INLINE Swap<Value> swap(Gene* p, int r, int s) {
    const int at_r = p[r];
    const int at_s = p[s];
    Factors<Terms> factors;
    Word x[N];
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) {
      x[k] =
          tables_.linears == nullptr ? 0 : Word(tables_.linear(at_s)[k]) - tables_.linear(at_r)[k];
    }
    QAPX_UNROLL
    for (int term = 0; term < Terms; ++term) {
      const Value* const from_r = tables_.distance(term, at_r);
      const Value* const from_s = tables_.distance(term, at_s);
      const Word d_r = from_s[at_r];
      const Word d_s = -Word(from_r[at_s]);
      Word z[N];
      QAPX_UNROLL
      for (int k = 0; k < N; ++k) {
        factors.d[term][k] = Word(from_s[p[k]]) - from_r[p[k]];
        z[k] = k == r ? d_s : k == s ? d_r : factors.d[term][k];
      }
      multiply(term, z, x);
    }
    p[r] = at_s;
    p[s] = at_r;

    Word x_r = 0;
    Word x_s = 0;
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) {
      x_r = k == r ? x[k] : x_r;
      x_s = k == s ? x[k] : x_s;
    }
    Word line_r[N];
    Word line_s[N];
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) {
      Word flow_r = 0;
      Word flow_s = 0;
      QAPX_UNROLL
      for (int term = 0; term < Terms; ++term) {
        factors.f[term][k] = flow<Terms>(term, r, k) - flow<Terms>(term, s, k);
        flow_r += flow<Terms>(term, r, k);
        flow_s += flow<Terms>(term, s, k);
      }
      // With one term, adding it twice gives the factor 2.
      const Word d = k == r || k == s ? 0 : factors.d[0][k] + factors.d[Terms - 1][k];
      line_r[k] = x[k] - x_r + flow_r * d;
      line_s[k] = x_s - x[k] - flow_s * d;
    }
    add_line(r, line_r);
    add_line(s, line_s);
    return sweep<Terms, true>(factors);
  }

  /// Adds A z to x.
  QAPX_INLINE void multiply(int term, const Word (&z)[N], Word (&x)[N]) const {
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) {
      QAPX_UNROLL
      for (int j = 0; j < N; j += 4) {
        const Pack<Value, 4> flows = *packs<4>(tables_.flows + (term * N + k) * N + j);
        QAPX_UNROLL
        for (int c = 0; c < 4; ++c) x[k] += flows.at[c] * z[j + c];
      }
    }
  }

  /// Adds line[k] to the swap of `facility` with each k. All loads come first, or each would wait
  /// for the store before it.
  QAPX_INLINE void add_line(int facility, Word (&line)[N]) const {
    const auto place = [facility](int k) {
      return k < facility ? index(k, facility) : k > facility ? index(facility, k) : kCells;
    };
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) line[k] += cell(place(k));
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) cell(place(k)) = line[k];
  }

  /// Adds `Products` products to all swaps. If `Find` is set, it returns the first least word in
  /// row order.
  template <int Products, bool Find, int Count>
  QAPX_INLINE Swap<Value> sweep(const Factors<Count>& factors) const {
    Word lowest = ~Word{0};
    int row = 0;
    QAPX_UNROLL
    for (int i = 0; i < N - 1; ++i) {
      Word row_lowest = ~Word{0};
      QAPX_UNROLL
      for (int j = i + 1; j < N; ++j) {
        Word word = cell(index(i, j));
        QAPX_UNROLL
        for (int t = 0; t < Products; ++t) {
          word += (factors.f[t][i] - factors.f[t][j]) * (factors.d[t][j] - factors.d[t][i]);
        }
        if constexpr (Products > 0) cell(index(i, j)) = word;
        row_lowest = least(row_lowest, word);
      }
      row = row_lowest < lowest ? i : row;
      lowest = least(lowest, row_lowest);
    }
    if constexpr (!Find) return {};
    int column = N - 1;
    const int before = index(row, 0);
    QAPX_UNROLL
    for (int j = N - 2; j > 0; --j) column = cell(before + j) == lowest && j > row ? j : column;
    return {lowest, make_pair(row, column)};
  }

  const Tables<Value>& tables_;
  Word* words_;
};

}  // namespace qapx::qap::detail
