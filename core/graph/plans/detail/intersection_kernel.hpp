// Finds the triangles u < v < w, in some order of the vertices, from each vertex's row of higher
// neighbours. A team puts u's row into a hash set, and each warp looks up the row of one v in it.
#pragma once

#include <cstdint>

#include "qapx/core/graph/detail/frequencies.hpp"
#include "qapx/core/graph/program.hpp"

namespace qapx::graph::detail {

template <class P>
using CreditOf = decltype(std::declval<P>().corner(0, 0, 0));

inline constexpr int kIntersectingThreads = 128;

/// A hash set of a piece of a row. Most lookups miss, and a bitmap of the columns' low bits rejects
/// those without probing.
template <class Credit>
struct RowSet {
  static constexpr Index kMostMembers = 1024;
  static constexpr Index kSlots = 2 * kMostMembers;
  static constexpr Index kWords = kWideTeams ? 1024 : 8192;

  Credit credits[kMostMembers];  ///< The credit that each member has collected as the corner w.
  Index columns[kSlots];
  std::uint32_t filter[kWords];
  std::uint16_t positions[kSlots];

  [[nodiscard]] QAPX_INLINE bool may_hold(Index column) const {
    return (filter[column / 32 % kWords] >> column % 32 & 1) != 0;
  }

  /// The slot of `column`, or else an empty one.
  [[nodiscard]] QAPX_INLINE Index find(Index column) const {
    Index slot = first_slot(column, kSlots);
    while (columns[slot] != column && columns[slot] != kNoIndex) slot = (slot + 1) % kSlots;
    return slot;
  }

  KOKKOS_FORCEINLINE_FUNCTION void insert(Index column, Index position) {
    Index slot = first_slot(column, kSlots);
    while (team_atomic::compare_exchange(columns + slot, kNoIndex, column) != kNoIndex) {
      slot = (slot + 1) % kSlots;
    }
    positions[slot] = position;
    credits[position] = 0;
    team_atomic::set_bits(filter + column / 32 % kWords, 1U << column % 32);
  }

  /// Only valid if all members are erased together. Probing skips the slots that are already empty.
  QAPX_INLINE void erase(Index column) {
    Index slot = first_slot(column, kSlots);
    while (columns[slot] != column) slot = (slot + 1) % kSlots;
    columns[slot] = kNoIndex;
    filter[column / 32 % kWords] = 0;
  }
};

template <class P>
struct Intersect {
  using Credit = CreditOf<P>;
  using Set = RowSet<Credit>;

  P program;
  Rows own;     ///< The rows of each u.
  Rows middle;  ///< The rows of each v in [first_middle, end_middle).
  Index first_middle;
  Index end_middle;
  Index first_row;  ///< This launch takes every `stride`-th u from here on.
  Index stride;
  Index rows;
  double* sums;  ///< The credits of each local index.
  /// Two counters: the triangles found, and the rows that teams have taken.
  std::uint64_t* triangles;

  /// What one thread has found.
  struct Found {
    double u = 0;  ///< The credit for the corner u.
    std::uint64_t triangles = 0;
  };

  /// Looks up a row of `middle`, with a whole warp. The set's members start at the arc `piece`.
  KOKKOS_FORCEINLINE_FUNCTION Credit look_up(Set& set, Offset piece, double uv, Offset first,
                                             Index length, int lane, Found& found) const {
    constexpr Index kAtOnce = kWarpSize > 1 ? 4 : 1;
    const Index* const columns = middle.columns + first;
    Credit of_u = 0;
    Credit of_v = 0;
    Index count = 0;
    for (Index k = lane; k < length; k += kAtOnce * kWarpSize) {
      Index ws[kAtOnce];
      QAPX_UNROLL
      for (Index i = 0; i < kAtOnce; ++i) ws[i] = columns[least(k + i * kWarpSize, length - 1)];
      QAPX_UNROLL
      for (Index i = 0; i < kAtOnce; ++i) {
        if (!set.may_hold(ws[i]) || k + i * kWarpSize >= length) continue;
        const Index slot = set.find(ws[i]);
        if (set.columns[slot] == kNoIndex) continue;
        const Index position = set.positions[slot];
        const double uw = own.weight(piece + position);
        const double vw = middle.weight(first + k + i * kWarpSize);
        of_u += program.corner(vw, uv, uw);
        of_v += program.corner(uw, uv, vw);
        team_atomic::add(set.credits + position, program.corner(uv, uw, vw));
        ++count;
      }
    }
    found.u += of_u;
    found.triangles += count;
    return of_v;
  }

  /// A warp's lanes first read where the rows of their v lie, so that those loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION void look_up_all(KernelTeam& team, Set& set, Index u, Offset piece,
                                               Found& found) const {
    const int lane = team.rank() % kWarpSize;
    const Index warps = team.size() / kWarpSize;
    const Offset end = own.ends[u];
    for (Offset arcs = own.offsets[u] + team.rank() / kWarpSize; arcs < end;
         arcs += warps * kWarpSize) {
      const Offset arc = arcs + lane * warps;
      const Index v = arc < end ? own.columns[arc] : kNoIndex;
      const bool here = v >= first_middle && v < end_middle;
      const Offset first = here ? middle.offsets[v] : 0;
      const Index length = here ? middle.ends[v] - first : 0;
      Credit own_credit = 0;
      for (LaneMask rest = warp_ballot(length > 0); rest != 0; rest &= rest - 1) {
        const int k = lowest_bit(rest);
        const Credit share = look_up(set, piece, own.weight(arcs + k * warps), warp_read(first, k),
                                     warp_read(length, k), lane, found);
        if (warp_ballot(share != 0) == 0) continue;
        const Credit credit = warp_fold<kWarpSize>(team, share, Plus());
        if (lane == k) own_credit = credit;
      }
      if (own_credit != 0) atomic::add<double>(sums + v, own_credit);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_row(KernelTeam& team, Set& set, Index u,
                                            Found& found) const {
    found.u = 0;
    for (Offset piece = own.offsets[u]; piece < own.ends[u]; piece += Set::kMostMembers) {
      const auto count = static_cast<int>(least<Offset>(own.ends[u] - piece, Set::kMostMembers));
      team.each(count, [&](int k) { set.insert(own.columns[piece + k], k); });
      team.barrier();
      look_up_all(team, set, u, piece, found);
      team.barrier();
      team.each(count, [&](int k) {
        const Index w = own.columns[piece + k];
        set.erase(w);
        if (set.credits[k] != 0) atomic::add<double>(sums + w, set.credits[k]);
      });
      team.barrier();
    }
    if (warp_ballot(found.u != 0) == 0) return;
    const double credit = warp_fold<kWarpSize>(team, found.u, Plus());
    if (team.rank() % kWarpSize == 0) atomic::add(sums + u, credit);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_rows(KernelTeam& team, Set& set) const {
    constexpr std::uint64_t kTicketRows = 8;
    team.each(Set::kSlots, [&](int slot) { set.columns[slot] = kNoIndex; });
    team.each(Set::kWords, [&](int word) { set.filter[word] = 0; });
    Found found;
    for (std::uint64_t u = 0; u < rows;) {
      const std::uint64_t ticket =
          team.sum(team.leads() ? atomic::add(triangles + 1, kTicketRows) : 0);
      u = first_row + ticket * stride;
      for (std::uint64_t k = 0; k < kTicketRows && u < rows; ++k, u += stride) {
        if (own.length(u) >= 2) take_row(team, set, u, found);
      }
    }
    const std::uint64_t count = team.sum(found.triangles);
    if (team.leads()) atomic::add(triangles, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(KernelTeam& team, int, std::byte* scratch) const {
    if constexpr (kWideTeams) {
      take_rows(team, *reinterpret_cast<Set*>(scratch));
    } else {
      Set set;
      take_rows(team, set);
    }
  }
};

}  // namespace qapx::graph::detail
