#include "qapx/core/detail/courier.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "qapx/core/portable/detail/peer_access.hpp"

namespace qapx::detail {
namespace {

/// The size of a staged piece. Messages travel in waves, each with one piece for each part. Short
/// pieces overlap well, and long ones copy fast.
std::size_t piece_for(int parts) {
  constexpr std::size_t kWaveBytes = std::size_t{64} << 20;
  return std::clamp<std::size_t>(kWaveBytes / parts, 64 << 10, 1 << 20);
}

/// The `piece` bytes from `offset` on, or as many as there are.
template <class Byte>
std::span<Byte> piece_at(std::span<Byte> bytes, std::size_t offset, std::size_t piece) {
  bytes = bytes.subspan(std::min(offset, bytes.size()));
  return bytes.first(std::min(piece, bytes.size()));
}

/// The piece at `offset` of each message that is longer than that.
template <class Byte>
std::vector<Message<Byte>> pieces_at(const std::vector<Message<Byte>>& messages, std::size_t offset,
                                     std::size_t piece) {
  std::vector<Message<Byte>> pieces;
  for (const auto& [part, bytes] : messages) {
    if (offset < bytes.size()) pieces.push_back({part, piece_at(bytes, offset, piece)});
  }
  return pieces;
}

}  // namespace

Courier& Courier::of(const Part& part) {
  Peers& peers = part.peers;
  if (!peers.courier_) {
    const bool stages = part.device.traits().is_gpu() && !peers.reaches_gpus();
    peers.courier_ = std::make_shared<Courier>(part, stages ? piece_for(peers.count()) : 0);
  }
  return *peers.courier_;
}

Courier::Courier(const Part& part, std::size_t piece)
    : peers_(part.peers), queue_(part.device.traits().index), piece_(piece) {}

void Courier::start(Shipment shipment) {
  const Talking timer(peers_.traffic_);
  post(going(Way::direct, shipment));
  started_.push_back(std::move(shipment));
}

void Courier::finish() {
  const Talking timer(peers_.traffic_);
  for (const Shipment& shipment : std::exchange(started_, {})) {
    const Shipment within = going(Way::within_process, shipment);
    copy_within_process(within);  // Its wait also ends the direct messages.
    pass_within_node(going(Way::within_node, shipment));
    stage(going(Way::staged, shipment));
    queue_.fence();
    release_senders(within);
  }
}

void Courier::exchange_on_host(const Shipment& shipment) {
  const Talking timer(peers_.traffic_);
  post(shipment);
  peers_.do_wait();
}

bool Courier::reaches(int gpu) {
  const auto known = std::ranges::find(reachable_, gpu, &std::pair<int, bool>::first);
  if (known != reachable_.end()) return known->second;
  return reachable_.emplace_back(gpu, open_peer(queue_, gpu)).second;
}

Courier::Way Courier::way_to(int part) const {
  if (peers_.shares_process(part)) return Way::within_process;
  if (piece_ == 0) return Way::direct;
  return peers_.shared_buffer(peers_.self(), part).empty() ? Way::staged : Way::within_node;
}

/// The messages that go this way.
Shipment Courier::going(Way way, Shipment shipment) const {
  const auto other = [&](const auto& message) { return way_to(message.part) != way; };
  std::erase_if(shipment.out, other);
  std::erase_if(shipment.in, other);
  return shipment;
}

void Courier::post(const Shipment& shipment) {
  for (const auto& [part, bytes] : shipment.in) peers_.do_receive(part, bytes);
  for (const auto& [part, bytes] : shipment.out) peers_.post_send(part, bytes);
}

/// Senders tell where their messages lie, and receivers queue the copies.
void Courier::copy_within_process(const Shipment& shipment) {
  struct Source {
    const std::byte* data;
    int gpu;
  };
  std::vector<Source> told(shipment.out.size());
  std::vector<Source> heard(shipment.in.size());
  for (std::size_t i = 0; i < heard.size(); ++i) {
    peers_.do_receive(shipment.in[i].part, std::as_writable_bytes(std::span(&heard[i], 1)));
  }
  for (std::size_t i = 0; i < told.size(); ++i) {
    const auto& [part, bytes] = shipment.out[i];
    told[i] = {bytes.data(), queue_.traits().index};
    peers_.do_send(part, std::as_bytes(std::span(&told[i], 1)));
    count_lent(part, bytes.size());
  }
  peers_.do_wait();
  for (std::size_t i = 0; i < heard.size(); ++i) {
    reaches(heard[i].gpu);  // Without peer access the driver copies through the host.
    const std::span bytes = shipment.in[i].bytes;
    copy_between(queue_, bytes.data(), heard[i].data, bytes.size());
  }
}

/// A sender may change or free its memory only when the receiver's copy has ended.
void Courier::release_senders(const Shipment& shipment) {
  const std::byte done{};
  std::vector<std::byte> answers(shipment.out.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    peers_.do_receive(shipment.out[i].part, {&answers[i], 1});
  }
  for (const auto& message : shipment.in) peers_.do_send(message.part, {&done, 1});
  peers_.do_wait();
}

/// Double buffering: the waves alternate between the halves of a pair's shared buffer. The two
/// parts synchronise between waves, when each has written this wave's half and read the previous
/// wave's.
void Courier::pass_within_node(const Shipment& shipment) {
  struct Pair {
    std::span<const std::byte> out;
    std::span<std::byte> in;
    std::byte signal{};
  };
  std::map<int, Pair> pairs;
  for (const auto& [part, bytes] : shipment.out) {
    pairs[part].out = bytes;
    count_lent(part, bytes.size());
  }
  for (const auto& [part, bytes] : shipment.in) pairs[part].in = bytes;
  const int self = peers_.self();
  const auto half = [&](int from, int to, std::size_t wave) {
    const std::span buffer = peers_.shared_buffer(from, to);
    return buffer.subspan(wave % 2 * buffer.size() / 2, buffer.size() / 2);
  };
  const std::byte signal{};
  for (std::size_t wave = 0; !pairs.empty(); ++wave) {
    for (const auto& [part, pair] : pairs) {
      const std::span box = half(self, part, wave);
      const std::span piece = piece_at(pair.out, wave * box.size(), box.size());
      if (!piece.empty()) queue_.copy_to_host(box.data(), piece.data(), piece.size());
    }
    queue_.fence();
    for (auto& [part, pair] : pairs) {
      peers_.do_receive(part, {&pair.signal, 1});
      peers_.do_send(part, {&signal, 1});
    }
    peers_.do_wait();
    for (auto entry = pairs.begin(); entry != pairs.end();) {
      const auto& [part, pair] = *entry;
      const std::span box = half(part, self, wave);
      const std::span piece = piece_at(pair.in, wave * box.size(), box.size());
      if (!piece.empty()) queue_.copy_to_device(piece.data(), box.data(), piece.size());
      const bool ended = wave * box.size() >= std::max(pair.out.size(), pair.in.size());
      entry = ended ? pairs.erase(entry) : std::next(entry);
    }
  }
}

/// Gives each piece a place of its size in `box`.
template <class Byte>
std::vector<Message<Byte>> Courier::lay_out(const std::vector<Message<Byte>>& pieces, Pinned& box) {
  std::size_t total = 0;
  for (const Message<Byte>& piece : pieces) total += piece.bytes.size();
  if (total > box.size) {
    const std::size_t size = std::bit_ceil(std::max(total, piece_));
    box = {queue_.allocate("qapx::staging", size, true), size};
  }
  std::vector<Message<Byte>> places;
  Byte* next = static_cast<Byte*>(box.memory.get());
  for (const auto& [part, bytes] : pieces) {
    places.push_back({part, {next, bytes.size()}});
    next += bytes.size();
  }
  return places;
}

/// Wave w holds the w-th piece of every message. While it travels, the next one is copied from the
/// device and the previous one to the device.
void Courier::stage(const Shipment& shipment) {
  if (shipment.out.empty() && shipment.in.empty()) return;
  const auto download = [&](std::size_t wave) {
    const auto pieces = pieces_at(shipment.out, wave * piece_, piece_);
    auto places = lay_out(pieces, outboxes_[wave % 2]);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      queue_.copy_to_host(const_cast<std::byte*>(places[i].bytes.data()), pieces[i].bytes.data(),
                          pieces[i].bytes.size());
    }
    return places;
  };
  std::vector<Message<std::byte>> arrived;
  std::vector<Message<std::byte>> destinations;
  Shipment on_host{download(0), {}};
  for (std::size_t wave = 0;; ++wave) {
    queue_.fence();  // Afterwards wave w has left the device, and wave w - 2 has reached it.
    for (std::size_t i = 0; i < arrived.size(); ++i) {
      queue_.copy_to_device(destinations[i].bytes.data(), arrived[i].bytes.data(),
                            arrived[i].bytes.size());
    }
    destinations = pieces_at(shipment.in, wave * piece_, piece_);
    if (destinations.empty() && on_host.out.empty()) return;
    on_host.in = arrived = lay_out(destinations, inboxes_[wave % 2]);
    auto next = download(wave + 1);
    exchange_on_host(on_host);
    on_host.out = std::move(next);
  }
}

}  // namespace qapx::detail
