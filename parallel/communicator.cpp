#include "qapx/parallel/communicator.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <string>

#include "qapx/core/error.hpp"

namespace qapx::parallel {
namespace {

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  if (parent != MPI_COMM_NULL) MPI_Comm_dup(parent, &copy);
  return copy;
}

}  // namespace

Communicator::Communicator(MPI_Comm parent) : Communicator(Adopt{}, duplicate(parent)) {}

Communicator::Communicator(Adopt, MPI_Comm owned) : handle_(owned) {
  if (!uses_mpi()) return;
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (uses_mpi()) MPI_Comm_free(&handle_);
}

Communicator Communicator::node() const {
  MPI_Comm shared = MPI_COMM_NULL;
  if (uses_mpi()) MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared);
  return {Adopt{}, shared};
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(handle_);
}

void Communicator::agree(const std::function<void()>& work) const {
  int first_failed = rank_;
  bool bad_input = false;
  std::string message;
  try {
    work();
    first_failed = size_;
  } catch (const InputError& error) {
    bad_input = true;
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  if (size_ > 1) MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, handle_);
  if (first_failed == size_) return;

  broadcast(bad_input, first_failed);
  broadcast_resized(message, first_failed);
  if (first_failed != 0) message = fmt::format("rank {}: {}", first_failed, message);
  if (bad_input) throw InputError("{}", message);
  throw AgreedFault(message);
}

void Communicator::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  if (size_ == 1) return;
  in_pieces(bytes,
            [&](std::byte* data, int count) { MPI_Bcast(data, count, MPI_BYTE, root, handle_); });
}

void Communicator::send_bytes(int to, std::span<const std::byte> bytes) const {
  in_pieces(bytes, [&](const std::byte* data, int count) {
    MPI_Send(data, count, MPI_BYTE, to, 0, handle_);
  });
}

void Communicator::receive_bytes(int from, std::span<std::byte> bytes) const {
  in_pieces(bytes, [&](std::byte* data, int count) {
    MPI_Recv(data, count, MPI_BYTE, from, 0, handle_, MPI_STATUS_IGNORE);
  });
}

void Communicator::gather_bytes(std::span<const std::byte> mine,
                                const std::vector<std::size_t>& sizes,
                                std::span<std::byte> joined) const {
  if (!is_root()) return send_bytes(0, mine);
  std::ranges::copy(mine, joined.begin());
  for (int source = 1; source < size_; ++source) {
    joined = joined.subspan(sizes[source - 1]);
    receive_bytes(source, joined.first(sizes[source]));
  }
}

void Communicator::scatter_bytes(std::span<const std::byte> joined,
                                 const std::vector<std::size_t>& sizes,
                                 std::span<std::byte> mine) const {
  if (!is_root()) return receive_bytes(0, mine);
  std::ranges::copy(joined.first(mine.size()), mine.begin());
  for (int destination = 1; destination < size_; ++destination) {
    joined = joined.subspan(sizes[destination - 1]);
    send_bytes(destination, joined.first(sizes[destination]));
  }
}

}  // namespace qapx::parallel
