#include "qapx/parallel/detail/task_farm.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "qapx/parallel/signals.hpp"
#include "qapx/parallel/stop_vote.hpp"

namespace qapx::parallel::detail {
namespace {

constexpr std::size_t kNoTask = SIZE_MAX;

struct Parcel {
  std::size_t task = kNoTask;
  std::string bytes{};
  /// The stop vote may report a signal too late to withhold the next task.
  bool signalled = false;
};

class Farm {
 public:
  Farm(const Executor& executor, const Tasks& tasks)
      : ranks_(executor.ranks().handle()),
        devices_(executor.devices()),
        tasks_(tasks),
        vote_(ranks_) {
    const std::vector<int> works = ranks_.all_gather(devices_.slots().front().first_rank ? 1 : 0);
    const auto workers = static_cast<std::size_t>(std::ranges::count(works, 1));
    const std::size_t size =
        std::max<std::size_t>(1, workers / std::max<std::size_t>(1, tasks.count));
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (works[rank] == 0) continue;
      const bool full = teams_.empty() || teams_.back().size() == size;
      if (full && teams_.size() == std::min(tasks.count, workers)) break;
      (full ? teams_.emplace_back() : teams_.back()).push_back(rank);
      if (rank == ranks_.rank()) own_team_ = static_cast<int>(teams_.size()) - 1;
    }
    waiting_ = teams_.size() - 1;
  }

  bool run() {
    MPI_Comm part = MPI_COMM_NULL;
    if (teams_.front().size() > 1)
      MPI_Comm_split(ranks_.handle(), own_team_.value_or(MPI_UNDEFINED), 0, &part);
    const Communicator team(part);
    if (part != MPI_COMM_NULL) MPI_Comm_free(&part);
    // Each team's first task is its own number, so that none waits for a busy rank 0 to get one.
    next_ = teams_.size();
    for (std::size_t k = 1; ranks_.is_root() && k < teams_.size(); ++k)
      send(teams_[k].front(), {k, tasks_.input(k)});
    if (own_team_) work(team);
    while (!poll(!ranks_.is_root() || waiting_ == 0)) {
      collect();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    collect();
    return signalled_;
  }

 private:
  void work(const Communicator& team) {
    const Executor executor(team, devices_);
    const std::function<bool()> stop = [this] {
      poll(false);
      return signalled_;
    };
    Parcel order;
    if (team.is_root()) order = ranks_.is_root() ? Parcel{0, tasks_.input(0)} : receive(0);
    for (team.broadcast(order.task); order.task != kNoTask; team.broadcast(order.task)) {
      Parcel done{order.task, tasks_.work(executor, order.task, order.bytes, stop)};
      if (ranks_.is_root()) {
        done_.emplace_back(0, std::move(done));
        collect();
        order = next_order();
      } else if (team.is_root()) {
        done.signalled = SignalTrap::caught();
        send(0, done);
        order = receive(0);
      }
    }
  }

  Parcel next_order() {
    if (next_ == tasks_.count || signalled_ || SignalTrap::caught()) return {};
    const std::size_t task = next_++;
    return {task, tasks_.input(task)};
  }

  /// Returns whether all ranks have finished.
  bool poll(bool finished) {
    if (ranks_.is_root()) serve();
    const std::optional<Ballot> verdict =
        vote_.poll({.finished = finished, .signalled = SignalTrap::caught()});
    signalled_ = signalled_ || (verdict && verdict->signalled);
    return verdict && verdict->finished;
  }

  /// Takes a team's output, if one is there, and gives it the next task.
  void serve() {
    tasks_.tick();
    int arrived = 0;
    MPI_Status status;
    if (waiting_ > 0) MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_.handle(), &arrived, &status);
    if (arrived == 0) return;
    done_.emplace_back(status.MPI_SOURCE, receive(status.MPI_SOURCE));
    signalled_ = signalled_ || done_.back().second.signalled;
    const Parcel order = next_order();
    if (order.task == kNoTask) --waiting_;
    send(status.MPI_SOURCE, order);
  }

  void collect() {
    for (; !done_.empty(); done_.pop_front()) {
      const auto& [leader, parcel] = done_.front();
      tasks_.collect(
          parcel.task, parcel.bytes,
          *std::ranges::find(teams_, leader, [](const auto& team) { return team.front(); }));
      serve();
    }
  }

  void send(int to, const Parcel& parcel) const {
    ranks_.send(to, std::vector{parcel.task, std::size_t{parcel.signalled}});
    ranks_.send(to, std::vector(parcel.bytes.begin(), parcel.bytes.end()));
  }

  [[nodiscard]] Parcel receive(int from) const {
    const std::vector<std::size_t> head = ranks_.receive<std::size_t>(from);
    const std::vector<char> bytes = ranks_.receive<char>(from);
    return {head[0], {bytes.begin(), bytes.end()}, head[1] != 0};
  }

  const Communicator ranks_;
  const DeviceSet& devices_;
  const Tasks& tasks_;
  StopVote vote_;
  std::vector<std::vector<int>> teams_;
  std::optional<int> own_team_;
  bool signalled_ = false;
  // These are used on rank 0 alone.
  std::size_t next_ = 0;
  std::size_t waiting_ = 0;                  ///< Other teams that have a task.
  std::deque<std::pair<int, Parcel>> done_;  ///< With the first rank of the team that did it.
};

}  // namespace

bool farm_out(const Executor& executor, const Tasks& tasks) {
  return tasks.count > 0 && Farm(executor, tasks).run();
}

}  // namespace qapx::parallel::detail
