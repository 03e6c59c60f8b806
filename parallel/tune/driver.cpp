#include "qapx/parallel/tune/driver.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <thread>

#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

using tune::Measurement;
using tune::Request;
using tune::Status;

/// MPI's own waits spin, which would slow the trials that share the cores.
constexpr std::chrono::milliseconds kPause{1};

enum Tag { kRequest, kResult, kCancel, kEnd };

struct RequestHead {
  tune::Phase phase;
  double limit;
  std::uint64_t key;
};

struct ResultHead {
  Status status;
  double cost;
  double seconds;
  double setup;
  std::size_t unit_size;  ///< The text that follows is the unit, the numeral and the message.
  std::size_t printed_size;
};

/// A fixed head, and then the elements of a vector or a string.
struct Message {
  int source = 0;
  int tag = 0;
  std::vector<std::byte> bytes = {};

  template <class Head, class Tail>
  static std::vector<std::byte> pack(const Head& head, const Tail& tail) {
    const auto rest = std::as_bytes(std::span(tail));
    std::vector<std::byte> bytes(sizeof(Head) + rest.size());
    std::memcpy(bytes.data(), &head, sizeof(Head));
    std::ranges::copy(rest, bytes.begin() + sizeof(Head));
    return bytes;
  }

  template <class Head, class Tail>
  Head unpack(Tail& tail) const {
    Head head{};
    std::memcpy(&head, bytes.data(), sizeof(Head));
    tail.resize((bytes.size() - sizeof(Head)) / sizeof(tail[0]));
    std::copy(bytes.begin() + sizeof(Head), bytes.end(),
              std::as_writable_bytes(std::span(tail)).begin());
    return head;
  }
};

/// One rank's part: it measures and, on rank 0, also deals.
class Member {
 public:
  Member(const Communicator& parent, const tune::Measure& measure)
      : ranks_(parent.handle()), measure_(measure) {}

  void serve() {
    while (true) {
      if (const auto result = own_result()) {
        const ResultHead head{result->status, result->cost,        result->seconds,
                              result->setup,  result->unit.size(), result->printed.size()};
        send(0, kResult, Message::pack(head, result->unit + result->printed + result->message));
      }
      const std::optional<Message> message = receive();
      if (!message) continue;
      if (message->tag == kEnd) return;
      if (message->tag == kCancel) cancelled_ = true;
      if (message->tag != kRequest) continue;
      tune::Setting setting;
      const auto head = message->unpack<RequestHead>(setting);
      start({setting, head.phase, head.limit, head.key});
    }
  }

  void deal(const TrialCallbacks& callbacks) {
    std::vector<std::optional<Request>> running(ranks_.size());
    const auto finish = [&](int rank, Measurement result) {
      const Request request = std::exchange(running[rank], std::nullopt).value_or(Request{});
      if (result.status == Status::interrupted) cancelled_ = true;
      guarded([&] {
        callbacks.finished({request.setting, request.phase, std::move(result), rank});
      });
    };
    for (bool news = true, told = false;;) {
      for (int rank = 0; news && rank < ranks_.size(); ++rank) {
        if (running[rank] || cancelled()) continue;
        guarded([&] { running[rank] = callbacks.next(rank); });
        if (const auto& request = running[rank]) hand_over(rank, *request);
      }
      if (std::ranges::none_of(running, &std::optional<Request>::has_value)) break;
      if (cancelled() && !std::exchange(told, true)) tell_others(kCancel);

      news = true;
      if (auto result = own_result()) {
        finish(0, std::move(*result));
      } else if (const std::optional<Message> message = receive()) {
        std::string text;
        const auto head = message->unpack<ResultHead>(text);
        finish(message->source,
               {head.status, head.cost, head.seconds, head.setup,
                text.substr(head.unit_size + head.printed_size), text.substr(0, head.unit_size),
                text.substr(head.unit_size, head.printed_size)});
      } else {
        news = false;
      }
    }
    tell_others(kEnd);
  }

  /// Whether the trials were cut short. Collective.
  bool conclude() {
    ranks_.agree([&] {
      if (fault_) std::rethrow_exception(fault_);
    });
    bool stopped = cancelled();
    ranks_.broadcast(stopped);
    return stopped;
  }

 private:
  [[nodiscard]] bool cancelled() const { return cancelled_ || SignalTrap::caught(); }

  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!fault_) fault_ = std::current_exception();
      cancelled_ = true;
    }
  }

  void send(int rank, Tag tag, const std::vector<std::byte>& bytes = {}) const {
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag, ranks_.handle());
  }

  void tell_others(Tag tag) const {
    for (int rank = 1; rank < ranks_.size(); ++rank) send(rank, tag);
  }

  /// Pauses if there is nothing.
  [[nodiscard]] std::optional<Message> receive() const {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_.handle(), &arrived, &status);
    if (arrived == 0) {
      std::this_thread::sleep_for(kPause);
      return std::nullopt;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, status.MPI_TAG, std::vector<std::byte>(size)};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.source, message.tag, ranks_.handle(),
             MPI_STATUS_IGNORE);
    return message;
  }

  void hand_over(int rank, const Request& request) {
    if (rank == 0) return start(request);
    const RequestHead head{request.phase, request.limit, request.key};
    send(rank, kRequest, Message::pack(head, request.setting));
  }

  void start(Request request) {
    request.cancelled = [this] { return cancelled(); };
    const auto policy = ranks_.size() == 1 ? std::launch::deferred : std::launch::async;
    own_ = std::async(policy, std::cref(measure_), std::move(request));
  }

  std::optional<Measurement> own_result() {
    if (!own_.valid() || own_.wait_for(kPause * 0) == std::future_status::timeout) {
      return std::nullopt;
    }
    Measurement result{Status::interrupted};
    guarded([&] { result = own_.get(); });
    return result;
  }

  Communicator ranks_;
  const tune::Measure& measure_;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr fault_;
  std::future<Measurement> own_;
};

}  // namespace

bool run_trials(const Communicator& ranks, const tune::Measure& measure,
                const TrialCallbacks& callbacks) {
  Member member(ranks, measure);
  if (ranks.is_root()) {
    member.deal(callbacks);
  } else {
    member.serve();
  }
  return member.conclude();
}

}  // namespace qapx::parallel
