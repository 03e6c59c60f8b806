#include "qapx/parallel/qap/detail/portfolio_run.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <thread>

#include "qapx/parallel/qap/detail/real_vote.hpp"
#include "qapx/parallel/qap/detail/worker_device.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::qap::detail {
namespace {

using parallel::Ballot;

constexpr auto kBetweenVotes = std::chrono::milliseconds(1);
/// To bound memory, a rank runs at most this many divided by the problem's size searches at once,
/// and at least one.
constexpr int kLocationsOfRank = 1'000'000;

class PortfolioRun {
 public:
  PortfolioRun(const parallel::Communicator& ranks, const Workers& workers,
               const Portfolio& portfolio, const PortfolioSpec& spec,
               const PortfolioCallbacks& callbacks)
      : ranks_(ranks),
        workers_(workers),
        portfolio_(portfolio),
        spec_(spec),
        callbacks_(callbacks),
        vote_(ranks),
        next_checkpoint_(spec.clock.seconds() + spec.checkpoint_interval) {
    const double cost = portfolio.problem().cost(spec.start);
    board_.offer({cost, cost <= spec.plan.target ? 0 : HUGE_VAL, 0}, spec.start);
  }

  PortfolioState execute() {
    const Region region("qapx::qap::portfolio");
    ranks_.agree([&] {
      for (std::size_t k = 0; k < workers_.devices.size(); ++k) {
        threads_.push_back(std::async(std::launch::async, [this, k] { work(k); }));
      }
    });
    Ballot verdict = vote();
    for (; !verdict.finished && !verdict.timed_out && !verdict.signalled; verdict = vote()) {
      if (verdict.exchange_due) exchange();
      if (verdict.checkpoint_due) checkpoint(collect());
    }
    ending_ = true;
    ranks_.agree([&] {
      for (std::future<void>& thread : threads_) thread.get();
    });

    PortfolioState state = collect();
    state.signalled = verdict.signalled;
    state.timed_out = state.seconds >= spec_.time_limit || verdict.timed_out;
    ranks_.broadcast(state.timed_out);
    if (std::isfinite(spec_.checkpoint_interval)) checkpoint(state);
    return state;
  }

  PortfolioRun(const PortfolioRun&) = delete;
  PortfolioRun& operator=(const PortfolioRun&) = delete;
  ~PortfolioRun() { ending_ = true; }

 private:
  /// A worker with several searches runs them in turn.
  void work(std::size_t worker) try {
    SearchPlan plan = spec_.plan;
    plan.memory = workers_.memory;
    // After a hit, searches that count their work go on to the same amount, and others stop.
    const auto interrupted = [this](double work) {
      for (double most = work_; work > most && !work_.compare_exchange_weak(most, work);) {
      }
      return ending_ || (spec_.plan.shares ? horizon_ < HUGE_VAL : work > horizon_);
    };
    for (plan.number = workers_.first + worker; plan.number < spec_.searches && !ending_;
         plan.number += workers_.total) {
      Meter meter(!plan.shares, spec_.clock, interrupted);
      if (plan.shares) {
        const std::int64_t turns = divide_up(spec_.searches - plan.number, workers_.total);
        plan.end = meter.now() + (spec_.plan.end - meter.now()) / static_cast<double>(turns);
      }
      if (meter.interrupted()) return;
      const bool stalled =
          run_search(portfolio_, workers_.devices[worker], plan, spec_.start, meter, board_);
      if (stalled) stalled_ = true;
      interrupted(meter.work());
    }
  } catch (...) {
    failed_ = true;
    throw;
  }

  /// Waits for the next result of the vote.
  Ballot vote() {
    for (;;) {
      const auto running = std::ranges::find_if(threads_, [](const std::future<void>& thread) {
        return thread.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
      });
      const double now = spec_.clock.seconds();
      const Standing best = board_.summary().best;
      // Searches that follow the clock end by themselves, with their last trial complete.
      const bool late = now >= spec_.time_limit && !spec_.plan.shares;
      const bool signalled = parallel::SignalTrap::caught() || callbacks_.stop();
      const bool has_news = spec_.plan.shares && ranks_.size() > 1 && now >= next_exchange_ &&
                            best.cost < exchanged_cost_;
      const std::optional<Ballot> result =
          vote_.poll({to_vote(best.hit_at), to_vote(best.cost), running == threads_.end(),
                      late || failed_, signalled, now >= next_checkpoint_, has_news});
      if (result) {
        horizon_ = std::min<double>(horizon_, from_vote(result->horizon));
        tell(now, from_vote(result->best));
      }
      if (running != threads_.end()) {
        running->wait_for(kBetweenVotes);
      } else if (!result || !result->finished) {
        std::this_thread::sleep_for(kBetweenVotes / 4);
      }
      if (result) return *result;
    }
  }

  void tell(double seconds, double cost) {
    if (!ranks_.is_root()) return;
    if (trace_.empty() || cost < trace_.back().cost) trace_.push_back({seconds, cost});
    callbacks_.progress(seconds, cost);
  }

  PortfolioState collect() {
    struct Report {
      Board::Summary summary;
      double work;
      bool stalled;
    };
    PortfolioState state;
    Standing own;
    board_.update(own, state.permutation);
    Report report{board_.summary(), work_, stalled_};
    report.summary.best = own;
    const std::vector<Report> reports = ranks_.all_gather(report);
    Board::Summary& sum = state.summary;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      const auto& [summary, work, stalled] = reports[rank];
      if (summary.best.beats(sum.best)) {
        sum.best = summary.best;
        state.rank = rank;
      }
      for (std::size_t k = 0; k < sum.scores.size(); ++k) sum.scores[k].add(summary.scores[k]);
      sum.evaluations += summary.evaluations;
      sum.leaders.add(summary.leaders);
      state.work = std::max(state.work, work);
      state.stalled = state.stalled || stalled;
    }
    ranks_.broadcast_span(std::span(state.permutation), state.rank);
    state.rank = workers_.rank_of(sum.best.search);
    state.seconds = spec_.clock.seconds();
    tell(state.seconds, sum.best.cost);
    state.trace = trace_;
    return state;
  }

  /// Every rank learns the best answer, and each member's best cost.
  void exchange() {
    const Stopwatch watch;
    const PortfolioState state = collect();
    board_.offer(state.summary.best, state.permutation);
    for (std::size_t k = 0; k < kMemberNames.size(); ++k) {
      board_.add(static_cast<Member>(k), {.cost = state.summary.scores[k].cost});
    }
    exchanged_cost_ = state.summary.best.cost;
    next_exchange_ = spec_.clock.seconds() + std::max(0.02, 20 * watch.seconds());
  }

  void checkpoint(const PortfolioState& state) {
    if (ranks_.is_root()) callbacks_.checkpoint(state);
    ranks_.barrier();  // All ranks count the next interval from the end of the write.
    next_checkpoint_ = spec_.clock.seconds() + spec_.checkpoint_interval;
  }

  const parallel::Communicator& ranks_;
  const Workers& workers_;
  const Portfolio& portfolio_;
  const PortfolioSpec& spec_;
  const PortfolioCallbacks& callbacks_;
  parallel::StopVote vote_;
  Board board_;
  std::vector<TracePoint> trace_;
  double next_checkpoint_;
  double next_exchange_ = 0;
  double exchanged_cost_ = HUGE_VAL;
  std::atomic<double> horizon_ = HUGE_VAL;  ///< The least work after which a search has hit.
  std::atomic<double> work_ = 0;
  std::atomic<bool> ending_ = false;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> stalled_ = false;
  std::vector<std::future<void>> threads_;  // Last, so that they are joined first.
};

}  // namespace

Workers::Workers(const parallel::Communicator& ranks, const parallel::DeviceSet& all, int size) {
  for (const parallel::DeviceSlot& slot : all.slots()) {
    if (!slot.first_rank) continue;  // Processes take turns on a GPU, so one runs all its searches.
    const int threads = std::clamp(kLocationsOfRank / size, 1, slot.threads);
    for (int k = 0; k < threads; ++k) {
      devices.push_back(parallel::detail::worker_device(slot.device, devices.empty()));
    }
    memory = std::min(memory, slot.memory * slot.sharing_ranks / threads);
    // The one OpenMP instance already uses all threads.
    if (!backend_is_gpu() && backend() != "Serial") break;
  }
  counts = ranks.all_gather(std::ssize(devices));
  first = std::reduce(counts.begin(), counts.begin() + ranks.rank());
  total = std::reduce(counts.begin(), counts.end());
}

int Workers::rank_of(std::int64_t search) const {
  int rank = 0;
  for (search %= total; search >= counts[rank]; ++rank) search -= counts[rank];
  return rank;
}

PortfolioState run_portfolio(const parallel::Communicator& ranks, const Workers& workers,
                             const Portfolio& portfolio, const PortfolioSpec& spec,
                             const PortfolioCallbacks& callbacks) {
  return PortfolioRun(ranks, workers, portfolio, spec, callbacks).execute();
}

}  // namespace qapx::qap::detail
