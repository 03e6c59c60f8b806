// Sends ghosts their news, from device to device: the values that changed since the last exchange.
#pragma once

#include <algorithm>
#include <vector>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/plans/detail/ghost_update.hpp"
#include "qapx/core/graph/plans/detail/news_kernels.hpp"

namespace qapx::graph::detail {

/// Holds no value back.
struct AlwaysDue {
  template <class Value>
  QAPX_INLINE bool operator()(Value) const {
    return true;
  }
};

/// With one part, all its members do nothing.
template <class P>
class NewsExchange {
  using Value = ValueOf<P>;
  using Parcel = qapx::detail::Parcel;

 public:
  explicit NewsExchange(const Graph& graph)
      : graph_(graph),
        device_(graph.part.device),
        halo_(graph.forward.halo),
        parts_(graph.part.peers.count()),
        mailbox_(graph.part) {
    if (parts_ == 1) return;
    std::vector<std::size_t> first_chunks{0};
    std::size_t bytes = 0;
    for (std::size_t q = 0; q < parts_; ++q) {
      const std::size_t ghosts = halo_.out[q + 1] - halo_.out[q];
      bytes += divide_up<std::size_t>(ghosts, kPacketGhosts) * sizeof(PacketHead);
      host_recipients_.push_back({halo_.out[q], halo_.out[q + 1], bytes});
      bytes += round_up(ghosts * sizeof(Value), sizeof(PacketHead));
      first_chunks.push_back(first_chunks.back() + divide_up<std::size_t>(ghosts, kChunkGhosts));
    }
    chunks_ = first_chunks.back();
    recipients_ = {device_, "qapx::graph::recipients", host_recipients_};
    first_chunks_ = {device_, "qapx::graph::recipients", first_chunks};
    places_ = {device_, "qapx::graph::places", halo_.places};
    told_ = {device_, "qapx::graph::told", halo_.sent.size()};
    outbox_ = {device_, "qapx::graph::news", bytes};
    counts_ = {device_, "qapx::graph::news_counts", parts_};
  }

  /// Assumes that no ghost has a value yet. Call this or `refresh` before the first exchange.
  void forget() const {
    if (parts_ > 1) fill(device_, told_, P::identity());
  }

  /// Brings all ghosts up to date. Collective.
  void refresh(Value* values) const {
    if (parts_ == 1) return;
    pack(device_, halo_, values, told_.data());
    update_ghosts(graph_, values);
  }

  /// Sends the changed values that `due` accepts, and queues UnpackNews with `listener` on those
  /// that arrive. Collective. Other parts may read this part's outbox until they have fenced their
  /// devices and joined a later collective. That must happen before the next call, and before this
  /// object is destroyed.
  template <class Due, class Listener>
  void exchange(const Value* values, const Due& due, const Listener& listener) {
    if (parts_ == 1) return;
    unpack_changes(mailbox_.exchange(pack_changes(values, due)), listener);
  }

 private:
  static constexpr TeamShape kTeam{kWideTeams ? kTeamSize : 1, 0};
  static constexpr std::size_t kTeamWarps = kTeam.threads / kDeviceWarpSize;

  template <class Due>
  std::vector<Parcel> pack_changes(const Value* values, const Due& due) const {
    counts_.zero();
    launch_teams<kTeamSize, 4>(
        device_, "qapx::graph::pack_news", static_cast<int>(divide_up(chunks_, kTeamWarps)), kTeam,
        PackNews<Value, Due>{due, values, halo_.sent.data(), told_.data(), recipients_.data(),
                             first_chunks_.data(), parts_, chunks_, outbox_.data(),
                             counts_.data()});
    std::vector<Parcel> parcels;
    for (const std::uint64_t count : counts_.read()) {
      const std::size_t heads = NewsCount::packets(count) * sizeof(PacketHead);
      parcels.push_back({outbox_.data() + host_recipients_[parcels.size()].middle - heads,
                         heads + NewsCount::values(count) * sizeof(Value),
                         NewsCount::packets(count)});
    }
    return parcels;
  }

  template <class Listener>
  void unpack_changes(const std::vector<Parcel>& parcels, const Listener& listener) const {
    using Kernel = UnpackNews<Value, Listener>;
    const std::size_t most_teams = device_.traits().units * (kOnGpu ? 32 : 1);
    for (std::size_t q = 0; q < parts_;) {
      Kernel kernel{listener, graph_.vertices.room, places_.data(), 0, {}};
      int arrivals = 0;
      std::size_t longest = 0;
      for (; q < parts_ && arrivals < Kernel::kMostArrivals; ++q) {
        if (parcels[q].items == 0) continue;
        longest = std::max(longest, parcels[q].items);
        kernel.arrivals[arrivals++] = {reinterpret_cast<const PacketHead*>(parcels[q].data),
                                       static_cast<Index>(parcels[q].items),
                                       static_cast<Index>(halo_.in[q])};
      }
      if (arrivals == 0) return;
      kernel.teams_each = static_cast<int>(
          std::min(divide_up(longest, kTeamWarps), divide_up<std::size_t>(most_teams, arrivals)));
      launch_teams<kTeamSize, 8>(device_, "qapx::graph::unpack_news", arrivals * kernel.teams_each,
                                 kTeam, kernel);
    }
  }

  const Graph& graph_;
  Device device_;
  const Halo& halo_;
  std::size_t parts_;
  qapx::detail::Mailbox mailbox_;
  std::size_t chunks_ = 0;
  std::vector<Recipient> host_recipients_;
  Buffer<Recipient> recipients_{device_};
  Buffer<std::size_t> first_chunks_{device_};
  Buffer<Index> places_{device_};
  Buffer<Value> told_{device_};  ///< The value that each ghost elsewhere has.
  Buffer<std::byte> outbox_{device_};
  Buffer<std::uint64_t> counts_{device_};
};

}  // namespace qapx::graph::detail
