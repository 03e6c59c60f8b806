#include "qapx/core/detail/mailbox.hpp"

#include <utility>

#include "qapx/core/detail/courier.hpp"
#include "qapx/core/portable/detail/peer_access.hpp"
#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::detail {

Mailbox::Mailbox(const Part& part) : part_(part), inbox_(part.device) {}

Mailbox::Mailbox(const Part& part, std::vector<int> neighbours)
    : part_(part), neighbours_(std::move(neighbours)), inbox_(part.device) {}

int Mailbox::neighbour(std::size_t k) const {
  return neighbours_ ? (*neighbours_)[k] : static_cast<int>(k);
}

std::vector<Mailbox::Notice> Mailbox::announce(const std::vector<Notice>& out) const {
  if (!neighbours_) return part_.peers.all_to_all(out);
  std::vector<Notice> in(out.size());
  Shipment notices;
  for (std::size_t k = 0; k < out.size(); ++k) {
    notices.out.push_back({neighbour(k), std::as_bytes(std::span(&out[k], 1))});
    notices.in.push_back({neighbour(k), std::as_writable_bytes(std::span(&in[k], 1))});
  }
  Courier::of(part_).exchange_on_host(notices);
  return in;
}

std::vector<Parcel> Mailbox::exchange(std::span<const Parcel> out) {
  Courier& courier = Courier::of(part_);
  const Peers& peers = part_.peers;
  Shipment shipment;
  std::vector<Notice> notices;
  for (std::size_t k = 0; k < out.size(); ++k) {
    notices.push_back({out[k], part_.device.traits().index});
    if (peers.shares_process(neighbour(k))) {
      courier.count_lent(neighbour(k), out[k].bytes);
    } else if (out[k].bytes > 0) {
      shipment.out.push_back({neighbour(k), {out[k].data, out[k].bytes}});
    }
  }
  notices = announce(notices);

  const auto room_for = [&](std::size_t k) -> std::size_t {
    const bool in_place = peers.shares_process(neighbour(k)) && courier.reaches(notices[k].gpu);
    return in_place ? 0 : round_up<std::size_t>(notices[k].parcel.bytes, 16);
  };
  std::size_t room = 0;
  for (std::size_t k = 0; k < notices.size(); ++k) room += room_for(k);
  if (room > inbox_.size()) inbox_ = Buffer<std::byte>(part_.device, "qapx::inbox", 2 * room);

  std::vector<Parcel> in;
  std::byte* next = inbox_.data();
  for (std::size_t k = 0; k < notices.size(); next += room_for(k++)) {
    Parcel& parcel = in.emplace_back(notices[k].parcel);
    if (room_for(k) == 0) continue;
    if (peers.shares_process(neighbour(k))) {
      copy_between(part_.device, next, parcel.data, parcel.bytes);
    } else {
      shipment.in.push_back({neighbour(k), {next, parcel.bytes}});
    }
    parcel.data = next;
  }
  if (!shipment.out.empty() || !shipment.in.empty()) {
    courier.start(std::move(shipment));
    courier.finish();
  }
  return in;
}

}  // namespace qapx::detail
