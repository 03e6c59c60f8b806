// Moves messages from one part's device memory to another's, in one of four ways:
//
//   Within a process   the receiver copies from the sender's memory, device to device.
//   Direct             MPI gets the pointers, as it does for host back ends or if it is GPU-aware.
//   Within a node      else through pinned host memory that both processes share, in pieces.
//   Staged             else through pinned host memory and MPI, in pieces whose copies overlap.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "qapx/core/peers.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::detail {

/// A timer that adds its lifetime to the time spent in communication. Nested timers count once.
class Talking {
 public:
  explicit Talking(Communication& traffic) : seconds_(traffic.seconds), before_(seconds_) {}
  Talking(const Talking&) = delete;
  Talking& operator=(const Talking&) = delete;
  ~Talking() { seconds_ = before_ + clock_.seconds(); }

 private:
  double& seconds_;
  double before_;
  Stopwatch clock_;
};

template <class Byte>
struct Message {
  int part;  ///< The receiver of an outgoing message, or the sender of an incoming one.
  std::span<Byte> bytes;
};

/// At most one message to each part and one from each, and no empty one.
struct Shipment {
  std::vector<Message<const std::byte>> out;
  std::vector<Message<std::byte>> in;
};

class Courier {
 public:
  /// Returns the part's courier, which lives as long as the part's Peers.
  static Courier& of(const Part& part);

  /// `piece` is the size in bytes of the pieces that are staged through the host. If it is 0, MPI
  /// gets the device pointers instead. All parts must pass the same value.
  Courier(const Part& part, std::size_t piece);

  /// The device must have finished with the shipment's memory. Collective among the parts that it
  /// names.
  void start(Shipment shipment);

  /// Returns when all shipments that have started have arrived.
  void finish();

  /// Exchanges messages in host memory, for callers that know their few neighbours.
  void exchange_on_host(const Shipment& shipment);

  /// Whether this part's kernels can read the memory of another GPU of its process.
  bool reaches(int gpu);

  /// Adds bytes that reach another part without an MPI message to the traffic statistics.
  void count_lent(int to, std::size_t bytes) { peers_.count_sent(to, bytes); }

 private:
  enum class Way { within_process, direct, within_node, staged };

  /// Pinned host memory, which only grows, since pinning is slow.
  struct Pinned {
    std::shared_ptr<void> memory;
    std::size_t size = 0;
  };

  [[nodiscard]] Way way_to(int part) const;
  [[nodiscard]] Shipment going(Way way, Shipment shipment) const;
  void post(const Shipment& shipment);
  void copy_within_process(const Shipment& shipment);
  void release_senders(const Shipment& shipment);
  void pass_within_node(const Shipment& shipment);
  void stage(const Shipment& shipment);

  template <class Byte>
  std::vector<Message<Byte>> lay_out(const std::vector<Message<Byte>>& pieces, Pinned& box);

  Peers& peers_;
  Device queue_;  ///< A second stream on the part's device, so that copies overlap its kernels.
  std::size_t piece_;
  std::vector<Shipment> started_;
  std::array<Pinned, 2> outboxes_;
  std::array<Pinned, 2> inboxes_;
  std::vector<std::pair<int, bool>> reachable_;  ///< The answers of `reaches` so far, by GPU.
};

}  // namespace qapx::detail
