#include "qapx/parallel/qap/solver.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "qapx/core/detail/threads.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/core/qap/search/detail/trivial.hpp"
#include "qapx/parallel/detail/broadcast_matrix.hpp"
#include "qapx/parallel/qap/detail/pool_threads.hpp"
#include "qapx/parallel/qap/detail/worker_device.hpp"
#include "qapx/parallel/qap/results.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

using qap::Cost;
using qap::Pool;

qap::RunResult solve_trivial(const qap::Problem& problem, Cost target) {
  qap::RunResult result;
  result.best.permutation = qap::detail::trivial_optimum(problem);
  result.best.finding.cost = qap::cost(problem, result.best.permutation);
  result.best.finding.evaluations = problem.size() == 2 ? 2 : 1;
  result.best.finding.iterations = result.best.finding.found_at = 1;
  result.trace = {{0, result.best.finding.cost}};
  if (result.best.finding.cost <= target) result.reason = qap::StopReason::target;
  return result;
}

bool wants_stop(const RunCallbacks& callbacks) {
  return SignalTrap::caught() || (callbacks.stop && callbacks.stop());
}

void announce(const Communicator& ranks, const RunCallbacks& callbacks,
              const qap::RunResult& result) {
  ranks.on_root([&] {
    if (callbacks.concluded) callbacks.concluded(result);
  });
}

}  // namespace

void broadcast(const Communicator& ranks, qap::Problem& problem) {
  for (Matrix<Cost>* matrix : {&problem.flow, &problem.distance, &problem.linear}) {
    detail::broadcast(ranks, *matrix);
  }
  ranks.broadcast(problem.constant);
}

/// One run. It alternates between launches and stop votes, and pauses when the vote says so.
class QapSolver::Run {
 public:
  Run(QapSolver& solver, const qap::RunSpec& spec, const RunCallbacks& callbacks)
      : solver_(solver),
        ranks_(solver.ranks_),
        pools_(solver.pools_),
        job_{ranks_, solver.problem_, pools_},
        spec_(spec),
        callbacks_(callbacks),
        pool_seconds_(pools_.size()) {}

  qap::RunResult execute(const qap::Snapshot* resume) {
    const Region region("qapx::qap::search");
    for (Pool& pool : pools_) pool.start(spec_.goal);
    restore(resume);
    if (!spec_.goal.start.empty()) {
      trace_.push_back({0, qap::cost(job_.problem, spec_.goal.start)});
    }
    ranks_.barrier();
    clock_ = {};
    next_checkpoint_ = spent_ + spec_.checkpoint_interval;
    next_migration_ = spent_ + spec_.migration_interval;

    Ballot verdict = search_until_verdict();
    while (!stops(verdict) || extend(verdict) || prolong(verdict)) {
      if (verdict.exchange_due) migrate();
      if (verdict.checkpoint_due) checkpoint();
      verdict = search_until_verdict();
    }
    qap::RunResult result = conclude(verdict, seconds());
    announce(ranks_, callbacks_, result);
    if (spec_.checkpoint_interval != qap::kNoTimeLimit) checkpoint();
    return result;
  }

 private:
  [[nodiscard]] double seconds() const { return spent_ + clock_.seconds(); }

  static bool stops(const Ballot& verdict) {
    return verdict.horizon == 0 || verdict.finished || verdict.timed_out || verdict.signalled;
  }

  /// Gives more iterations to a run that has used all of its own, unless the last two thirds of
  /// them brought no improvement.
  bool extend(const Ballot& verdict) {
    constexpr std::int64_t kGrowth = 3;
    if (!verdict.finished || verdict.timed_out || verdict.signalled) return false;
    if (verdict.best <= spec_.goal.target || iterations_ >= spec_.most_iterations) return false;
    const std::int64_t found_at = elect_winner(job_, spec_.goal.target).finding.found_at;
    if (kGrowth * found_at <= iterations_) return false;
    horizon_ = iterations_ = std::min(spec_.most_iterations, kGrowth * found_at);
    for (Pool& pool : pools_) pool.extend(horizon_);
    finished_ = false;
    return true;
  }

  /// Raises the time limit to `most_seconds` if enough of a sample's searches have hit the target.
  bool prolong(const Ballot& verdict) {
    constexpr std::int64_t kOneIn = 20;
    if (verdict.finished || verdict.signalled || time_limit_ >= spec_.most_seconds) return false;
    if (kOneIn * count_reaching(job_, spec_.goal.target) < solver_.division_.searches) return false;
    time_limit_ = spec_.most_seconds;
    return true;
  }

  /// Searches until a vote asks all ranks to stop or to pause.
  Ballot search_until_verdict() {
    const std::size_t own = solver_.threaded_ ? 1 : pools_.size();
    const auto driven = pools_ | std::views::take(own);
    detail::PoolThreads others;
    for (std::size_t i = own; i < pools_.size(); ++i) {
      if (!pools_[i].finished())
        others.drive(pools_[i], pool_seconds_[i], [this] { return seconds(); });
    }
    std::optional<Ballot> verdict;
    while (!verdict) {
      for (Pool& pool : driven) pool.launch();
      // A GPU leaves the host free to vote. Before the first answer no stop may be asked for.
      while (!verdict && best_ != qap::kNoCost && std::ranges::any_of(driven, &Pool::busy)) {
        verdict = vote();
      }
      for (std::size_t i = 0; i < own; ++i) {
        if (pools_[i].finished()) continue;
        pools_[i].wait();
        pool_seconds_[i] = seconds();
      }
      take_stock(driven, others);
      const Stopwatch voting;
      if (!verdict) verdict = vote();
      if (!std::ranges::all_of(driven, &Pool::finished)) {
        vote_seconds_ += voting.seconds();
      } else if (!finished_) {
        std::this_thread::yield();
      }
    }
    return *verdict;
  }

  void take_stock(const auto& driven, detail::PoolThreads& others) {
    finished_ = others.finished() && std::ranges::all_of(driven, &Pool::finished);
    const Cost before = best_;
    best_ = std::min(best_, others.best_cost());
    horizon_ = std::min(horizon_, others.horizon());
    for (const Pool& pool : driven) {
      best_ = std::min(best_, pool.best_cost());
      horizon_ = std::min(horizon_, pool.horizon());
    }
    if (best_ < before) trace_.push_back({seconds(), best_});
    if (best_ <= spec_.goal.target) hit_at_ = std::min(hit_at_, seconds());
    for (Pool& pool : driven) pool.limit(horizon_);
    others.limit(horizon_);
  }

  std::optional<Ballot> vote() {
    const double now = seconds();
    const std::optional<Ballot> result =
        solver_.vote_.poll({horizon_, best_, finished_, now >= time_limit_, wants_stop(callbacks_),
                            now >= next_checkpoint_, now >= next_migration_});
    if (!result) return std::nullopt;
    horizon_ = std::min(horizon_, result->horizon);
    if (ranks_.is_root() && callbacks_.progress) callbacks_.progress(now, result->best);
    return stops(*result) || result->checkpoint_due || result->exchange_due ? result : std::nullopt;
  }

  void migrate() {
    const qap::Answer best = elect_winner(job_, qap::kNoTarget);
    for (Pool& pool : pools_) {
      const std::int64_t source = best.finding.search - pool.first();
      if (source < 0 || source >= pool.count()) pool.immigrate(best.permutation, best.finding.cost);
    }
    next_migration_ = seconds() + spec_.migration_interval;
  }

  void checkpoint() {
    qap::SearchState own;
    for (const Pool& pool : pools_) {
      const qap::SearchState part = pool.save();
      own.walkers.insert(own.walkers.end(), part.walkers.begin(), part.walkers.end());
      own.genes.insert(own.genes.end(), part.genes.begin(), part.genes.end());
    }
    const qap::Snapshot snapshot{solver_.params_.algorithm,
                                 to_settings(solver_.params_),
                                 solver_.division_.searches,
                                 spec_.goal.seed,
                                 seconds(),
                                 spec_.goal.start,
                                 merge_traces(ranks_, trace_),
                                 {ranks_.gather(own.walkers), ranks_.gather(own.genes)}};
    if (ranks_.is_root() && callbacks_.checkpoint) callbacks_.checkpoint(snapshot);
    ranks_.barrier();  // All ranks count the next interval from the end of the write.
    next_checkpoint_ = seconds() + spec_.checkpoint_interval;
  }

  /// Hands each pool the saved searches among its own. Any others start afresh.
  void restore(const qap::Snapshot* resume) {
    const qap::Snapshot none;
    const qap::Snapshot& saved = ranks_.is_root() && resume != nullptr ? *resume : none;
    std::int64_t searches = saved.searches;
    ranks_.broadcast(searches);
    if (searches == 0) return;
    spent_ = saved.seconds;
    ranks_.broadcast(spent_);
    trace_ = saved.trace;

    const auto saved_walkers = [&](const Pool& pool) -> std::size_t {
      return std::clamp<std::int64_t>(searches - pool.first(), 0, pool.count()) *
             pool.footprint().members;
    };
    std::size_t walker_count = 0;
    std::size_t gene_count = 0;
    for (const Pool& pool : pools_) {
      walker_count += saved_walkers(pool);
      gene_count += saved_walkers(pool) * pool.footprint().genes;
    }
    const auto walkers = ranks_.scatter(std::span(saved.state.walkers), walker_count);
    const auto genes = ranks_.scatter(std::span(saved.state.genes), gene_count);
    std::size_t done = 0;
    for (Pool& pool : pools_) {
      const std::size_t count = saved_walkers(pool);
      const std::size_t each = pool.footprint().genes;
      pool.restore(std::span(walkers).subspan(done, count),
                   std::span(genes).subspan(done * each, count * each));
      done += count;
    }
  }

  qap::RunResult conclude(const Ballot& verdict, double stopped_at) {
    struct Times {
      double hit, stop, vote;
    };
    const std::vector<Times> times = ranks_.all_gather(Times{hit_at_, stopped_at, vote_seconds_});
    const Cost target = spec_.goal.target;

    qap::RunResult result;
    result.best = elect_winner(job_, target);
    result.best.seconds = std::ranges::max(times, {}, &Times::stop).stop;
    result.vote_seconds = std::ranges::max(times, {}, &Times::vote).vote;
    const bool hit = result.best.finding.cost <= target;
    const double first_hit = std::ranges::min(times, {}, &Times::hit).hit;
    result.stop_latency = std::max(0.0, result.best.seconds - first_hit);
    result.reason = verdict.signalled                           ? qap::StopReason::signal
                    : hit && spec_.goal.race != qap::Race::none ? qap::StopReason::target
                    : verdict.finished                          ? qap::StopReason::iterations
                                                                : qap::StopReason::time_limit;
    if (spec_.goal.race == qap::Race::none)
      result.samples = gather_samples(job_, target, pool_seconds_);
    keep_start_if_better(result);
    result.searches_at_best = count_reaching(job_, result.best.finding.cost);

    // A search that ran past the winning iteration may have seen more; that is not the answer.
    result.trace = merge_traces(ranks_, trace_);
    const Cost final_cost = result.best.finding.cost;
    const auto reached = std::ranges::find_if(
        result.trace, [&](const qap::Improvement& point) { return point.cost <= final_cost; });
    const double reached_at = reached == result.trace.end() ? stopped_at : reached->seconds;
    result.trace.erase(reached, result.trace.end());
    result.trace.push_back({reached_at, final_cost});
    return result;
  }

  /// Only some searches use a warm start, and a short run may end before their first turn.
  void keep_start_if_better(qap::RunResult& result) const {
    const qap::Permutation& start = spec_.goal.start;
    if (start.empty()) return;
    const Cost cost = qap::cost(job_.problem, start);
    const auto keep = [&](qap::Answer& answer) {
      if (answer.finding.cost <= cost) return;
      answer.finding.cost = cost;
      answer.permutation = start;
    };
    keep(result.best);
    std::ranges::for_each(result.samples, keep);
  }

  QapSolver& solver_;
  const Communicator& ranks_;
  std::deque<Pool>& pools_;
  const RankPools job_;
  const qap::RunSpec& spec_;
  const RunCallbacks& callbacks_;
  std::vector<double> pool_seconds_;

  Stopwatch clock_;
  double spent_ = 0;  ///< Seconds spent before the checkpoint that this run resumes.
  double next_checkpoint_ = 0;
  double next_migration_ = 0;
  double hit_at_ = qap::kNoTimeLimit;
  double vote_seconds_ = 0;
  std::int64_t iterations_ = spec_.goal.iterations;
  double time_limit_ = spec_.time_limit;
  std::int64_t horizon_ = qap::kForever;
  Cost best_ = qap::kNoCost;  ///< This rank's best cost. The trace is this rank's too.
  std::vector<qap::Improvement> trace_;
  bool finished_ = false;
};

QapSolver::QapSolver(const Communicator& ranks, const DeviceSet& devices,
                     const qap::Problem& problem, const SolverSetup& setup)
    : ranks_(ranks), problem_(problem), vote_(ranks) {
  const Region region("qapx::qap::set_up");
  ranks.agree([&] {
    qap::validate(problem);
    model_.emplace(problem);
    params_ = qap::resolve_params(setup.algorithm.value_or(qap::choose_algorithm(model_->features)),
                                  model_->features, devices.slots().front().device.traits(),
                                  qap::parse_overrides(setup.settings, setup.overrides));
  });
  ranks.broadcast(params_);  // Defaults may depend on the device, and devices may differ.
  if (model_->useful_swaps < 2) return;

  division_ = divide_searches(ranks, devices, *model_, params_, setup.searches, setup.teams);
  if (setup.searches == 0 && setup.load != 1) {
    const double searches = std::ceil(setup.load * static_cast<double>(division_.searches));
    division_ =
        divide_searches(ranks, devices, *model_, params_, std::llround(searches), setup.teams);
  }
  ranks.agree([&] { make_pools(devices, setup); });
}

void QapSolver::make_pools(const DeviceSet& devices, const SolverSetup& setup) {
  constexpr int kSlowSize =
      128;  // From here on, tables take longer to lay out than a thread to start.
  struct Place {
    Device device;
    std::int64_t first;
    int count;
  };
  std::vector<Place> places;
  for (std::size_t i = 0; i < division_.local.size(); ++i) {
    const auto [first, count] = division_.local[i];
    const int threads = std::min(count, usable_threads(devices.slots()[i], *model_));
    threaded_ = threaded_ || threads > 1;
    for (std::int64_t k = 0; k < threads; ++k) {
      const std::int64_t begin = count * k / threads;
      places.push_back({detail::worker_device(devices.slots()[i].device, places.empty()),
                        first + begin, static_cast<int>(count * (k + 1) / threads - begin)});
    }
  }
  std::vector<std::optional<Pool>> made(places.size());
  const int threads = threaded_ && model_->size() >= kSlowSize ? std::ssize(places) : 1;
  qapx::detail::on_threads(threads, places.size(), [&](std::size_t k) {
    made[k].emplace(places[k].device, *model_, params_, places[k].first, places[k].count,
                    setup.teams);
  });
  for (std::optional<Pool>& pool : made) {
    pools_.emplace_back(std::move(*pool)).stretch_launches(setup.launch);
  }
}

qap::RunResult QapSolver::run(const qap::RunSpec& spec, const RunCallbacks& callbacks,
                              const qap::Snapshot* resume) {
  if (spec.migration_interval != qap::kNoTimeLimit &&
      params_.algorithm != qap::Algorithm::memetic) {
    throw InputError("{} needs {} memetic", option_name("migration_interval"),
                     option_name("algorithm"));
  }
  if (model_->useful_swaps < 2) {
    qap::RunResult result = solve_trivial(problem_, spec.goal.target);
    if (std::ranges::max(ranks_.all_gather(wants_stop(callbacks) ? 1 : 0)) == 1)
      result.reason = qap::StopReason::signal;
    announce(ranks_, callbacks, result);
    return result;
  }
  ranks_.on_root([&] {
    if (resume != nullptr) qap::check_state(*resume, problem_.size(), pools_.front().footprint());
  });
  return Run(*this, spec, callbacks).execute(resume);
}

}  // namespace qapx::parallel
