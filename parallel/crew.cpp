#include "qapx/parallel/crew.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/parallel/detail/rendezvous.hpp"
#include "qapx/parallel/detail/shared_buffers.hpp"
#include "qapx/parallel/environment.hpp"

namespace qapx::parallel {
namespace {

/// Thrown in the parts of a rank once one of them has failed.
struct Abandoned {};

/// A part's arguments to a collective.
struct Offer {
  const void* from;
  void* to;
};

/// What the parts of one rank share.
struct Crew {
  static constexpr double kPollingSeconds = 2e-3;

  Crew(const Communicator& parent, int parts, bool gpu_aware)
      : ranks(parent.handle()),
        size(parts),
        gpu_aware(gpu_aware),
        meeting(parts, backend_is_gpu() ? kPollingSeconds : 0),
        offers(parts),
        pipes(parts * parts) {}

  Communicator ranks;
  int size;
  bool gpu_aware;
  std::optional<detail::SharedBuffers> buffers;  ///< If messages go through host memory.
  /// One part at a time may call MPI. On a host back end, whose kernels all use the same threads,
  /// one at a time may run at all.
  std::mutex turn;
  detail::Barrier meeting;
  std::vector<Offer> offers;
  std::vector<detail::Pipe> pipes;  ///< By sender and then receiver.
};

class Member final : public Peers {
 public:
  Member(Crew& crew, int slot)
      : Peers(crew.ranks.rank() * crew.size + slot, crew.ranks.size() * crew.size),
        crew_(crew),
        slot_(slot),
        turn_(crew.turn, std::defer_lock),
        expected_(crew.size) {
    resume();
  }

  [[nodiscard]] bool reaches_gpus() const override { return crew_.gpu_aware; }

  [[nodiscard]] bool shares_process(int part) const override {
    return part / crew_.size == crew_.ranks.rank();
  }

  [[nodiscard]] std::span<std::byte> shared_buffer(int from, int to) const override {
    return crew_.buffers ? crew_.buffers->between(from, to) : std::span<std::byte>();
  }

 private:
  /// Takes back the messages that wait in pipes, since the unwinding frees their memory.
  [[noreturn]] void abandon() const {
    for (int slot = 0; slot < crew_.size; ++slot) pipe(slot_, slot).withdraw();
    throw Abandoned{};
  }

  void pause() {
    if (turn_.owns_lock()) turn_.unlock();
  }

  void resume() {
    if (!backend_is_gpu()) turn_.lock();
  }

  template <class Call>
  void with_mpi(const Call& call) {
    if (turn_.owns_lock()) return call();
    const std::lock_guard lock(crew_.turn);
    call();
  }

  /// The last part to come runs `collective` on the offers of all, while the others wait.
  template <class Collective>
  void meet(Offer offer, const Collective& collective) {
    crew_.offers[slot_] = offer;
    pause();
    crew_.meeting.arrive_and_wait(collective);
    resume();
    if (crew_.meeting.broken()) abandon();
  }

  /// Copies the bytes at `from` to each part of this rank.
  void hand_out(const void* from, std::size_t bytes) const {
    for (const Offer& offer : crew_.offers) {
      if (offer.to != from) std::memcpy(offer.to, from, bytes);
    }
  }

  template <class T, class Join>
  void all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation, const Join& join) {
    if (values.empty()) return;
    meet({values.data(), values.data()}, [&] {
      T* const result = static_cast<T*>(crew_.offers.front().to);
      for (const Offer& offer : std::span(crew_.offers).subspan(1)) {
        std::transform(result, result + values.size(), static_cast<const T*>(offer.from), result,
                       join);
      }
      if (crew_.ranks.size() > 1) {
        MPI_Allreduce(MPI_IN_PLACE, result, count_of(values.size()), type, operation,
                      crew_.ranks.handle());
      }
      hand_out(result, values.size_bytes());
    });
  }

  void do_sum(std::span<double> values) override {
    all_reduce(values, MPI_DOUBLE, MPI_SUM, std::plus());
  }

  std::uint64_t do_min(std::uint64_t key) override {
    // Some MPI libraries compare unsigned words as signed ones. So the key is sent as a signed
    // number, with its top bit flipped to keep the order.
    constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63;
    auto number = static_cast<std::int64_t>(key ^ kTopBit);
    all_reduce(std::span(&number, 1), MPI_INT64_T, MPI_MIN, std::ranges::min);
    return static_cast<std::uint64_t>(number) ^ kTopBit;
  }

  void do_broadcast(std::span<std::byte> bytes, int root) override {
    meet({bytes.data(), bytes.data()}, [&] {
      auto* const result = static_cast<std::byte*>(crew_.offers[root % crew_.size].to);
      crew_.ranks.broadcast_span(std::span(result, bytes.size()), root / crew_.size);
      hand_out(result, bytes.size());
    });
  }

  void do_all_gather(const void* mine, void* all, std::size_t size) override {
    if (size == 0) return;
    meet({mine, all}, [&] {
      std::byte* own = static_cast<std::byte*>(all) + (self() - slot_) * size;
      for (const Offer& offer : crew_.offers) {
        std::memcpy(std::exchange(own, own + size), offer.from, size);
      }
      if (crew_.ranks.size() > 1) {
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, count_of(size * crew_.size), MPI_BYTE,
                      crew_.ranks.handle());
      }
      hand_out(all, size * count());
    });
  }

  /// The block between two ranks holds its items by the sender's slot and then the receiver's.
  void do_all_to_all(const void* from, void* to, std::size_t size) override {
    meet({from, to}, [&] {
      const std::size_t slots = crew_.size;
      std::vector<std::byte> out(count() * slots * size);
      std::vector<std::byte> in(out.size());
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const auto* const items = static_cast<const std::byte*>(crew_.offers[slot].from);
        for (int rank = 0; rank < crew_.ranks.size(); ++rank) {
          std::memcpy(&out[(rank * slots + slot) * slots * size], items + rank * slots * size,
                      slots * size);
        }
      }
      const int block = count_of(slots * slots * size);
      if (crew_.ranks.size() > 1) {
        MPI_Alltoall(out.data(), block, MPI_BYTE, in.data(), block, MPI_BYTE, crew_.ranks.handle());
      } else {
        in.swap(out);
      }
      for (std::size_t slot = 0; slot < slots; ++slot) {
        auto* const items = static_cast<std::byte*>(crew_.offers[slot].to);
        for (int part = 0; part < count(); ++part) {
          std::memcpy(items + part * size, &in[(part * slots + slot) * size], size);
        }
      }
    });
  }

  /// Pipes copy on the host. So where pointers may lead into GPU memory, even messages within a
  /// rank go through MPI.
  [[nodiscard]] bool uses_pipe(int part) const { return shares_process(part) && !crew_.gpu_aware; }

  void do_send(int to, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    if (uses_pipe(to)) return pipe(slot_, to % crew_.size).offer(bytes);
    in_pieces(bytes, [&](const std::byte* data, int length) {
      with_mpi([&] {
        MPI_Isend(data, length, MPI_BYTE, to / crew_.size, tag(self(), to), crew_.ranks.handle(),
                  &requests_.emplace_back());
      });
    });
  }

  void do_receive(int from, std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    if (uses_pipe(from)) return expected_[from % crew_.size].push_back(bytes);
    in_pieces(bytes, [&](std::byte* data, int length) {
      with_mpi([&] {
        MPI_Irecv(data, length, MPI_BYTE, from / crew_.size, tag(from, self()),
                  crew_.ranks.handle(), &requests_.emplace_back());
      });
    });
  }

  void do_wait() override {
    for (;;) {
      if (crew_.meeting.broken()) abandon();
      const bool piped = advance_pipes();
      if (advance_requests() && piped) return;
      pause();
      std::this_thread::yield();
      resume();
    }
  }

  /// This and `advance_requests` return whether all their messages have arrived.
  bool advance_pipes() {
    bool done = true;
    for (int slot = 0; slot < crew_.size; ++slot) {
      std::deque<std::span<std::byte>>& places = expected_[slot];
      while (!places.empty() && pipe(slot, slot_).try_take(places.front())) places.pop_front();
      done = done && places.empty() && pipe(slot_, slot).empty();
    }
    return done;
  }

  bool advance_requests() {
    if (requests_.empty()) return true;
    const int pending = count_of(requests_.size());
    int done = 1;
    if (crew_.size == 1) {
      MPI_Waitall(pending, requests_.data(), MPI_STATUSES_IGNORE);
    } else {  // A part that blocked in MPI would keep the others from posting what it waits for.
      with_mpi([&] { MPI_Testall(pending, requests_.data(), &done, MPI_STATUSES_IGNORE); });
    }
    if (done != 0) requests_.clear();
    return done != 0;
  }

  [[nodiscard]] detail::Pipe& pipe(int from_slot, int to_slot) const {
    return crew_.pipes[from_slot * crew_.size + to_slot];
  }

  [[nodiscard]] int tag(int from, int to) const {
    return from % crew_.size * crew_.size + to % crew_.size;
  }

  static int count_of(std::size_t size) {
    if (!std::in_range<int>(size)) throw std::length_error("a collective message exceeds 2 GiB");
    return static_cast<int>(size);
  }

  Crew& crew_;
  int slot_;
  std::unique_lock<std::mutex> turn_;
  std::vector<MPI_Request> requests_;
  std::vector<std::deque<std::span<std::byte>>> expected_;  ///< From each slot's pipe.
};

void require_threads(const Communicator& ranks, int parts) {
  const std::vector<int> all = ranks.all_gather(parts);
  if (std::ranges::min(all) != std::ranges::max(all)) {
    throw InputError("{}: all ranks must drive equally many devices", option_name("devices"));
  }
  if (!ranks.uses_mpi()) return;
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (parts > 1 && level < MPI_THREAD_SERIALIZED) {
    throw InputError("{}: this MPI allows no threads; start one rank for each GPU",
                     option_name("devices"));
  }
}

/// Whether MPI can be given GPU pointers on all ranks, since both ends of a message must treat it
/// alike. MPI libraries expect one GPU for each rank.
bool all_reach_gpus(const Communicator& ranks, int parts) {
  if (!ranks.uses_mpi()) return false;
  int reaches = 0;
  ranks.agree([&] { reaches = mpi_reaches_gpus() && parts == 1 ? 1 : 0; });
  MPI_Allreduce(MPI_IN_PLACE, &reaches, 1, MPI_INT, MPI_MIN, ranks.handle());
  return reaches == 1;
}

}  // namespace

void run_parts(const Communicator& ranks, const DeviceSet& devices,
               const std::function<void(const Part&)>& work) {
  const auto parts = static_cast<int>(devices.slots().size());
  require_threads(ranks, parts);
  Crew crew(ranks, parts, all_reach_gpus(ranks, parts));
  if (backend_is_gpu() && !crew.gpu_aware) {
    crew.buffers.emplace(ranks, parts, devices.slots().front().device);
  }
  std::exception_ptr first_failure;
  std::once_flag failed;
  const auto serve = [&](int slot) {
    Member peers(crew, slot);  // It holds `crew.turn` until the others can see a failure.
    try {
      const DeviceSlot& own = devices.slots()[slot];
      work({own.device, own.memory, peers});
    } catch (...) {
      std::call_once(failed, [&] { first_failure = std::current_exception(); });
      crew.meeting.break_up();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int slot = 1; slot < parts; ++slot) others.emplace_back(serve, slot);
    serve(0);
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace qapx::parallel
