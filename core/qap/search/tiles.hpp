// The deltas of all swaps of one permutation, kept up to date by a team.
//
// With H[i][j] = C[i][p(j)] + sum_k A[i][k] B[p(j)][p(k)], the swap of i and j changes the cost by
// H[i][j] + H[j][i] - H[i][i] - H[j][j] + 2 A[i][j] B[p(i)][p(j)]. Swapping r and s gives H a
// rank-1 update and swaps two of its columns. Only the deltas are stored, and they follow H:
//
//   every delta      += (f_i - f_j) (d_j - d_i)      f_k = A[k][r] - A[k][s]
//   delta(r, k)      += x_k - x_r + 2 A[r][k] d_k    d_k = B[p(k)][p(s)] - B[p(k)][p(r)]
//   delta(s, k)      -= x_k - x_s + 2 A[s][k] d_k    x_k = H[k][s] - H[k][r], after the update
//
// x is one product of the constant matrix A, which all searches share in cache, with a vector. So
// a search's whole state is n^2 / 2 words that no other thread reads: it fits in registers.
// The first line is Taillard's (1991). With f_i = A[i][k] and d_i = B[p(i)][p(k)] for each k in
// turn, it also builds the deltas of a new permutation.
//
// simd/lanes_body.hpp is the same computation for one CPU core.
#pragma once

#include <cstddef>
#include <vector>

#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/search/detail/cluster.hpp"
#include "qapx/core/qap/search/tile.hpp"

namespace qapx::qap {

/// The block row and block column of each tile on or above the diagonal.
inline std::vector<Pair> list_tiles(int n, int side) {
  std::vector<Pair> tiles;
  for (int row = 0; row * side < n; ++row) {
    for (int column = row; column * side < n; ++column) tiles.push_back(make_pair(row, column));
  }
  return tiles;
}

template <class Value>
struct TileSetup {
  Tables<Value> tables;
  PackedFlows packed;  ///< In groups of 16 bytes; if small, of one byte each.
  const Pair* tiles;
  int tile_count;
};

/// If `Resident`, the team has a thread for each tile, which stays in registers from `open` to
/// `close`. Otherwise tiles stream through memory, and any team size will do. The teams of a
/// detail::Cluster each have a share of the tiles.
///
/// All threads call all members. A permutation has `pitch` entries, the identity beyond n.
template <class ValueType, int Side, bool Resident>
class Tiles {
 public:
  using Value = ValueType;
  using Word = typename Swap<Value>::Word;
  using Setup = TileSetup<Value>;

  static std::size_t word_count(const Setup& setup) {
    return static_cast<std::size_t>(setup.tile_count) * Side * Side;
  }

  QAPX_INLINE Tiles(const Setup& setup, Word* words, Arena& workspace)
      : setup_(setup),
        tables_(setup.tables),
        quads_(packs<4>(words)),
        padded_(round_up(tables_.n, Side)),
        factor_count_(padded_ / Side * Block::kFactorStride),
        factors_(workspace.take<Word>(2 * factor_count_)),
        vector_(workspace.take<Word>(tables_.terms * tables_.pitch)),
        line_r_(workspace.take<Word>(padded_)),
        line_s_(workspace.take<Word>(padded_)),
        offsets_(workspace.take<Word>(2)) {}

  /// Starts the deltas of a new permutation. `add_facilities` must follow for all of 0 .. n - 1.
  template <class Team>
  QAPX_INLINE void reset(Team& team, const Gene* p) {
    each_own_tile(team, [&](int t) {
      const int top = first_of(setup_.tiles[t]) * Side;
      const int left = second_of(setup_.tiles[t]) * Side;
      QAPX_ROLLED
      for (int q = 0; q < Block::kQuads; ++q) {
        Pack<Word, 4> quad;
        QAPX_UNROLL
        for (int c = 0; c < 4; ++c) {
          quad.at[c] = tables_.initial_word(p, top + (4 * q + c) / Side, left + (4 * q + c) % Side);
        }
        quads_[q * setup_.tile_count + t] = quad;
      }
    });
  }

  template <class Team>
  QAPX_INLINE void open(Team& team) {
    team.barrier();
    team.each(tables_.terms * tables_.pitch, [&](int k) { vector_[k] = 0; });  // For its padding.
    // Spare threads duplicate the last tile: that is cheaper than a test in every step.
    if constexpr (Resident) load(least(first_tile(team) + team.rank(), first_tile(team, 1) - 1));
    team.barrier();
  }

  template <class Team>
  QAPX_INLINE void close(Team& team) {
    if constexpr (Resident) {
      const int t = first_tile(team) + team.rank();
      if (t < first_tile(team, 1)) tile_.store(quads_ + t, setup_.tile_count);
    }
  }

  template <class Team>
  QAPX_INLINE void add_facilities(Team& team, const Gene* p, int begin, int end) {
    // Two products a pass halve the barriers: both terms of a facility, or two facilities.
    const bool two_terms = tables_.terms == 2;
    for (int k = begin; k < end; k += two_terms ? 1 : 2) {
      const int next = two_terms ? k : k + 1;
      team.each(padded_, [&](int i) {
        const auto stage_product = [&](int set, int term, int facility, bool wanted) {
          set_factors(set, i, wanted ? tables_.flows[tables_.index(term, facility, i)] : 0,
                      tables_.distances[tables_.index(term, p[facility], p[i])]);
        };
        stage_product(0, 0, k, true);
        stage_product(1, tables_.terms - 1, next, next < end);
      });
      team.barrier();
      each_tile(team, [&] {
        tile_.add_products(factors_);
        tile_.add_products(factors_ + factor_count_);
      });
      team.barrier();
    }
  }

  /// Bars an allowed swap, or allows a barred one.
  template <class Team>
  QAPX_INLINE void toggle(Team& team, Pair pair) {
    each_tile(team, [&] { tile_.flip(pair); });
  }

  /// The best allowed swap; among equals, the first in row order.
  template <class Team>
  QAPX_INLINE Swap<Value> best(Team& team) {
    return sweep(team, [] {});
  }

  /// Makes the swap `move` and bars it, allows `freed` again, and returns the new `best`.
  template <class Team>
  QAPX_INLINE Swap<Value> apply(Team& team, Gene* p, Pair move, Pair freed) {
    const int r = first_of(move);
    const int s = second_of(move);
    const int at_r = p[r];
    const int at_s = p[s];
    stage(team, p, r, s, at_r, at_s);
    team.barrier();
    multiply(team, r, s, at_r, at_s);
    if (team.leads()) {
      p[r] = at_s;
      p[s] = at_r;
    }
    team.barrier();
    return sweep(team, [&] {
      tile_.add_products(factors_);
      if (tables_.terms == 2) tile_.add_products(factors_ + factor_count_);
      tile_.add_to_line(r, line_r_, offsets_[0]);
      tile_.add_to_line(s, line_s_, offsets_[1]);
      // If `freed` is no pair, this flips cell (0, 0) twice, so that it stays barred.
      tile_.flip(freed);
    });
  }

 private:
  using Block = Tile<Word, Side>;

  /// The first tile of this team's share or, with `later` = 1, the end of that share.
  template <class Team>
  [[nodiscard]] QAPX_INLINE int first_tile(const Team& team, int later = 0) const {
    if constexpr (detail::kIsCluster<Team>) {
      return team.share_start(setup_.tile_count, team.part() + later);
    } else {
      return later * setup_.tile_count;
    }
  }

  template <class Team, class Body>
  QAPX_INLINE void each_own_tile(Team& team, Body&& body) const {
    team.each(first_tile(team, 1) - first_tile(team), [&](int k) { body(first_tile(team) + k); });
  }

  QAPX_INLINE void load(int t) {
    tile_.block_row = first_of(setup_.tiles[t]);
    tile_.block_column = second_of(setup_.tiles[t]);
    tile_.load(quads_ + t, setup_.tile_count);
  }

  template <class Team, class Body>
  QAPX_INLINE void each_tile(Team& team, Body&& body) {
    if constexpr (Resident) {
      body();
    } else {
      each_own_tile(team, [&](int t) {
        load(t);
        body();
        tile_.store(quads_ + t, setup_.tile_count);
      });
    }
  }

  QAPX_INLINE void set_factors(int set, int k, Word f, Word d) {
    *packs<2>(factors_ + set * factor_count_ + Block::factor_offset(k)) = {{f, d}};
  }

  /// Writes f and d, the vector that A multiplies, and the lines' products.
  template <class Team>
  QAPX_INLINE void stage(Team& team, const Gene* p, int r, int s, int at_r, int at_s) {
    team.each(padded_, [&](int k) {
      const int at_k = p[k];
      const int place = k == r ? s : k == s ? r : k;
      Word flow_r = 0;
      Word flow_s = 0;
      Word d_sum = 0;
      const auto stage_term = [&](int term) {
        const Word a_r = tables_.flows[tables_.index(term, r, k)];
        const Word a_s = tables_.flows[tables_.index(term, s, k)];
        const Word d = Word(tables_.distances[tables_.index(term, at_s, at_k)]) -
                       tables_.distances[tables_.index(term, at_r, at_k)];
        set_factors(term, k, a_r - a_s, d);
        Word* const vector = vector_ + term * tables_.pitch;
        if (has_short_vector<Team>()) {
          reinterpret_cast<Half*>(vector)[place] = static_cast<Half>(d);
        } else {
          vector[place] = d;
        }
        flow_r += a_r;
        flow_s += a_s;
        d_sum += d;
      };
      stage_term(0);
      if (tables_.terms == 2) stage_term(1);
      const Word weighted = place == k ? tables_.pair_weight() * d_sum : 0;
      line_r_[k] = flow_r * weighted + (k == s ? Swap<Value>::kBarred : 0);
      line_s_[k] = -flow_s * weighted;
    });
  }

  /// Computes x and adds it to the lines.
  template <class Team>
  QAPX_INLINE void multiply(Team& team, int r, int s, int at_r, int at_s) {
    const auto piece = [&](int k, int p, int pieces) {
      Word x = 0;
      if (tables_.linears != nullptr && p == 0)
        x = Word(tables_.linear(at_s)[k]) - tables_.linear(at_r)[k];
      x += row_product<Team>(0, k, p, pieces);
      if (tables_.terms == 2) x += row_product<Team>(1, k, p, pieces);
      return x;
    };
    const auto take = [&](int k, Word x) {
      line_r_[k] += x;
      line_s_[k] -= x;
      if (k == r) offsets_[0] = -x;
      if (k == s) offsets_[1] = x;
    };
    if constexpr (detail::kIsCluster<Team>) {
      team.gather(padded_, piece, take);
    } else {
      team.each(padded_, [&](int k) { take(k, piece(k, 0, 1)); });
    }
  }

  template <class Team>
  [[nodiscard]] QAPX_INLINE bool has_short_vector() const {
    return setup_.packed.small && !(detail::kIsCluster<Team> && setup_.packed.wide_vector);
  }

  /// The product of a row of A with the vector, over every `stride`-th group of columns from
  /// `first`.
  template <class Team>
  [[nodiscard]] QAPX_INLINE Word row_product(int term, int row, unsigned first,
                                             unsigned stride) const {
    constexpr int kGroup = 16 / sizeof(Word);
    const unsigned n = tables_.n;
    const unsigned pitch = tables_.pitch;
    const auto* const flows = packs<kGroup>(reinterpret_cast<const Word*>(setup_.packed.bytes));
    const auto* const vector = packs<kGroup>(vector_ + term * pitch);
    Word sum = 0;
    if constexpr (sizeof(Word) == 4) {
      if (setup_.packed.small && !has_short_vector<Team>()) {
        unsigned index = (term * (pitch / 16) + first) * pitch + row;
        QAPX_UNROLL_BY(2)
        for (unsigned g = first; g < divide_up(n, 16U); g += stride, index += stride * pitch) {
          const auto a = flows[index];
          QAPX_UNROLL
          for (int word = 0; word < 4; ++word) {
            const auto z = vector[4 * g + word];
            QAPX_UNROLL
            for (int c = 0; c < 4; ++c) sum += (a.at[word] >> 8 * c & 0xff) * z.at[c];
          }
        }
        return sum;
      }
      if (setup_.packed.small) {
        unsigned index = (term * (pitch / 16) + first) * pitch + row;
        QAPX_UNROLL_BY(4)
        for (unsigned g = first; g < divide_up(n, 16U); g += stride, index += stride * pitch) {
          const auto a = flows[index];
          const auto low = vector[2 * g];
          const auto high = vector[2 * g + 1];
          sum = dot_bytes(a.at[0], low.at[0], low.at[1], sum);
          sum = dot_bytes(a.at[1], low.at[2], low.at[3], sum);
          sum = dot_bytes(a.at[2], high.at[0], high.at[1], sum);
          sum = dot_bytes(a.at[3], high.at[2], high.at[3], sum);
        }
        return sum;
      }
    }
    unsigned index = (term * (pitch / kGroup) + first) * pitch + row;
    QAPX_UNROLL_BY(4)
    for (unsigned g = first; g < divide_up<unsigned>(n, kGroup);
         g += stride, index += stride * pitch) {
      const auto a = flows[index];
      const auto z = vector[g];
      QAPX_UNROLL
      for (int c = 0; c < kGroup; ++c) sum += a.at[c] * z.at[c];
    }
    return sum;
  }

  /// Runs `update` on every tile, and finds the least word.
  template <class Team, class Update>
  QAPX_INLINE Swap<Value> sweep(Team& team, Update&& update) {
    Swap<Value> best{~Word{0}, ~Pair{0}};
    each_tile(team, [&] {
      update();
      const auto minima = tile_.row_minima();
      Word word = minima.at[0];
      QAPX_UNROLL
      for (int a = 1; a < Side; ++a) word = least(word, minima.at[a]);
      // Finding the place costs more than finding the value, so only contenders do it.
      if (word > (Resident ? warp_min(word) : best.word)) return;
      const Pair pair = tile_.find(word, minima);
      if (Resident || word < best.word || pair < best.pair) best = {word, pair};
    });
    if constexpr (sizeof(Word) == 4) {
      std::uint64_t key = team.min(std::uint64_t{best.word} << 32 | best.pair);
      if constexpr (detail::kIsCluster<Team>) key = team.min_of_all(key);
      return {static_cast<Word>(key >> 32), static_cast<Pair>(key)};
    } else {
      const Word word = team.min(best.word);
      return {word,
              static_cast<Pair>(team.min(std::uint64_t{word == best.word ? best.pair : ~0U}))};
    }
  }

  using Half __attribute__((may_alias)) = std::uint16_t;

  const Setup& setup_;
  const Tables<Value>& tables_;
  Pack<Word, 4>* quads_;
  int padded_;
  int factor_count_;
  Word* factors_;
  Word* vector_;
  Word* line_r_;
  Word* line_s_;
  Word* offsets_;
  Block tile_;
};

}  // namespace qapx::qap
