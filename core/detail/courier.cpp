#include "qapx/core/detail/courier.hpp"

#include <algorithm>
#include <bit>

#include "qapx/core/portable/detail/peer_access.hpp"

namespace qapx::detail {
namespace {

/// A wave holds a piece for each part. Short pieces overlap well, and long ones copy fast.
std::size_t piece_for(int parts) {
  constexpr std::size_t kWaveBytes = std::size_t{64} << 20;
  return std::clamp<std::size_t>(kWaveBytes / parts, 64 << 10, 1 << 20);
}

/// The messages that stay within the process, or else those that leave it.
Shipment subset(const Peers& peers, Shipment shipment, bool within) {
  const auto other = [&](const auto& message) {
    return peers.shares_process(message.part) != within;
  };
  std::erase_if(shipment.out, other);
  std::erase_if(shipment.in, other);
  return shipment;
}

/// The `piece` bytes from `offset` on, of each message that reaches so far.
template <class Byte>
std::vector<Message<Byte>> pieces_at(const std::vector<Message<Byte>>& messages, std::size_t offset,
                                     std::size_t piece) {
  std::vector<Message<Byte>> pieces;
  for (const auto& [part, bytes] : messages) {
    if (offset >= bytes.size()) continue;
    pieces.push_back({part, bytes.subspan(offset, std::min(piece, bytes.size() - offset))});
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

void Courier::start(const Shipment& shipment) {
  const Talking timer(peers_.traffic_);
  if (piece_ == 0) post(subset(peers_, shipment, false));
}

void Courier::finish(const Shipment& shipment) {
  const Talking timer(peers_.traffic_);
  const Shipment within = subset(peers_, shipment, true);
  copy_within_process(within);  // Its wait also ends the direct messages.
  if (piece_ > 0) stage(subset(peers_, shipment, false));
  queue_.fence();
  release_senders(within);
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
/// device and the last one to it.
void Courier::stage(const Shipment& shipment) {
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
    queue_.fence();  // This wave has left the device, and the one before the last has reached it.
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
