#include "qapx/core/peers.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "qapx/core/detail/courier.hpp"
#include "qapx/core/error.hpp"

namespace qapx {
namespace {

template <class Byte>
std::span<Byte> run_of(Byte* items, const Runs& runs, int part, std::size_t size) {
  return {items + runs[part] * size, (runs[part + 1] - runs[part]) * size};
}

detail::Shipment shipment_of(const Peers& peers, const void* from, const Runs& out, void* to,
                             const Runs& in, std::size_t size) {
  detail::Shipment shipment;
  // Each part starts with a different neighbour, so that none is flooded.
  for (int step = 1; step <= peers.count(); ++step) {
    const int part = (peers.self() + step) % peers.count();
    const std::span sent = run_of(static_cast<const std::byte*>(from), out, part, size);
    const std::span received = run_of(static_cast<std::byte*>(to), in, part, size);
    if (!sent.empty()) shipment.out.push_back({part, sent});
    if (!received.empty()) shipment.in.push_back({part, received});
  }
  return shipment;
}

Runs one_each(int parts) {
  Runs runs(parts + 1);
  std::iota(runs.begin(), runs.end(), 0);
  return runs;
}

}  // namespace

void Peers::sum(std::span<double> values) {
  if (count_ == 1) return;
  const detail::Talking timer(traffic_);
  do_sum(values);
}

double Peers::sum(double value) {
  sum(std::span(&value, 1));
  return value;
}

std::uint64_t Peers::min_key(std::uint64_t key) {
  if (count_ == 1) return key;
  const detail::Talking timer(traffic_);
  return do_min(key);
}

void Peers::broadcast_bytes(std::span<std::byte> bytes, int root) {
  if (count_ == 1 || bytes.empty()) return;
  const detail::Talking timer(traffic_);
  do_broadcast(bytes, root);
}

void Peers::all_gather(const void* mine, void* all, std::size_t size) {
  if (count_ == 1) return do_all_gather(mine, all, size);
  const detail::Talking timer(traffic_);
  do_all_gather(mine, all, size);
}

void Peers::all_to_all(const void* from, void* to, std::size_t size) {
  if (count_ == 1) return do_all_to_all(from, to, size);
  const detail::Talking timer(traffic_);
  do_all_to_all(from, to, size);
}

std::uint64_t Peers::do_min(std::uint64_t key) { return std::ranges::min(all_gather(key)); }

void Peers::do_broadcast(std::span<std::byte> bytes, int root) {
  if (self_ != root) do_receive(root, bytes);
  for (int part = 0; self_ == root && part < count_; ++part) {
    if (part != root) do_send(part, bytes);
  }
  do_wait();
}

void Peers::do_all_to_all(const void* from, void* to, std::size_t size) {
  post(from, one_each(count_), to, one_each(count_), size);
  do_wait();
}

void Peers::count_sent(int to, std::size_t bytes) {
  sent_[to] += static_cast<std::int64_t>(bytes);
  if (to != self_) traffic_.bytes += static_cast<std::int64_t>(bytes);
}

void Peers::post_send(int to, std::span<const std::byte> bytes) {
  do_send(to, bytes);
  count_sent(to, bytes.size());
}

void Peers::post(const void* from, const Runs& out, void* to, const Runs& in, std::size_t size) {
  const detail::Talking timer(traffic_);
  const detail::Shipment shipment = shipment_of(*this, from, out, to, in, size);
  for (const auto& [part, bytes] : shipment.in) do_receive(part, bytes);
  for (const auto& [part, bytes] : shipment.out) post_send(part, bytes);
}

void Peers::wait() {
  const detail::Talking timer(traffic_);
  do_wait();
}

Runs Peers::incoming(const Runs& out) {
  std::vector<std::size_t> sizes(count_);
  for (int part = 0; part < count_; ++part) sizes[part] = out[part + 1] - out[part];
  sizes = all_to_all(sizes);
  Runs in(count_ + 1);
  std::partial_sum(sizes.begin(), sizes.end(), in.begin() + 1);
  return in;
}

void Peers::agree(const std::function<void()>& work) {
  std::string complaint;
  try {
    work();
  } catch (const InputError& error) {
    complaint = error.what();
  }
  refuse(complaint);
}

void Peers::refuse(const std::string& complaint) {
  const int first = min(complaint.empty() ? count_ : self_);
  if (first == count_) return;
  const std::vector text = broadcast(std::vector(complaint.begin(), complaint.end()), first);
  throw InputError("{}", std::string(text.begin(), text.end()));
}

void Part::require(double bytes, const char* purpose) const {
  const auto available = static_cast<double>(memory);
  peers.refuse(bytes <= available
                   ? ""
                   : fmt::format("the input is too large: {} needs about {:.3g} GB on one device, "
                                 "which has {:.3g} GB for it; use more nodes or GPUs",
                                 purpose, bytes / 1e9, available / 1e9));
}

Transfer::Transfer(const Part& part, Runs out, Runs in, std::size_t item_size)
    : part_(part), out_(std::move(out)), in_(std::move(in)), item_size_(item_size) {}

void Transfer::start(const void* from, void* to) {
  part_.device.fence();
  detail::Courier::of(part_).start(shipment_of(part_.peers, from, out_, to, in_, item_size_));
}

void Transfer::finish() { detail::Courier::of(part_).finish(); }

}  // namespace qapx
