// Exchanges messages whose sizes only the senders' kernels decide. The host passes on their sizes,
// and never sees their contents.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "qapx/core/peers.hpp"

namespace qapx::detail {

/// A message in device memory, which starts on a 16-byte boundary.
struct Parcel {
  const std::byte* data = nullptr;
  std::size_t bytes = 0;
  std::size_t items = 0;  ///< A count for the receiver's kernel.
};

class Mailbox {
 public:
  /// A mailbox whose neighbours are all parts, this one included.
  explicit Mailbox(const Part& part);

  /// A mailbox for some other parts, each of which must list this one as a neighbour too.
  Mailbox(const Part& part, std::vector<int> neighbours);

  /// Sends a parcel to each neighbour and returns the parcel from each, which kernels may read
  /// until the next exchange. The device must be idle. Collective among neighbours.
  ///
  /// Parts of one process read each other's parcels in place. So a sender must not change its
  /// parcels until each receiver has fenced its device and then sent it another message.
  [[nodiscard]] std::vector<Parcel> exchange(std::span<const Parcel> out);

 private:
  struct Notice {
    Parcel parcel;
    int gpu;
  };

  [[nodiscard]] int neighbour(std::size_t k) const;
  [[nodiscard]] std::vector<Notice> announce(const std::vector<Notice>& out) const;

  const Part& part_;
  std::optional<std::vector<int>> neighbours_;
  Buffer<std::byte> inbox_;
};

}  // namespace qapx::detail
