// The kernels that pack and unpack the changed values of a halo.
//
// A part's ghosts from one owner are cut into packets of 64. A packet with news travels as a bitmap
// and the values of its set bits, or as one value if they are all equal, as in a level of a
// breadth-first search. A message holds the packets' heads, and then their values. The heads are
// written downwards and the values upwards from one point, so that it needs no compaction.
#pragma once

#include <cstdint>

#include "qapx/core/detail/mailbox.hpp"
#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph::detail {

inline constexpr int kPacketGhosts = 64;
/// The packets that a warp packs with one atomic addition.
inline constexpr int kChunkPackets = 4;
inline constexpr int kChunkGhosts = kChunkPackets * kPacketGhosts;

struct alignas(16) PacketHead {
  std::uint64_t changed;  ///< A bit for each ghost.
  Index first_value;
  Index number : 31;  ///< The packet's position among those from one owner.
  Index uniform : 1;  ///< Whether one value stands for all.
};

/// A number of packets and the number of their values, in one word.
struct NewsCount {
  QAPX_INLINE static std::uint64_t of_one(Index values) { return std::uint64_t{1} << 32 | values; }
  QAPX_INLINE static Index packets(std::uint64_t count) { return count >> 32; }
  QAPX_INLINE static Index values(std::uint64_t count) { return static_cast<Index>(count); }
};

/// What goes to one part.
struct Recipient {
  std::size_t first;   ///< The start of its range of Halo::sent.
  std::size_t end;     ///< The end of that range.
  std::size_t middle;  ///< The byte of the outbox at which its heads end and its values begin.
};

/// Packs the values that differ from those last told, and that `due` accepts.
template <class Value, class Due>
struct PackNews {
  Due due;
  const Value* values;
  const Index* sent;
  Value* told;
  const Recipient* recipients;
  const std::size_t* first_chunks;  ///< Each recipient's first chunk, followed by the total.
  std::size_t parts;
  std::size_t chunks;
  std::byte* outbox;
  std::uint64_t* counts;  ///< A NewsCount for each recipient.

  static constexpr int kEach = kPacketGhosts / kWarpSize;  ///< A lane's ghosts in a packet.

  /// A warp's view of one packet. The lane holds the ghosts lane, lane + kWarpSize, ...
  struct Packet {
    Value value[kEach];
    bool fresh[kEach];
    std::uint64_t changed;
    bool uniform;

    [[nodiscard]] QAPX_INLINE std::uint64_t count() const {
      return changed == 0 ? 0 : NewsCount::of_one(uniform ? 1 : popcount(changed));
    }
  };

  QAPX_INLINE void load(Packet& packet, std::size_t first, std::size_t end) const {
    QAPX_UNROLL
    for (int k = 0; k < kEach; ++k) {
      const std::size_t i = least(first + k * kWarpSize, end - 1);
      const Value value = packet.value[k] = values[load_once(sent + i)];
      const bool differs = value != load_once(told + i);
      packet.fresh[k] = differs && first + k * kWarpSize < end && due(value);
    }
  }

  QAPX_INLINE static void vote(Packet& packet) {
    packet.changed = 0;
    packet.uniform = true;
    Value model{};
    QAPX_UNROLL
    for (int k = 0; k < kEach; ++k) {
      const LaneMask lanes = warp_ballot(packet.fresh[k]);
      if (lanes == 0) continue;
      if (packet.changed == 0) model = warp_read(packet.value[k], lowest_bit(lanes));
      packet.changed |= std::uint64_t{lanes} << k * kWarpSize;
      packet.uniform &= warp_ballot(packet.fresh[k] && packet.value[k] != model) == 0;
    }
  }

  QAPX_INLINE void store(const Packet& packet, const Recipient& to, std::size_t first,
                         std::uint64_t before, int lane) const {
    if (lane == 0) {
      reinterpret_cast<PacketHead*>(outbox + to.middle)[-1L - NewsCount::packets(before)] = {
          packet.changed, NewsCount::values(before),
          static_cast<Index>((first - to.first) / kPacketGhosts), packet.uniform};
    }
    Value* const out = reinterpret_cast<Value*>(outbox + to.middle) + NewsCount::values(before);
    QAPX_UNROLL
    for (int k = 0; k < kEach; ++k) {
      if (!packet.fresh[k]) continue;
      const int ghost = k * kWarpSize + lane;
      told[first + ghost] = packet.value[k];
      const int place = popcount(packet.changed & ((std::uint64_t{1} << ghost) - 1));
      if (place == 0 || !packet.uniform) out[place] = packet.value[k];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void pack(std::size_t chunk, int lane) const {
    const std::size_t part = lower_bound(first_chunks, parts, chunk + 1) - 1;
    const Recipient to = recipients[part];
    const std::size_t first = to.first + (chunk - first_chunks[part]) * kChunkGhosts;
    Packet packets[kChunkPackets];
    QAPX_UNROLL
    for (int p = 0; p < kChunkPackets; ++p) {
      load(packets[p], first + p * kPacketGhosts + lane, to.end);
    }
    std::uint64_t count = 0;
    QAPX_UNROLL
    for (int p = 0; p < kChunkPackets; ++p) {
      vote(packets[p]);
      count += packets[p].count();
    }
    if (count == 0) return;
    std::uint64_t before = warp_read(lane == 0 ? atomic::add(counts + part, count) : 0, 0);
    QAPX_UNROLL
    for (int p = 0; p < kChunkPackets; ++p) {
      if (packets[p].changed != 0) store(packets[p], to, first + p * kPacketGhosts, before, lane);
      before += packets[p].count();
    }
  }

  /// A warp for each chunk.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const std::size_t chunk = (std::size_t{1} * index * team.size() + team.rank()) / kWarpSize;
    if (chunk < chunks) pack(chunk, team.rank() % kWarpSize);
  }
};

/// What came from one part.
struct Arrival {
  const PacketHead* heads;
  Index packets;
  Index first;  ///< The position of that part's first ghost among all, as they arrive.
};

/// Calls listener.set(slot, value) for each ghost with news. It also names those ghosts in
/// listener.mark(slot, bits), where bit i stands for slot + i.
template <class Value, class Listener>
struct UnpackNews {
  static constexpr int kMostArrivals = 16;  ///< The most that one launch handles.

  Listener listener;
  Index first_ghost;
  const Index* places;  ///< Null unless edits have moved the ghosts.
  int teams_each;
  Arrival arrivals[kMostArrivals];

  KOKKOS_FORCEINLINE_FUNCTION void unpack(const Arrival& arrival, Index number, int lane) const {
    const PacketHead head = arrival.heads[number];
    const Value* const value =
        reinterpret_cast<const Value*>(arrival.heads + arrival.packets) + head.first_value;
    const Index first = arrival.first + head.number * kPacketGhosts;
    for (int ghost = lane; ghost < kPacketGhosts && head.changed >> ghost != 0;
         ghost += kWarpSize) {
      if ((head.changed >> ghost & 1) == 0) continue;
      const Index slot = first_ghost + (places != nullptr ? places[first + ghost] : first + ghost);
      const std::uint64_t earlier = head.changed & ((std::uint64_t{1} << ghost) - 1);
      listener.set(slot, value[head.uniform ? 0 : popcount(earlier)]);
      if (places != nullptr) listener.mark(slot, 1);
    }
    if (places == nullptr && lane == 0) listener.mark(first_ghost + first, head.changed);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    Arrival arrival = arrivals[0];
    QAPX_UNROLL  // Indexing by a variable would copy the array to local memory.
        for (int k = 1; k < kMostArrivals; ++k) {
      if (k == index / teams_each) arrival = arrivals[k];
    }
    const Index warps = teams_each * team.size() / kWarpSize;
    for (Index number = (index % teams_each * team.size() + team.rank()) / kWarpSize;
         number < arrival.packets; number += warps) {
      unpack(arrival, number, team.rank() % kWarpSize);
    }
  }
};

}  // namespace qapx::graph::detail
