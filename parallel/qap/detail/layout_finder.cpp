#include "qapx/parallel/qap/detail/layout_finder.hpp"

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>

#include "qapx/core/detail/threads.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/parallel/detail/fetch_min.hpp"
#include "qapx/parallel/qap/detail/real_vote.hpp"
#include "qapx/parallel/qap/detail/workforce.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::qap::detail {
namespace {

using parallel::detail::fetch_min;

/// The phases that each search gets before branch and bound.
constexpr int kOpeningPhases = 8;
/// Enough branches for the threads to end at about the same time, and for the finished branches to
/// be a fair sample of the rest.
constexpr std::size_t kBranchesOfThread = 256;

/// A search's result, in the order that picks the winner whatever the timing was.
struct Entrant {
  std::int64_t violation = INT64_MAX;
  std::int64_t hit_at = INT64_MAX;
  double cost = HUGE_VAL;
  std::int64_t search = 0;

  auto operator<=>(const Entrant&) const = default;
};

}  // namespace

LayoutFinder::LayoutFinder(const parallel::Communicator& ranks, const parallel::DeviceSet& devices,
                           const ConstrainedProblem& problem, const Params& params,
                           std::int64_t searches, int references, FinderCallbacks callbacks)
    : ranks_(ranks),
      problem_(problem),
      callbacks_(std::move(callbacks)),
      vote_(ranks),
      threads_(cores_of(devices.slots().front())),
      plan_{.phase = params.phase,
            .tenure_min = params.tenure_min,
            .tenure_max = params.tenure_max,
            .kick_min = params.kick_min,
            .kick_max = params.kick_max,
            .patience = params.patience} {
  const Workers workers(ranks, devices, 1);
  const std::size_t bytes = ConstrainedPool::bytes_per_search(problem.shape, references);
  const auto most =
      static_cast<std::int64_t>(std::min<std::size_t>(workers.memory / 2 / bytes, 1 << 20));
  std::int64_t at_once = std::max<std::int64_t>(most, 1);
  for (const Device& device : workers.devices) {
    at_once =
        std::min<std::int64_t>(at_once, ConstrainedPool::resident(device.traits(), problem.shape));
  }
  searches_ = searches > 0 ? searches : workers.total * std::ranges::min(ranks.all_gather(at_once));
  ranks.agree([&] {
    const auto first_of = [&](std::int64_t worker) {
      return static_cast<std::int64_t>(
          divide_up<__int128_t>(__int128_t{searches_} * worker, workers.total));
    };
    for (std::int64_t k = 0; k < std::ssize(workers.devices); ++k) {
      const std::int64_t first = first_of(workers.first + k);
      const std::int64_t count = first_of(workers.first + k + 1) - first;
      if (count > most) {
        throw InputError(
            "{} searches of {:.3g} MB each do not fit a device that holds {}; lower {}", count,
            static_cast<double>(bytes) / 1e6, most, option_name("searches"));
      }
      if (count > 0)
        pools_.emplace_back(workers.devices[k], problem, references, first,
                            static_cast<int>(count));
    }
  });
}

Outcome LayoutFinder::find(Errand errand, const Stopwatch& clock) {
  ranks_.broadcast(errand.limits);
  ranks_.broadcast(errand.start.cost);
  ranks_.broadcast_resized(errand.start.at);
  const auto [seed, target, iterations, end, proof_seconds] = errand.limits;
  clock_ = clock;
  outcome_ = {};
  outcome_.best = std::move(errand.start);
  tell(outcome_.best.cost);
  own_best_ = to_vote(outcome_.best.cost);
  plan_.seed = seed;
  plan_.target = target;
  ranks_.agree([&] {
    for (ConstrainedPool& pool : pools_) pool.start(plan_, outcome_.best.at);
  });

  const auto goes_on = [&] {
    return outcome_.best.cost > target && !outcome_.signalled && !outcome_.is_proven();
  };
  // Each rank has its own clock, so only a vote may decide that time is up.
  const double left = end - clock_.seconds();
  if (proof_seconds > 0 && goes_on()) {
    const std::int64_t opening = std::int64_t{kOpeningPhases} * plan_.phase;
    const bool insists = std::isinf(proof_seconds);
    search(std::min(iterations, insists ? 16 * opening : opening), clock_.seconds() + left / 4);
    if (goes_on()) prove(std::min(end, clock_.seconds() + proof_seconds));
    if (insists) return std::move(outcome_);
  }
  if (goes_on()) search(iterations, end);
  return std::move(outcome_);
}

void LayoutFinder::supervise(double end, const std::function<void()>& work) {
  constexpr auto kBetweenVotes = std::chrono::microseconds(500);
  ending_ = false;
  std::future<void> thread;
  ranks_.agree([&] {
    thread = std::async(std::launch::async, [&] {
      try {
        work();
      } catch (...) {
        ending_ = true;
        throw;
      }
    });
  });
  for (bool over = false; !over;) {
    const bool done = thread.wait_for(kBetweenVotes) == std::future_status::ready;
    const bool signalled = parallel::SignalTrap::caught() || callbacks_.stop();
    const auto verdict =
        vote_.poll({horizon_, own_best_, done, ending_ || clock_.seconds() >= end, signalled});
    if (!verdict) {
      if (done) std::this_thread::sleep_for(kBetweenVotes / 8);
      continue;
    }
    fetch_min(horizon_, verdict->horizon);
    tell(from_vote(verdict->best));
    outcome_.signalled = verdict->signalled;
    outcome_.timed_out = verdict->timed_out && !verdict->finished;
    over = verdict->finished || verdict->timed_out || verdict->signalled;
  }
  ending_ = true;
  ranks_.agree([&] { thread.get(); });
}

void LayoutFinder::search(std::int64_t horizon, double end) {
  horizon_ = horizon;
  const auto drive = [&](std::size_t k) {
    for (bool more = true; more && !ending_;) {
      more = pools_[k].advance(horizon_);
      for (const ConstrainedWalker& walker : pools_[k].walkers()) {
        if (walker.iterations == 0 || walker.best_violation > 0) continue;
        fetch_min(own_best_, to_vote(walker.best_cost));
        if (plan_.is_hit(walker)) fetch_min(horizon_, walker.iterations);
      }
    }
  };
  supervise(end, [&] {
    qapx::detail::on_threads(static_cast<int>(pools_.size()), pools_.size(), drive);
  });
  collect_searches();
}

void LayoutFinder::collect_searches() {
  constexpr std::size_t kMostOthers = 256;
  constexpr double kDrift = 1e-9;  // Far above what rounding adds to a cost within one phase.
  struct Report {
    Entrant best;
    std::int64_t iterations = 0;
    std::int64_t restarts = 0;
  } own;
  std::vector<Entrant> entrants;
  for (const ConstrainedPool& pool : pools_) {
    std::int64_t search = pool.first();
    for (const ConstrainedWalker& walker : pool.walkers()) {
      own.iterations += walker.iterations;
      own.restarts += walker.restarts;
      if (walker.iterations > 0) {
        entrants.push_back({walker.best_violation,
                            plan_.is_hit(walker) ? walker.iterations : INT64_MAX, walker.best_cost,
                            search});
      }
      ++search;
    }
  }
  std::ranges::sort(entrants);
  if (!entrants.empty()) own.best = entrants.front();
  const auto layout_of = [&](const Entrant& entrant) {
    const auto pool =
        std::ranges::upper_bound(pools_, entrant.search, {}, &ConstrainedPool::first) - 1;
    return pool->best_layout(static_cast<int>(entrant.search - pool->first()));
  };

  const std::vector<Report> reports = ranks_.all_gather(own);
  const auto winner = std::ranges::min_element(reports, {}, &Report::best);
  const auto rank = static_cast<int>(winner - reports.begin());
  Assignment layout;
  std::vector<int> others;
  ranks_.agree([&] {
    if (entrants.empty()) return;
    layout = layout_of(own.best);
    // After a hit, where the other searches stop depends on timing, so their layouts are not used.
    if (std::isfinite(plan_.target)) return;
    for (std::size_t k = 0; k < entrants.size() && others.size() < kMostOthers * layout.size();
         ++k) {
      if (k > 0 && entrants[k].cost == entrants[k - 1].cost) continue;
      std::ranges::copy(layout_of(entrants[k]), std::back_inserter(others));
    }
  });
  ranks_.broadcast_resized(layout, rank);
  others = ranks_.gather(others);
  outcome_.others.clear();
  for (auto next = others.begin(); next != others.end(); next += problem_.shape.m)
    outcome_.others.emplace_back(next, next + problem_.shape.m);

  if (winner->best.violation > 0) {
    outcome_.nearest = layout;
  } else if (const double cost = problem_.cost(layout);
             !problem_.is_feasible(layout) ||
             std::abs(cost - winner->best.cost) > kDrift * problem_.shape.ceiling) {
    throw parallel::AgreedFault(
        "a search's layout is not what it reported; the device or qapx is at fault");
  } else if (cost < outcome_.best.cost - problem_.shape.margin) {
    outcome_.best = {cost, layout};
    outcome_.rank = rank;
    outcome_.search = winner->best.search;
    tell(cost);
  }

  std::int64_t iterations = 0;
  outcome_.restarts = 0;
  for (const Report& report : reports) {
    iterations += report.iterations;
    outcome_.restarts += report.restarts;
  }
  const std::int64_t m = problem_.shape.m;
  outcome_.evaluations =
      iterations * (m * (m - 1) / 2 + (problem_.shape.has_room ? m * problem_.shape.n : 0));
  outcome_.iterations =
      winner->best.hit_at < INT64_MAX ? winner->best.hit_at : iterations / searches_;
  const std::vector<std::int64_t> counts =
      ranks_.all_gather(std::ranges::count_if(entrants, [&](const Entrant& entrant) {
        return entrant.violation == 0 && entrant.cost <= outcome_.best.cost + problem_.shape.margin;
      }));
  outcome_.searches_at_best = std::reduce(counts.begin(), counts.end());
}

void LayoutFinder::prove(double end) {
  const Stopwatch watch;
  const std::size_t count =
      kBranchesOfThread * ranks_.size() * std::ranges::max(ranks_.all_gather(threads_));
  Incumbent incumbent(outcome_.best);
  const std::function<bool()> give_up = [this] { return ending_.load(); };
  std::vector<double> open_bounds{-HUGE_VAL};  // Infinite for a branch that is done.
  std::atomic<std::int64_t> nodes = 0;
  supervise(end, [&] {
    // All ranks make the same branches, and each takes its own in a random order.
    LayoutTree top(problem_, incumbent, give_up);
    const std::optional<std::deque<Branch>> branches = top.split(count);
    if (!branches) return;
    if (ranks_.is_root()) nodes += top.nodes();
    std::vector<int> order(branches->size());
    Random(0).permute(order, static_cast<int>(order.size()));
    std::vector<const Branch*> own;
    for (std::size_t k = ranks_.rank(); k < order.size(); k += ranks_.size())
      own.push_back(&(*branches)[order[k]]);
    open_bounds.clear();
    for (const Branch* branch : own) open_bounds.push_back(branch->bound);
    std::atomic<std::size_t> next = 0;
    qapx::detail::on_threads(threads_, threads_, [&](std::size_t) {
      LayoutTree tree = top;
      for (std::size_t k = next++; k < own.size() && tree.explore(*own[k]); k = next++) {
        open_bounds[k] = HUGE_VAL;
        fetch_min(own_best_, to_vote(incumbent.cost()));
      }
      nodes += tree.nodes() - top.nodes();
    });
  });

  const double before = outcome_.best.cost;
  const int rank = agree_on(incumbent.layout());
  if (outcome_.best.cost < before) {
    outcome_.rank = rank;
    outcome_.searches_at_best = 0;
  }
  ProofTally own{outcome_.best.cost, nodes, std::ssize(open_bounds), 0, watch.seconds()};
  for (const double bound : open_bounds) {
    if (bound >= std::min(outcome_.best.cost, problem_.shape.ceiling) - problem_.shape.margin)
      continue;
    own.bound = std::min(own.bound, bound);
    ++own.open;
  }
  ProofTally& all = outcome_.proof.emplace(ProofTally{own.bound});
  for (const ProofTally& part : ranks_.all_gather(own)) {
    all = {std::min(all.bound, part.bound), all.nodes + part.nodes, all.branches + part.branches,
           all.open + part.open, std::max(all.seconds, part.seconds)};
  }
}

int LayoutFinder::agree_on(Layout own) {
  const std::vector<double> costs = ranks_.all_gather(own.cost);
  const auto rank = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
  ranks_.broadcast_resized(own.at, rank);
  if (costs[rank] < outcome_.best.cost) outcome_.best = {costs[rank], std::move(own.at)};
  tell(outcome_.best.cost);
  return rank;
}

void LayoutFinder::tell(double cost) {
  if (!ranks_.is_root() || cost == HUGE_VAL) return;
  std::vector<TracePoint>& trace = outcome_.trace;
  if (trace.empty() || cost < trace.back().cost - problem_.shape.margin)
    trace.push_back({clock_.seconds(), cost});
  callbacks_.progress(clock_.seconds(), trace.back().cost);
}

}  // namespace qapx::qap::detail
