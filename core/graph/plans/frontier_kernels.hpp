// The kernels of the frontier plan. A vertex whose value has improved is either in the queue, if
// its priority is below the threshold, or else pending, in a bitmap.
#pragma once

#include <cmath>
#include <cstdint>

#include "qapx/core/graph/plans/detail/load.hpp"
#include "qapx/core/graph/plans/detail/seat.hpp"
#include "qapx/core/graph/plans/relax.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

using Word = std::uint32_t;
inline constexpr Index kWordBits = 32;

KOKKOS_FORCEINLINE_FUNCTION void make_pending(Word* pending, Index vertex) {
  atomic::set_bits(pending + vertex / kWordBits, Word{1} << vertex % kWordBits);
}

/// Makes the vertex first + i pending for each set bit i.
KOKKOS_FORCEINLINE_FUNCTION void make_pending(Word* pending, Index first, std::uint64_t bits) {
  Word* word = pending + first / kWordBits;
  for (Index shift = first % kWordBits; bits != 0; bits >>= kWordBits - shift, shift = 0, ++word) {
    if (const auto own = static_cast<Word>(bits << shift); own != 0) atomic::set_bits(word, own);
  }
}

/// What the kernels of one round tell the host. All are 0 at its start.
struct Ledger {
  std::uint64_t loads[3];  ///< The Load of the queues of three successive steps, used in rotation.
  std::uint64_t relaxed;   ///< The number of arcs relaxed.
  std::uint64_t waiting;   ///< Vertices that stayed pending when the queue was filled.
  std::int64_t lowest;     ///< The bits of the least pending priority, less those of infinity.
};

/// Vertices with the running sum of their arcs, so that threads can divide the arcs evenly. The
/// addition that reserves a place also yields that sum.
struct Queue {
  Index* vertices;
  Offset* starts;
  std::uint64_t* load;

  /// Atomically adds `amount` to the load, and returns its old value. The whole warp must call.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t reserve(std::uint64_t amount,
                                                                  int lane) const {
    if (warp_ballot(amount != 0) == 0) return 0;
    const std::uint64_t through = warp_prefix(amount, lane);
    const std::uint64_t before = lane == kWarpSize - 1 ? atomic::add(load, through) : 0;
    return warp_read(before, kWarpSize - 1) + through - amount;
  }

  QAPX_INLINE void put(std::uint64_t before, Index vertex) const {
    vertices[Load::vertices(before)] = vertex;
    starts[Load::vertices(before)] = Load::arcs(before);
  }
};

template <class P>
struct Frontier {
  P program;
  Rows out;
  ValueOf<P>* values;
  Word* pending;
  Ledger* ledger;
  double threshold;
  int teams;

  [[nodiscard]] QAPX_INLINE bool near(ValueOf<P> value) const {
    return priority(program, value) < threshold;
  }

  /// The whole warp must call.
  KOKKOS_FORCEINLINE_FUNCTION void report_lowest(double lowest, int lane) const {
    const std::uint64_t gap = warp_min(bits_of(lowest)) - bits_of(HUGE_VAL);
    if (lane == 0 && gap != 0) atomic::fetch_min(&ledger->lowest, static_cast<std::int64_t>(gap));
  }
};

/// Makes the vertices from `first` on pending, if they have a value.
template <class P>
struct Wake {
  const ValueOf<P>* values;
  Word* pending;
  Index first;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::size_t i) const {
    if (values[first + i] != P::identity()) make_pending(pending, first + i);
  }
};

/// Holds a value back from ghosts until the round that admits it, so that few are sent twice.
template <class P>
struct Below {
  P program;
  double threshold;

  QAPX_INLINE bool operator()(ValueOf<P> value) const {
    return priority(program, value) < threshold;
  }
};

/// Makes ghosts pending with their new values.
template <class P>
struct Hear {
  ValueOf<P>* values;
  Word* pending;

  QAPX_INLINE void set(Index slot, ValueOf<P> value) const { values[slot] = value; }

  KOKKOS_FORCEINLINE_FUNCTION void mark(Index first, std::uint64_t bits) const {
    make_pending(pending, first, bits);
  }
};

/// Moves the pending vertices below the threshold to the queue. Each lane has a word of the bitmap.
template <class P>
struct Admit : Frontier<P> {
  Queue queue;
  std::size_t words;
  /// A queue with more arcs will not be used, so beyond this only its load is counted.
  Offset most_arcs = ~Offset{0};

  /// The vertices that a thread has left pending.
  struct Waiting {
    double lowest = HUGE_VAL;
    std::uint32_t count = 0;
  };

  /// Whether `v` stays pending.
  QAPX_INLINE bool waits(Index v, Waiting& waiting) const {
    const ValueOf<P> value = this->values[v];
    if (this->near(value)) return false;
    waiting.lowest = least(waiting.lowest, priority(this->program, value));
    ++waiting.count;
    return true;
  }

  [[nodiscard]] QAPX_INLINE std::uint64_t load_of(Index v) const {
    const Offset arcs = this->out.length(v);
    return arcs > 0 ? Load::of_one(arcs) : 0;
  }

  /// Each lane handles the bits of its own word, and returns those that stay pending.
  KOKKOS_FORCEINLINE_FUNCTION Word by_lane(Index first, Word bits, int lane,
                                           Waiting& waiting) const {
    Word kept = 0;
    std::uint64_t amount = 0;
    for (Word rest = bits; rest != 0; rest &= rest - 1) {
      if (const Index v = first + lowest_bit(rest); waits(v, waiting)) {
        kept |= rest & -rest;
      } else {
        amount += load_of(v);
      }
    }
    std::uint64_t at = queue.reserve(amount, lane);
    if (amount == 0 || Load::arcs(at) > most_arcs) return kept;
    for (Word rest = bits & ~kept; rest != 0; rest &= rest - 1) {
      const Index v = first + lowest_bit(rest);
      if (const std::uint64_t load = load_of(v); load != 0) queue.put(at, v), at += load;
    }
    return kept;
  }

  /// For a level that fills the bitmap: the warp takes one word after another, so that its loads
  /// coalesce.
  KOKKOS_FORCEINLINE_FUNCTION Word by_warp(Index first, Word bits, int lane,
                                           Waiting& waiting) const {
    const Index own = first - lane * kWordBits + lane;  // This lane's vertex in the first word.
    const auto is_set = [&](Word word, int k) {
      return (std::uint64_t{warp_read(word, k)} >> lane & 1) != 0;
    };
    Word kept = 0;
    std::uint64_t amount = 0;
    QAPX_UNROLL_BY(4)
    for (int k = 0; k < kWarpSize; ++k) {
      const bool pending = is_set(bits, k);
      const std::uint64_t load = pending ? load_of(own + k * kWordBits) : 0;
      const bool stays = pending && waits(own + k * kWordBits, waiting);
      if (!stays) amount += load;
      if (const LaneMask staying = warp_ballot(stays); lane == k) kept = static_cast<Word>(staying);
    }
    std::uint64_t at = warp_read(queue.reserve(amount, lane), 0);
    if (Load::arcs(at) > most_arcs) return kept;
    for (LaneMask rest = warp_ballot(bits != kept); rest != 0; rest &= rest - 1) {
      const int k = lowest_bit(rest);
      const std::uint64_t load = is_set(bits & ~kept, k) ? load_of(own + k * kWordBits) : 0;
      const std::uint64_t through = warp_prefix(load, lane);
      if (load != 0) queue.put(at + through - load, own + k * kWordBits);
      at += warp_read(through, kWarpSize - 1);
    }
    return kept;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    constexpr std::uint32_t kManyBits = 12 * kWarpSize;
    const Seat seat(team, index, this->teams);
    Waiting waiting;
    seat.each(words, [&](std::size_t word) {
      const Word bits = word < words ? this->pending[word] : 0;
      const Index first = word * kWordBits;
      const bool dense =
          kWarpSize > 1 && P::kTraits.breadth_first && warp_sum(Word(popcount(bits))) > kManyBits;
      const Word kept = dense ? by_warp(first, bits, seat.lane, waiting)
                              : by_lane(first, bits, seat.lane, waiting);
      if (kept != bits) this->pending[word] = kept;
    });
    this->report_lowest(waiting.lowest, seat.lane);
    const std::uint32_t count = warp_sum(waiting.count);
    if (seat.lane == 0 && count > 0) atomic::add<std::uint64_t>(&this->ledger->waiting, count);
  }
};

/// Relaxes the arcs of one queue, and fills the next. It needs nothing from the host about the
/// queue, so several steps can be launched without waiting.
template <class P>
struct Push : Frontier<P> {
  Queue queue;
  Queue next;
  std::uint64_t* spare_load;
  std::uint32_t* stamps;  ///< The last step that put a vertex into a queue.
  std::uint32_t step;

  /// Returns the load that `target` adds to the next queue.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t wake(Index target, ValueOf<P> value,
                                                 double& lowest) const {
    Word* const word = this->pending + target / kWordBits;
    const Word bit = Word{1} << target % kWordBits;
    // A bit that a race leaves set only costs a needless visit.
    if (!this->near(value)) {
      atomic::set_bits(word, bit);
      lowest = least(lowest, priority(this->program, value));
      return 0;
    }
    if ((*word & bit) != 0) atomic::clear_bits(word, bit);
    const Offset arcs = this->out.length(target);
    return arcs > 0 && atomic::swap(stamps + target, step) != step ? Load::of_one(arcs) : 0;
  }

  /// Relaxes the queue's arcs from `first` to below `last`, with the whole warp.
  KOKKOS_FORCEINLINE_FUNCTION void relax(Offset first, Offset last, Index count, int lane,
                                         double& lowest) const {
    const Rows rows = this->out;
    Index entry = lower_bound(queue.starts, count, first + 1) - 1;
    Offset entry_end = 0;
    Offset to_arc = 0;
    ValueOf<P> from = P::identity();
    for (Offset at = first + lane; at - lane < last; at += kWarpSize) {
      Index target = 0;
      std::uint64_t amount = 0;
      if (at < last) {
        if (at >= entry_end) {
          while (entry + 1 < count && queue.starts[entry + 1] <= at) ++entry;
          const Index source = queue.vertices[entry];
          to_arc = rows.offsets[source] - queue.starts[entry];
          entry_end = rows.ends[source] - to_arc;
          from = this->values[source];  // If it improves again, it joins the next queue.
        }
        target = load_once(rows.columns + (at + to_arc));
        const double weight = P::kTraits.weighted ? rows.weight(at + to_arc) : 1;
        const ValueOf<P> offer = this->program.combine2(weight, from);
        if (improve(this->program, this->values + target, offer)) {
          amount = wake(target, offer, lowest);
        }
      }
      const std::uint64_t before = next.reserve(amount, lane);
      if (amount != 0) next.put(before, target);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    constexpr Offset kLongestRun = 2048;
    const Seat seat(team, index, this->teams);
    const std::uint64_t load = *queue.load;
    const Offset arcs = Load::arcs(load);
    if (index == 0 && team.leads()) {
      *spare_load = 0;
      this->ledger->relaxed += arcs;
    }
    const Offset run =
        least(round_up<Offset>(arcs / seat.warps + 1, kWarpSize), Offset{kLongestRun});
    double lowest = HUGE_VAL;
    for (Offset first = seat.warp * run; first < arcs; first += seat.warps * run) {
      relax(first, least(first + run, arcs), Load::vertices(load), seat.lane, lowest);
    }
    this->report_lowest(lowest, seat.lane);
  }
};

/// The other direction of a breadth-first step (Beamer, Asanovic and Patterson): each vertex
/// without a value looks for one neighbour in the frontier. Hubs come first in a row, so most find
/// one at once. Values written meanwhile are beyond the threshold, and so mislead no one.
template <class P>
struct Adopt : Frontier<P> {
  Rows in;  ///< The arcs from own vertices.
  Index rows;
  Rows outer{};  ///< Those from ghosts, if there are several parts.

  /// The value of a neighbour of `v` if it `seeks`, or else the identity. The whole warp must call.
  KOKKOS_FORCEINLINE_FUNCTION ValueOf<P> find(const Rows& arcs, std::size_t v, bool seeks,
                                              int lane) const {
    Offset arc = seeks ? arcs.offsets[v] : 0;
    const Offset end = seeks ? arcs.ends[v] : 0;
    const auto look = [&](Offset at) {
      const ValueOf<P> value = this->values[arcs.columns[at]];
      return this->near(value) ? value : P::identity();
    };
    ValueOf<P> found = P::identity();
    const Offset alone_until = kWarpSize > 1 ? least<Offset>(end, arc + 16) : end;
    while (arc < alone_until && found == P::identity()) found = look(arc++);
    // The warp takes on the rows that are too long for one lane.
    for (LaneMask open = warp_ballot(found == P::identity() && arc < end); open != 0;
         open &= open - 1) {
      const int asker = lowest_bit(open);
      const Offset last = warp_read(end, asker);
      for (Offset first = warp_read(arc, asker); first < last; first += kWarpSize) {
        const ValueOf<P> seen = first + lane < last ? look(first + lane) : P::identity();
        const LaneMask finders = warp_ballot(seen != P::identity());
        if (finders == 0) continue;
        const ValueOf<P> answer = warp_read(seen, lowest_bit(finders));
        if (lane == asker) found = answer;
        break;
      }
    }
    return found;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const Seat seat(team, index, this->teams);
    double lowest = HUGE_VAL;
    seat.each(rows, [&](std::size_t v) {
      const bool open = v < rows && this->values[v] == P::identity();
      ValueOf<P> found = P::identity();
      if (outer.offsets != nullptr) found = find(outer, v, open, seat.lane);
      const ValueOf<P> within = find(in, v, open && found == P::identity(), seat.lane);
      if (found == P::identity()) found = within;
      if (found != P::identity()) {
        const ValueOf<P> value = this->program.combine2(1, found);
        this->values[v] = value;
        lowest = least(lowest, priority(this->program, value));
      }
      const LaneMask woken = warp_ballot(found != P::identity());
      if (seat.lane == 0) make_pending(this->pending, v, woken);
    });
    this->report_lowest(lowest, seat.lane);
  }
};

}  // namespace qapx::graph::detail
