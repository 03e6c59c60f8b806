// The kernels of the frontier plan. A vertex whose value has improved is either in the queue, if
// its priority is below the threshold, or else pending, in a bitmap.
#pragma once

#include <cmath>
#include <cstdint>

#include "qapx/core/graph/plans/detail/seat.hpp"
#include "qapx/core/graph/plans/relax.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

using Word = std::uint32_t;
inline constexpr Index kWordBits = 32;

KOKKOS_FORCEINLINE_FUNCTION void make_pending(Word* pending, Index vertex) {
  atomic::set_bits(pending + vertex / kWordBits, Word{1} << vertex % kWordBits);
}

/// Bit i stands for the vertex first + i.
KOKKOS_FORCEINLINE_FUNCTION void make_pending(Word* pending, Index first, std::uint64_t bits) {
  Word* word = pending + first / kWordBits;
  for (Index shift = first % kWordBits; bits != 0; bits >>= kWordBits - shift, shift = 0, ++word) {
    if (const auto own = static_cast<Word>(bits << shift); own != 0) atomic::set_bits(word, own);
  }
}

/// A number of vertices and the number of their arcs, in one word.
struct Load {
  QAPX_INLINE static std::uint64_t of_one(Offset arcs) { return Offset{1} << kArcBits | arcs; }
  QAPX_INLINE static Index vertices(std::uint64_t load) { return load >> kArcBits; }
  QAPX_INLINE static Offset arcs(std::uint64_t load) { return load % (Offset{1} << kArcBits); }
};

/// What the kernels of one round tell the host. All are 0 at its start.
struct Ledger {
  std::uint64_t loads[3];  ///< Of the queues of three successive steps, in turn.
  std::uint64_t relaxed;   ///< Arcs.
  std::uint64_t waiting;   ///< Vertices that stayed pending when the queue was filled.
  std::int64_t lowest;     ///< The bits of the least pending priority, less those of infinity.
};

/// Vertices with the running sum of their arcs, so that threads can divide the arcs evenly. The
/// addition that reserves a place also yields that sum.
struct Queue {
  Index* vertices;
  Offset* starts;
  std::uint64_t* load;

  /// The load before this thread's `amount`. The whole warp must call.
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
    if (lane == 0 && gap != 0) atomic::lower(&ledger->lowest, static_cast<std::int64_t>(gap));
  }
};

/// Lets a value travel in the round that admits it, so that few travel more than once.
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

/// Moves the pending vertices below the threshold to the queue.
template <class P>
struct Admit : Frontier<P> {
  Queue queue;
  std::size_t words;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const Seat seat(team, index, this->teams);
    double lowest = HUGE_VAL;
    std::uint32_t waiting = 0;
    seat.each(words, [&](std::size_t word) {
      const Word bits = word < words ? this->pending[word] : 0;
      Word kept = 0;
      Word queued = 0;
      std::uint64_t amount = 0;
      for (Word rest = bits; rest != 0; rest &= rest - 1) {
        const Index v = word * kWordBits + lowest_bit(rest);
        if (const ValueOf<P> value = this->values[v]; !this->near(value)) {
          kept |= rest & -rest;
          lowest = least(lowest, priority(this->program, value));
          ++waiting;
        } else if (const Offset arcs = this->out.length(v); arcs > 0) {
          queued |= rest & -rest;
          amount += Load::of_one(arcs);
        }
      }
      if (kept != bits) this->pending[word] = kept;
      for (std::uint64_t at = queue.reserve(amount, seat.lane); queued != 0; queued &= queued - 1) {
        const Index v = word * kWordBits + lowest_bit(queued);
        queue.put(at, v);
        at += Load::of_one(this->out.length(v));
      }
    });
    this->report_lowest(lowest, seat.lane);
    waiting = warp_sum(waiting);
    if (seat.lane == 0 && waiting > 0) atomic::add<std::uint64_t>(&this->ledger->waiting, waiting);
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
    Index entry = first_not_below(queue.starts, count, first + 1) - 1;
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
  Rows inner;  ///< The arcs from own vertices,
  Rows outer;  ///< and those from ghosts, if there are several parts.
  Index rows;

  /// The value of a neighbour of `v` if it `seeks`, or else the identity. The whole warp must call.
  KOKKOS_FORCEINLINE_FUNCTION ValueOf<P> find(const Rows& in, std::size_t v, bool seeks,
                                              int lane) const {
    Offset arc = seeks ? in.offsets[v] : 0;
    const Offset end = seeks ? in.ends[v] : 0;
    const auto look = [&](Offset at) {
      const ValueOf<P> value = this->values[in.columns[at]];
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
      const ValueOf<P> within = find(inner, v, open && found == P::identity(), seat.lane);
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
