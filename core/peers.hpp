// Communication between the parts of a graph or a road network. A part is what one device holds;
// parallel/ supplies the MPI.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "qapx/core/portable/device.hpp"

namespace qapx {

namespace detail {
class Courier;
}

/// Cuts an array into a run for each part: that of part q is [runs[q], runs[q + 1]).
using Runs = std::vector<std::size_t>;

struct Communication {
  double seconds = 0;      ///< Spent in communication, or waiting for it.
  std::int64_t bytes = 0;  ///< Sent to other parts.
};

/// Messages and collectives in host memory; Transfer moves device memory. All members are
/// collective but the accessors, `send` and `receive`. A Peers object that has moved device memory
/// must be destroyed before the Runtime.
class Peers {
 public:
  Peers(int self, int count) : self_(self), count_(count), sent_(count) {}
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  virtual ~Peers() = default;

  [[nodiscard]] int self() const { return self_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] const Communication& traffic() const { return traffic_; }

  /// The bytes posted to each part so far.
  [[nodiscard]] const std::vector<std::int64_t>& sent() const { return sent_; }

  /// Whether `post` takes pointers into a GPU's memory.
  [[nodiscard]] virtual bool reaches_gpus() const = 0;

  /// Whether `part` runs in this process, so that its pointers are valid here.
  [[nodiscard]] virtual bool shares_process(int part) const { return part == self_; }

  /// Pinned host memory through which the part `from` can send to `to`, if both are on this node.
  [[nodiscard]] virtual std::span<std::byte> shared_buffer(int /*from*/, int /*to*/) const {
    return {};
  }

  void barrier() { static_cast<void>(min(0)); }

  /// Replaces each value by its sum over the parts. Counts are exact up to 2^53.
  void sum(std::span<double> values);
  [[nodiscard]] double sum(double value);

  /// The least and the greatest of the parts' numbers.
  template <class T>
  [[nodiscard]] T min(T value) {
    return from_key<T>(min_key(to_key(value)));
  }

  template <class T>
  [[nodiscard]] T max(T value) {
    return from_key<T>(~min_key(~to_key(value)));
  }

  /// The value of the part `root`, on every part.
  template <class T>
  [[nodiscard]] T broadcast(T value, int root = 0) {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), root);
    return value;
  }

  template <class T>
  [[nodiscard]] std::vector<T> broadcast(std::vector<T> values, int root = 0) {
    static_assert(std::is_trivially_copyable_v<T>);
    values.resize(broadcast(values.size(), root));
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
    return values;
  }

  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(count_);
    all_gather(&value, values.data(), sizeof(T));
    return values;
  }

  /// Takes a value for each part, and gives the one from each.
  template <class T>
  [[nodiscard]] std::vector<T> all_to_all(const std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> received(count_);
    all_to_all(values.data(), received.data(), sizeof(T));
    return received;
  }

  /// Starts sending and receiving runs of items of `size` bytes. `wait` completes the exchange.
  void post(const void* from, const Runs& out, void* to, const Runs& in, std::size_t size);
  void wait();

  /// Returns the runs that this part will receive if every part sends the runs `out`.
  [[nodiscard]] Runs incoming(const Runs& out);

  template <class T>
  [[nodiscard]] std::vector<T> exchange(std::span<const T> values, const Runs& out,
                                        const Runs& in) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> received(in.back());
    post(values.data(), out, received.data(), in, sizeof(T));
    wait();
    return received;
  }

  /// A message between two different parts. Each call blocks until the other part makes its own.
  template <class T>
  void send(int to, std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::size_t size = values.size();
    post_send(to, std::as_bytes(std::span(&size, 1)));
    post_send(to, std::as_bytes(values));
    wait();
  }

  template <class T>
  [[nodiscard]] std::vector<T> receive(int from) {
    std::size_t size = 0;
    do_receive(from, std::as_writable_bytes(std::span(&size, 1)));
    wait();
    std::vector<T> values(size);
    do_receive(from, std::as_writable_bytes(std::span(values)));
    wait();
    return values;
  }

  /// All parts' values, joined in order, on part 0; none elsewhere.
  template <class T>
  [[nodiscard]] std::vector<T> gather(std::vector<T> values) {
    if (count_ == 1) return values;
    Runs out(count_ + 1, values.size());
    out[0] = 0;
    return exchange<T>(values, out, incoming(out));
  }

  /// All parts' values, joined in order, on every part.
  template <class T>
  [[nodiscard]] std::vector<T> join(std::vector<T> values) {
    return broadcast(gather(std::move(values)));
  }

  /// The first `k` of all parts' values under `less`, sorted, on every part. They merge along a
  /// binomial tree, so that no part holds more than 2k of them.
  template <class T, class Less>
  [[nodiscard]] std::vector<T> top_k(std::vector<T> values, std::size_t k, const Less& less) {
    const auto keep_first = [&] {
      const auto end = values.begin() + std::min(k, values.size());
      std::partial_sort(values.begin(), end, values.end(), less);
      values.erase(end, values.end());
    };
    keep_first();
    int step = 1;
    for (; (self_ & step) == 0 && step < count_; step *= 2) {
      if (self_ + step >= count_) continue;
      for (const T& value : receive<T>(self_ + step)) values.push_back(value);
      keep_first();
    }
    if (self_ != 0) send<T>(self_ - step, values);
    return broadcast(std::move(values));
  }

  /// Runs `work`, which must not communicate. If it throws InputError on any part, all do.
  void agree(const std::function<void()>& work);

  /// If any part passes a message that is not empty, all parts throw the lowest such part's message
  /// as an InputError.
  void refuse(const std::string& complaint);

 private:
  friend class detail::Courier;

  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

  /// Maps a number to an unsigned word that sorts as the number does.
  template <class T>
  static std::uint64_t to_key(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto bits = std::bit_cast<std::uint64_t>(double{value});
      return (bits & kSign) != 0 ? ~bits : bits ^ kSign;
    } else {
      return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? kSign : 0);
    }
  }

  template <class T>
  static T from_key(std::uint64_t key) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(std::bit_cast<double>((key & kSign) != 0 ? key ^ kSign : ~key));
    } else {
      return static_cast<T>(key ^ (std::is_signed_v<T> ? kSign : 0));
    }
  }

  [[nodiscard]] std::uint64_t min_key(std::uint64_t key);
  void broadcast_bytes(std::span<std::byte> bytes, int root);
  void all_gather(const void* mine, void* all, std::size_t size);
  void all_to_all(const void* from, void* to, std::size_t size);
  void post_send(int to, std::span<const std::byte> bytes);
  void count_sent(int to, std::size_t bytes);

  virtual void do_sum(std::span<double> values) = 0;
  virtual void do_all_gather(const void* mine, void* all, std::size_t size) = 0;
  // These three act as MPI_Isend, MPI_Irecv and MPI_Waitall: messages between two parts arrive in
  // order, and a wait involves only the parts at their other ends.
  virtual void do_send(int to, std::span<const std::byte> bytes) = 0;
  virtual void do_receive(int from, std::span<std::byte> bytes) = 0;
  virtual void do_wait() = 0;
  // By default these three are implemented with the five functions above.
  virtual std::uint64_t do_min(std::uint64_t key);
  virtual void do_broadcast(std::span<std::byte> bytes, int root);
  virtual void do_all_to_all(const void* from, void* to, std::size_t size);

  int self_;
  int count_;
  Communication traffic_;
  std::vector<std::int64_t> sent_;
  std::shared_ptr<detail::Courier> courier_;  ///< Made by the first exchange of device memory.
};

struct Part {
  Device device;
  std::size_t memory;  ///< Bytes that it may use on the device.
  Peers& peers;

  /// Throws InputError on all parts if any cannot hold the `bytes` that it needs for `purpose`.
  void require(double bytes, const char* purpose) const;
};

/// An exchange between arrays in device memory, which can be repeated.
class Transfer {
 public:
  Transfer(const Part& part, Runs out, Runs in, std::size_t item_size);

  /// Waits for the device's work so far. Kernels queued after this overlap the exchange, and must
  /// neither change `from` nor use `to`.
  void start(const void* from, void* to);

  /// Kernels queued after this see what arrived. It completes all of the part's transfers that have
  /// started.
  void finish();

 private:
  const Part& part_;
  Runs out_;
  Runs in_;
  std::size_t item_size_;
};

template <class T>
Buffer<T> exchange(const Part& part, Buffer<T> values, const Runs& out, const Runs& in) {
  if (part.peers.count() == 1) return values;
  Buffer<T> received(part.device, "qapx::received", in.back());
  Transfer transfer(part, out, in, sizeof(T));
  transfer.start(values.data(), received.data());
  transfer.finish();
  return received;
}

}  // namespace qapx
