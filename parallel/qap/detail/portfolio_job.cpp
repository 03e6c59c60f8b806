#include "qapx/parallel/qap/detail/portfolio_job.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include <fmt/format.h>

#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"
#include "qapx/parallel/qap/detail/portfolio_run.hpp"
#include "qapx/parallel/qap/detail/resume.hpp"
#include "qapx/parallel/qap/detail/tally.hpp"

namespace qapx::qap::detail {
namespace {

/// Costs that differ by less than this share are equal but for rounding.
constexpr double kRounding = 1e-12;
/// A search without limits may stall only after this many sweeps or this many seconds of counted
/// work, whichever comes first.
constexpr double kPatientSweeps = 20'000;
constexpr double kPatientSeconds = 2;

class PortfolioJob {
 public:
  PortfolioJob(const Executor& executor, PortfolioInput input, const Options& options,
               parallel::detail::Call& call)
      : ranks_(executor.ranks()),
        input_(std::move(input)),
        options_(options),
        call_(call),
        instance_(share(ranks_, input_.instance, copy_)),
        sign_(instance_.maximize ? -1 : 1),
        workers_(ranks_, executor.devices(), instance_.locations()) {
    const Region region("qapx::qap::set_up");
    ranks_.agree([&] {
      std::vector<Member> members(options.members.size());
      std::ranges::transform(options.members, members.begin(), parse_member);
      if (portfolio_.emplace(problem_.emplace(instance_), members).members().empty()) {
        throw InputError("{} {}: none of these suits the problem", option_name("members"),
                         fmt::join(options.members, ","));
      }
    });
    ranks_.on_root([&] {
      take_aim();
      if (options.resume != nullptr) take_checkpoint(*options.resume);
      plan();
      if (options.on.started) options.on.started(result_);
    });
    ranks_.broadcast(spec_.plan);
    ranks_.broadcast(spec_.searches);
    ranks_.broadcast(spec_.time_limit);
    ranks_.broadcast_resized(spec_.start);
    spec_.checkpoint_interval = options.checkpoint_interval.value_or(HUGE_VAL);
  }

  Result solve(const Stopwatch& began) && {
    const std::uint64_t seed = spec_.plan.seed;
    const PortfolioCallbacks callbacks{std::bind_front(&PortfolioJob::show, this),
                                       std::bind_front(&PortfolioJob::save, this),
                                       [&] { return call_.stopped(); }};
    for (std::int64_t run = 0; run < options_.runs; ++run) {
      spec_.plan.seed = run_seed(seed, run);
      spec_.clock = run == 0 ? began : Stopwatch();
      const PortfolioState state = run_portfolio(ranks_, workers_, *portfolio_, spec_, callbacks);
      ranks_.on_root([&] { conclude(state, run_seed(result_.seed, run)); });
      if (state.signalled) break;
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] double to_cost(const Number& objective) const {
    return sign_ * to_double(objective);
  }

  /// A cost of the problem in the user's terms, whole if the objectives are.
  [[nodiscard]] Number to_objective(double cost) const {
    return whole_ ? Number(std::int64_t{std::llround(sign_ * cost)}) : Number(sign_ * cost + 0.0);
  }

  /// Converts an assignment from the caller's terms to the instance's, or back.
  [[nodiscard]] Assignment turned(std::span<const int> given) const {
    if (input_.inverted) return inverse(given);
    return {given.begin(), given.begin() + instance_.facilities()};
  }

  [[nodiscard]] double sweep_seconds() const {
    // On a GPU, a smaller problem gets more replicas but no shorter sweeps, because of latency.
    constexpr double kLeastOnGpu = 2e-5;
    const double on_core =
        swap_operations(*problem_) * instance_.facilities() * Meter::kSecondsPerOperation;
    return std::max(on_core, backend_is_gpu() ? kLeastOnGpu : 0);
  }

  /// Finds the start, the bound and the target.
  void take_aim() {
    Random random(0);
    spec_.start =
        complete(*problem_, input_.start.empty() ? Partial() : turned(input_.start), random);
    whole_ = std::holds_alternative<std::int64_t>(input_.objective(turned(spec_.start)));
    if (options_.bound_time != 0) bound_ = problem_->lower_bound();
    if (input_.bound) bound_ = std::max(bound_, to_cost(*input_.bound));
    if (bound_ > -static_cast<double>(kMaxCost)) result_.bound = to_objective(bound_);
    result_.target = input_.target;
    if (options_.gap && !result_.target) {
      if (!result_.bound) throw no_reference_for_gap();
      result_.target = loosened(*result_.bound, *options_.gap, instance_.maximize);
    }
    if (input_.best_known) result_.best_known = input_.best_known->cost;
    const double aim = std::max(bound_, result_.target ? to_cost(*result_.target) : -HUGE_VAL);
    spec_.plan.target = whole_ || std::isinf(aim) ? aim : aim + kRounding * std::abs(aim);
  }

  void take_checkpoint(const Snapshot& saved) {
    Options wanted = options_;
    // The checkpoint holds only the best answer, so any number of searches can resume it.
    wanted.searches = 0;
    require_same_course("the checkpoint", wanted, saved);
    if (std::ssize(saved.start) != problem_->size() || !is_permutation(saved.start) ||
        saved.state.walkers.size() != 1) {
      throw InputError("the checkpoint is damaged: it holds no permutation of this instance");
    }
    Random random(0);
    spec_.start = complete(*problem_, saved.start, random);
    earlier_ = saved;
  }

  void plan() {
    result_.params.algorithm = Algorithm::portfolio;
    result_.seed = options_.resume != nullptr ? earlier_.seed
                   : options_.seed            ? *options_.seed
                                              : std::random_device()();
    spec_.searches = result_.searches = options_.searches > 0 ? options_.searches : workers_.total;
    result_.bytes_per_search = std::size_t{100} * problem_->size();

    SearchPlan& plan = spec_.plan;
    plan.seed = result_.seed + std::bit_cast<std::uint64_t>(earlier_.seconds);
    plan.shares = options_.time_limit && !options_.iterations;
    spec_.time_limit = time_limit_of(options_) - earlier_.seconds;
    plan.end = spec_.time_limit;
    if (options_.iterations) {
      plan.end = static_cast<double>(*options_.iterations - earlier_iterations()) * sweep_seconds();
    } else if (!options_.time_limit) {
      plan.patience = options_.effort * std::min(kPatientSeconds, kPatientSweeps * sweep_seconds());
      if (options_.target || options_.gap) plan.patience *= kEffortFactor;
    }
  }

  [[nodiscard]] std::int64_t earlier_iterations() const {
    return earlier_.state.walkers.empty() ? 0 : earlier_.state.walkers.front().iterations;
  }

  [[nodiscard]] std::int64_t iterations_of(const PortfolioState& state) const {
    const std::int64_t all = earlier_iterations() + std::llround(state.work / sweep_seconds());
    return std::min(all, options_.iterations.value_or(kForever));
  }

  /// The run's trace, including the part before the checkpoint. A checkpoint stores each cost as
  /// the bits of a double.
  [[nodiscard]] std::vector<TracePoint> trace_of(const PortfolioState& state) const {
    std::vector<TracePoint> trace;
    trace.reserve(earlier_.trace.size());
    for (const auto [seconds, bits] : earlier_.trace) {
      trace.push_back({seconds, std::bit_cast<double>(bits)});
    }
    for (const auto [seconds, cost] : state.trace) {
      if (trace.empty() || cost < trace.back().cost)
        trace.push_back({earlier_.seconds + seconds, cost});
    }
    return trace;
  }

  void show(double seconds, double cost) {
    if (cost == told_.cost && seconds < told_.seconds + kProgressInterval) return;
    told_ = {seconds, cost};
    const Number objective = to_objective(cost);
    call_.tell(options_.on.progress, Progress{std::ssize(result_.runs), earlier_.seconds + seconds,
                                              objective, gap_from(input_.best_known, objective)});
  }

  void save(const PortfolioState& state) {
    Snapshot snapshot{Algorithm::portfolio,
                      {},
                      spec_.searches,
                      result_.seed,
                      earlier_.seconds + state.seconds,
                      state.permutation,
                      {},
                      {}};
    for (const auto [seconds, cost] : trace_of(state)) {
      snapshot.trace.push_back({seconds, std::bit_cast<Cost>(cost)});
    }
    snapshot.state.walkers.emplace_back().iterations = iterations_of(state);
    call_.tell(options_.on.checkpoint, snapshot);
  }

  [[nodiscard]] RunRecord record(const PortfolioState& state, std::uint64_t seed) const {
    const double cost = state.summary.best.cost;
    const bool hit = cost <= spec_.plan.target;
    const bool at_target =
        result_.target && hit && (cost <= to_cost(*result_.target) || !is_optimal(cost));
    RunRecord run;
    run.seed = seed;
    run.seconds = earlier_.seconds + state.seconds;
    run.iterations = iterations_of(state);
    run.evaluations = state.summary.evaluations;
    run.permutation = turned(state.permutation);
    run.cost = input_.objective(run.permutation);
    for (int& location : run.permutation) ++location;
    run.reached_target = result_.target ? at_target : hit;
    run.stop_reason = at_target                                 ? "target"
                      : hit                                     ? "optimal"
                      : state.signalled                         ? "signal"
                      : state.stalled                           ? "stalled"
                      : options_.iterations && !state.timed_out ? "iterations"
                                                                : "time_limit";
    run.rank = state.rank;
    run.search = state.summary.best.search;
    run.trace = trace_of(state);
    for (TracePoint& point : run.trace) point.cost *= sign_;
    return run;
  }

  [[nodiscard]] bool is_optimal(double cost) const {
    return result_.bound && cost <= bound_ + (whole_ ? 0 : kRounding * std::abs(bound_));
  }

  void conclude(const PortfolioState& state, std::uint64_t seed) {
    const RunRecord run = record(state, seed);
    const double cost = state.summary.best.cost;
    if (result_.runs.empty() || cost < to_cost(result_.cost)) {
      const auto& known = input_.best_known;
      result_.assignment = turned(state.permutation);
      result_.cost = run.cost;
      result_.reached_target = run.reached_target;
      result_.proven_optimal =
          is_optimal(cost) || (known && known->proven_optimal && run.cost == Number(known->cost));
      result_.gap_percent = gap_from(known, run.cost);
      result_.stop_reason = run.stop_reason;
      result_.iterations = run.iterations;
      result_.found_seconds = run.trace.back().seconds;
      const Leaders& leaders = state.summary.leaders;
      result_.searches_at_best = leaders.cost <= cost ? leaders.count : 0;
    }
    result_.evaluations += run.evaluations;
    result_.runs.push_back(brief(run));
    result_.stop_latencies.push_back(
        cost <= spec_.plan.target ? state.seconds - state.trace.back().seconds : 0);
    result_.stopped = state.signalled;
    told_ = {0, HUGE_VAL};

    result_.members.clear();
    for (std::size_t k = 0; k < scores_.size(); ++k) {
      scores_[k].add(state.summary.scores[k]);
      const auto [trials, seconds, best] = scores_[k];
      if (trials == 0) continue;
      result_.members.push_back(
          {std::string(kMemberNames[k]), trials, seconds,
           best < HUGE_VAL ? std::optional(to_objective(best)) : std::nullopt});
    }
    // A resumed run that was over before it began is in the log already.
    const bool repeats = options_.resume != nullptr && result_.members.empty();
    if (options_.on.run_ended) options_.on.run_ended(result_, std::span(&run, repeats ? 0 : 1));
    if (result_.runs.size() == 1 && !repeats && run.stop_reason == "time_limit" &&
        state.trace.front().cost == cost && run.evaluations == 0 && options_.on.warning) {
      options_.on.warning(too_little_time());
    }
  }

  const parallel::Communicator& ranks_;
  PortfolioInput input_;
  const Options& options_;
  parallel::detail::Call& call_;
  SparseInstance copy_;
  const SparseInstance& instance_;
  double sign_;
  Workers workers_;
  std::optional<SparseProblem> problem_;
  std::optional<Portfolio> portfolio_;
  PortfolioSpec spec_;

  // These are on rank 0.
  bool whole_ = true;
  double bound_ = -HUGE_VAL;
  Snapshot earlier_;
  MemberScores scores_{};
  TracePoint told_{0, HUGE_VAL};
  Result result_;
};

}  // namespace

Result solve_by_portfolio(const Executor& executor, PortfolioInput input, const Options& options,
                          parallel::detail::Call& call, const Stopwatch& began) {
  return PortfolioJob(executor, std::move(input), options, call).solve(began);
}

}  // namespace qapx::qap::detail
