#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include <mpi.h>

namespace qapx::parallel {

/// A fault that every rank knows of, so that the job can end in order instead of aborting.
class AgreedFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// MPI counts are `int`, so long messages are sent in pieces. An empty message is not sent at all.
template <class Byte, class Transfer>
void in_pieces(std::span<Byte> bytes, Transfer transfer) {
  constexpr std::size_t kPiece = std::size_t{1} << 30;
  for (std::size_t done = 0; done < bytes.size(); done += kPiece) {
    transfer(bytes.data() + done, static_cast<int>(std::min(kPiece, bytes.size() - done)));
  }
}

/// A private duplicate of an MPI communicator. All members but the accessors, `send` and `receive`
/// are collective.
class Communicator {
 public:
  /// MPI_COMM_NULL gives this process alone, which never calls MPI and so needs no MPI_Init.
  explicit Communicator(MPI_Comm parent);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  [[nodiscard]] bool uses_mpi() const { return handle_ != MPI_COMM_NULL; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// The ranks that share this rank's node.
  [[nodiscard]] Communicator node() const;

  void barrier() const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all ranks throw the lowest
  /// such rank's message: as an InputError if it was one, else as an AgreedFault.
  void agree(const std::function<void()>& work) const;

  /// `agree`, with work on rank 0 alone.
  void on_root(const std::function<void()>& work) const;

  template <class T>
  void broadcast(T& value, int root = 0) const {
    broadcast_span(std::span(&value, 1), root);
  }

  /// Broadcasts into spans that already have the same size on all ranks.
  template <class T>
  void broadcast_span(std::span<T> values, int root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(std::as_writable_bytes(values), root);
  }

  /// Broadcasts a vector or a string with its size.
  template <class Container>
  void broadcast_resized(Container& values, int root = 0) const {
    std::size_t count = values.size();
    broadcast(count, root);
    values.resize(count);
    broadcast_span(std::span(values), root);
  }

  /// Every rank's value, on every rank.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_, value);
    if (size_ > 1) {
      MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, handle_);
    }
    return values;
  }

  /// All ranks' values joined in rank order on rank 0; empty elsewhere.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::vector<std::size_t> sizes = all_gather(values.size() * sizeof(T));
    std::size_t total = 0;
    for (const std::size_t bytes : sizes) total += bytes;
    std::vector<T> joined(is_root() ? total / sizeof(T) : 0);
    gather_bytes(std::as_bytes(std::span(values)), sizes,
                 std::as_writable_bytes(std::span(joined)));
    return joined;
  }

  /// The reverse of `gather`: each rank gets the next `count` of rank 0's `values`.
  template <class T>
  [[nodiscard]] std::vector<T> scatter(std::span<const T> values, std::size_t count) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> mine(count);
    scatter_bytes(std::as_bytes(values), all_gather(count * sizeof(T)),
                  std::as_writable_bytes(std::span(mine)));
    return mine;
  }

  /// A message between two different ranks, which alone take part. Each blocks until the other
  /// calls.
  template <class T>
  void send(int to, const std::vector<T>& values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::size_t count = values.size();
    send_bytes(to, std::as_bytes(std::span(&count, 1)));
    send_bytes(to, std::as_bytes(std::span(values)));
  }

  template <class T>
  [[nodiscard]] std::vector<T> receive(int from) const {
    std::size_t count = 0;
    receive_bytes(from, std::as_writable_bytes(std::span(&count, 1)));
    std::vector<T> values(count);
    receive_bytes(from, std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  struct Adopt {};
  Communicator(Adopt, MPI_Comm owned);

  void send_bytes(int to, std::span<const std::byte> bytes) const;
  void receive_bytes(int from, std::span<std::byte> bytes) const;
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;
  void gather_bytes(std::span<const std::byte> mine, const std::vector<std::size_t>& sizes,
                    std::span<std::byte> joined) const;
  void scatter_bytes(std::span<const std::byte> joined, const std::vector<std::size_t>& sizes,
                     std::span<std::byte> mine) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace qapx::parallel
