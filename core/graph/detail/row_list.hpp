// A list of rows that kernels add to. A GPU keeps it in bins by length, so that each row can get
// as many threads as it has work for.
#pragma once

#include <cstdint>

#include "qapx/core/graph/detail/adjacency.hpp"
#include "qapx/core/graph/plans/detail/load.hpp"
#include "qapx/core/graph/plans/detail/seat.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

/// The most arcs of a row that one thread handles, except in the first bin.
inline constexpr Index kLaneArcs = 6;
inline constexpr Index kLongRow = kLaneArcs * kTeamSize;

/// A team takes one row of the first two bins. In the others a row has 32, 16, ... 1 threads.
inline constexpr int kRowBins = kWideTeams ? 8 : 1;

QAPX_INLINE int bin_of(Index length) {
  if (!kWideTeams || length > kLongRow) return 0;
  if (length > kLaneArcs * least(32, int{kDeviceWarpSize})) return 1;
  int bin = kRowBins - 1;
  for (Index most = kLaneArcs; length > most; most *= 2) --bin;
  return bin;
}

QAPX_INLINE int lanes_of(int bin) {
  if (!kWideTeams) return 1;
  return bin < 2 ? kTeamSize : 1 << (kRowBins - 1 - bin);
}

/// How many teams to launch for a kernel whose teams loop until the work is done.
inline int resident_teams(const Device& device, int teams_a_unit) {
  return device.traits().units * (kOnGpu ? teams_a_unit : 1);
}

class RowList {
 public:
  struct Ledger {
    std::uint64_t loads[kRowBins];  ///< Each bin's rows and arcs, packed as a Load.
    // A kernel that goes through the list leaves these two at 0.
    std::uint64_t tickets;
    std::uint64_t spilled;
  };

  /// The list, as kernels see it.
  struct View {
    Index* rows;
    Ledger* ledger;
    std::size_t capacity;

    [[nodiscard]] QAPX_INLINE Index count(int bin) const {
      return Load::vertices(ledger->loads[bin]);
    }

    /// Two bins share an array, from its two ends.
    [[nodiscard]] QAPX_INLINE Index& at(int bin, Index i) const {
      return rows[bin / 2 * capacity + (bin % 2 == 0 ? i : capacity - 1 - i)];
    }

    /// The i-th row of the list, counting through all bins.
    QAPX_INLINE Index operator[](Index i) const {
      int bin = 0;
      for (; i >= count(bin); ++bin) i -= count(bin);
      return at(bin, i);
    }

    /// Adds `row`, which must be new to the list, if it is `wanted`. The whole warp must call.
    KOKKOS_FORCEINLINE_FUNCTION void add(bool wanted, Index row, const Adjacency& arcs,
                                         int lane) const {
      const Index length = wanted ? arcs.length(row) : 0;
      const int own_bin = bin_of(length);
      for (LaneMask rest = warp_ballot(wanted); rest != 0;) {
        const int leader = lowest_bit(rest);
        const int bin = warp_read(own_bin, leader);
        const bool joins = wanted && own_bin == bin;
        const LaneMask joiners = warp_ballot(joins);
        const std::uint64_t load = warp_sum(joins ? Load::of_one(length) : 0);
        const Index first =
            lane == leader ? Load::vertices(atomic::add(ledger->loads + bin, load)) : 0;
        const Index place =
            warp_read(first, leader) + popcount(joiners & ((LaneMask{1} << lane) - 1));
        if (joins) at(bin, place) = row;
        rest &= ~joiners;
      }
    }
  };

  struct Size {
    Index rows = 0;
    Offset arcs = 0;
  };

  static constexpr std::size_t kBytesEach = divide_up(kRowBins, 2) * sizeof(Index);

  /// An empty list for at most `capacity` rows.
  RowList(const Device& device, std::size_t capacity)
      : device_(device),
        capacity_(capacity),
        rows_(device, "qapx::graph::row_list", divide_up(kRowBins, 2) * capacity),
        ledger_(device, "qapx::graph::row_list", 1) {
    clear();
  }

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] View view() const { return {rows_.data(), ledger_.data(), capacity_}; }

  void clear() const { ledger_.zero(); }

  /// Waits for the device, and returns the numbers of listed rows and of their arcs.
  [[nodiscard]] Size size() const {
    const Ledger ledger = ledger_.read().front();
    Size size;
    for (const std::uint64_t load : ledger.loads) {
      size.rows += Load::vertices(load);
      size.arcs += Load::arcs(load);
    }
    return size;
  }

  /// Adds choose(i), for each i below `count`, unless that is kNoIndex.
  template <class Choose>
  void add(const Adjacency& arcs, std::size_t count, const Choose& choose) const {
    const int teams = resident_teams(device_, 8);
    launch_teams<kTeamSize, 8>(device_, "qapx::graph::list_rows", teams,
                               {kWideTeams ? kTeamSize : 1, 0},
                               Adder<Choose>{choose, view(), arcs, count, teams});
  }

  template <class Choose>
  struct Adder {
    Choose choose;
    View list;
    Adjacency arcs;
    std::size_t count;
    int teams;

    template <class Team>
    KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
      const Seat seat(team, index, teams);
      seat.each(count, [&](std::size_t i) {
        const Index row = i < count ? choose(static_cast<Index>(i)) : kNoIndex;
        list.add(row != kNoIndex, row, arcs, seat.lane);
      });
    }
  };

 private:
  Device device_;
  std::size_t capacity_;
  Buffer<Index> rows_;
  Buffer<Ledger> ledger_;
};

}  // namespace qapx::graph::detail
