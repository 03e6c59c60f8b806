#include "qapx/parallel/qap/detail/constrained_job.hpp"

#include <algorithm>
#include <random>

#include "qapx/core/qap/constrained/detail/feasibility.hpp"
#include "qapx/core/qap/constrained/detail/shortlist.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"
#include "qapx/parallel/qap/detail/constrained_plan.hpp"
#include "qapx/parallel/qap/detail/tally.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::qap::detail {
namespace {

class ConstrainedJob {
 public:
  ConstrainedJob(const Executor& executor, const ConstrainedInstance& instance,
                 const Options& options, parallel::detail::Call& call, const Stopwatch& began)
      : executor_(executor),
        ranks_(executor.ranks()),
        instance_(instance),
        options_(options),
        call_(call),
        clock_(began),
        limit_(options.exact ? options.time_limit.value_or(kNoTimeLimit) : time_limit_of(options)),
        sign_(instance.base.maximize ? -1 : 1) {}

  Result run() && {
    ranks_.on_root([&] { prepare(); });
    bool is_plain = plain_.has_value();
    ranks_.broadcast(is_plain);
    if (is_plain) solve_plain();
    if (!is_plain || (options_.top > 1 && !result_.stopped)) set_up(is_plain);
    for (std::int64_t run = 0; !is_plain && run < options_.runs && !result_.stopped; ++run) {
      if (run > 0) clock_ = {};
      solve_once(run);
    }
    if (options_.top > 0)
      result_.alternatives = {{result_.cost, result_.assignment, result_.proven_optimal}};
    if (options_.top <= 1) return std::move(result_);
    if (!result_.stopped) find_alternatives();
    ranks_.on_root([&] { conclude_alternatives(); });
    return std::move(result_);
  }

 private:
  void note(const std::string& text) { call_.tell(options_.on.note, text); }
  bool is_stopped() { return parallel::SignalTrap::caught() || call_.stopped(); }

  void prepare() {
    validate(instance_);
    require_room(instance_);
    start_ = options_.start;
    if (const auto broken =
            start_.empty() ? std::vector<std::string>() : broken_constraints(instance_, start_);
        !broken.empty()) {
      note("the start breaks these constraints, so the answer may cost more: " +
           list_of(broken, "; "));
      start_.clear();
    }
    const std::string obstacle = beyond_plain(instance_);
    if (obstacle.empty()) {
      const Scaling& scaling = plain_.emplace(plain_form(instance_)).scaling();
      if (scaling.coarse) warn_of_rounding(scaling.error);
      if (options_.top <= 1) return;
    } else {
      refuse_unsupported(options_, obstacle);
    }
    if (options_.exact && !is_provable(instance_)) {
      throw InputError("with {}, {} takes at most {} facilities and locations",
                       obstacle.empty() ? option_name("top") : obstacle, option_name("exact"),
                       kLargestConstrainedProof);
    }
    problem_ = ConstrainedProblem(instance_);
    if (!plain_ && start_.empty())
      start_ = find_layout(instance_, problem_, [&] { return is_stopped(); });
  }

  /// The clock's reading by which the first layout must be found.
  [[nodiscard]] double first_end() const {
    return options_.top > 1 && !options_.exact ? limit_ / 2 : limit_;
  }

  void solve_plain() {
    Options plain = options_;
    plain.top = 0;
    plain.apart = 1;
    plain.start = start_;
    plain.stop = [this] { return call_.stopped(); };
    if (options_.top > 1) {
      if (options_.time_limit) plain.time_limit = first_end();
      plain.on.run_ended = [this](const Result&, auto records) { record_ = records.front(); };
    }
    result_ = solve(executor_, plain_ ? &*plain_ : nullptr, plain);
  }

  void set_up(bool is_plain) {
    const Region region("qapx::qap::set_up");
    ranks_.broadcast(problem_.shape);
    ConstrainedProblem::with_arrays(
        problem_, [&](auto&... arrays) { (ranks_.broadcast_resized(arrays), ...); });
    ranks_.agree([&] {
      params_ = constrained_params(problem_.shape.m, is_plain ? Overrides() : options_.parameters);
    });
    const int references = std::max(1, options_.top);
    finder_.emplace(ranks_, executor_.devices(), problem_, params_, options_.searches, references,
                    FinderCallbacks{std::bind_front(&ConstrainedJob::show, this),
                                    [this] { return call_.stopped(); }});
    if (is_plain) return;
    ranks_.on_root([&] {
      result_.params = params_;
      result_.seed = options_.seed ? *options_.seed : std::random_device()();
      result_.searches = finder_->searches();
      result_.bytes_per_search = ConstrainedPool::bytes_per_search(problem_.shape, references);
      result_.target = options_.target;
      if (options_.on.started) options_.on.started(result_);
    });
  }

  [[nodiscard]] Number to_objective(double cost) const {
    if (has_whole_costs(instance_)) return std::int64_t{sign_ * std::llrint(std::ceil(cost))};
    return tidied(sign_ * cost) + 0.0;
  }

  void show(double seconds, double cost) {
    if (!chosen_.empty()) cost = chosen_.front().cost;
    if (cost == told_.cost && seconds < told_.seconds + kProgressInterval) return;
    told_ = {seconds, cost};
    call_.tell(
        options_.on.progress,
        Progress{chosen_.empty() ? std::ssize(result_.runs) : 0, seconds, to_objective(cost), {}});
  }

  void solve_once(std::int64_t run) {
    Errand errand;
    ranks_.on_root([&] {
      if (!start_.empty()) errand.start = {problem_.cost(start_), start_};
      errand.limits = plan_errand(instance_, options_, run_seed(result_.seed, run),
                                  clock_.seconds(), first_end());
      if (options_.target)
        errand.limits.target = sign_ * to_double(*options_.target) +
                               (has_whole_costs(instance_) ? 0 : problem_.shape.margin);
    });
    const Outcome outcome = finder_->find(errand, clock_);
    result_.stopped = outcome.signalled && !outcome.is_proven();
    may_prove_ = outcome.is_proven();
    ranks_.on_root([&] { conclude(outcome, errand.limits); });
  }

  [[nodiscard]] InputError no_layout(const Outcome& outcome) const {
    const std::string nearest =
        outcome.nearest.empty() ? ""
                                : "; the nearest breaks " +
                                      list_of(broken_constraints(instance_, outcome.nearest), "; ");
    if (outcome.is_proven()) return InputError("no layout keeps all constraints{}", nearest);
    return InputError(
        "no layout that keeps all constraints was found in {:.3g} s, though one may exist{}",
        clock_.seconds(), nearest);
  }

  /// Whether costs that the search takes for equal agree with this one to six digits.
  [[nodiscard]] bool is_precise(const Outcome& outcome) const {
    const double cost = std::abs(outcome.best.cost);
    return has_whole_costs(instance_) || problem_.shape.margin <= 1e-6 * (cost == 0 ? 1 : cost);
  }
  [[nodiscard]] bool is_proven(const Outcome& outcome) const {
    return outcome.is_proven() && is_precise(outcome);
  }

  void warn_of_rounding(double error) { call_.tell(options_.on.warning, coarse_rounding(error)); }

  void conclude(const Outcome& outcome, const Errand::Limits& limits) {
    if (outcome.best.at.empty()) throw no_layout(outcome);
    const bool hit = outcome.best.cost <= limits.target;
    const bool proven = is_proven(outcome);
    if (result_.runs.empty() && !is_precise(outcome)) warn_of_rounding(problem_.shape.margin);
    record_ = {.seed = limits.seed,
               .seconds = clock_.seconds(),
               .iterations = outcome.iterations,
               .evaluations = outcome.evaluations,
               .restarts = outcome.restarts,
               .cost = objective(instance_, outcome.best.at),
               .reached_target = options_.target ? hit : proven,
               .stop_reason = hit                   ? "target"
                              : proven              ? "optimal"
                              : outcome.is_proven() ? "rounding"
                              : outcome.signalled   ? "signal"
                              : outcome.timed_out   ? "time_limit"
                              : options_.iterations ? "iterations"
                                                    : "stalled",
               .rank = outcome.rank,
               .search = outcome.search,
               .permutation = outcome.best.at,
               .trace = outcome.trace,
               .tables = {}};
    for (int& location : record_.permutation) ++location;
    for (TracePoint& point : record_.trace) point.cost *= sign_;
    if (result_.runs.empty() || outcome.best.cost < sign_ * to_double(result_.cost)) keep(outcome);
    result_.evaluations += record_.evaluations;
    result_.runs.push_back(brief(record_));
    result_.stop_latencies.push_back(hit ? record_.seconds - outcome.trace.back().seconds : 0);
    others_ = outcome.others;
    told_ = {0, HUGE_VAL};
    if (options_.top <= 1 && options_.on.run_ended) options_.on.run_ended(result_, {&record_, 1});
  }

  void keep(const Outcome& outcome) {
    result_.cost = record_.cost;
    result_.assignment = outcome.best.at;
    result_.reached_target = record_.reached_target;
    result_.proven_optimal = is_proven(outcome);
    result_.stop_reason = record_.stop_reason;
    result_.iterations = record_.iterations;
    result_.found_seconds = outcome.trace.back().seconds;
    result_.searches_at_best = outcome.searches_at_best;
    if (!outcome.proof || std::isinf(outcome.proof->bound)) return;
    const auto [bound, nodes, branches, open, seconds] = *outcome.proof;
    result_.bound = is_proven(outcome) ? result_.cost : to_objective(bound - problem_.shape.margin);
    ProofProgress& proof = result_.proof.emplace(
        ProofProgress{.bound = *result_.bound, .nodes = nodes, .open_nodes = open});
    proof.is_sampled = open == 0 || open < branches;
    if (!proof.is_sampled) return;
    const double growth =
        open == 0 ? 1 : static_cast<double>(branches) / static_cast<double>(branches - open);
    proof.seconds_left = seconds * (growth - 1);
    proof.expected_nodes = static_cast<double>(nodes) * growth;
  }

  /// Each layout is the best that is far enough from all earlier ones.
  void find_alternatives() {
    constexpr double kMoment = 0.02;
    Shortlist shortlist(problem_, 4 * static_cast<std::size_t>(options_.top));
    ranks_.broadcast_resized(result_.assignment);
    chosen_ = {{problem_.cost(result_.assignment), result_.assignment}};
    if (plain_) may_prove_ = true;
    for (int k = 1; k < options_.top && !result_.stopped; ++k) {
      problem_.add_reference(chosen_.back().at, {options_.apart, problem_.shape.m});
      Errand errand;
      ranks_.on_root([&] {
        const double now = clock_.seconds();
        const double share = options_.exact || std::isinf(limit_)
                                 ? limit_
                                 : now + (limit_ - now) / (options_.top - k);
        // The neighbours matter more than a search does, so they get a moment even if time is up.
        const double end = now + std::max(kMoment, (share - now) / 2);
        for (const Assignment& other : others_) shortlist.add(other);
        shortlist.add_neighbours(chosen_.back(), options_.apart,
                                 [&] { return is_stopped() || clock_.seconds() > end; });
        errand.start = shortlist.best();
        errand.limits =
            plan_errand(instance_, options_, subkey(result_.seed, k), clock_.seconds(), share);
        if (!may_prove_ && !options_.exact) errand.limits.proof_seconds = 0;
      });
      const Outcome outcome = finder_->find(errand, clock_);
      result_.stopped = outcome.signalled;
      result_.evaluations += outcome.evaluations;
      may_prove_ = outcome.is_proven();
      others_ = outcome.others;
      if (outcome.best.at.empty()) return tell_shortfall(outcome);
      chosen_.push_back(outcome.best);
      if (ranks_.is_root())
        result_.alternatives.push_back(
            {objective(instance_, outcome.best.at), outcome.best.at, is_proven(outcome)});
    }
  }

  void tell_shortfall(const Outcome& outcome) {
    if (!ranks_.is_root()) return;
    result_.reached_target = result_.reached_target && (outcome.is_proven() || !options_.exact);
    note(fmt::format(
        "no further layout {}{}",
        options_.apart > 1 ? fmt::format("{} moves from all these ", options_.apart) : "",
        outcome.is_proven() ? "exists" : "was found"));
  }

  /// A later search may have found a better layout than an earlier one.
  void conclude_alternatives() {
    std::vector<Alternative>& all = result_.alternatives;
    bool proven = true;
    for (Alternative& one : all) proven = one.proven = proven && one.proven;
    if (options_.exact && !proven) result_.reached_target = false;
    std::ranges::stable_sort(all, {},
                             [&](const Alternative& one) { return sign_ * to_double(one.cost); });
    if (all.front().assignment != result_.assignment) {
      result_.assignment = record_.permutation = all.front().assignment;
      for (int& location : record_.permutation) ++location;
      result_.cost = record_.cost = all.front().cost;
      result_.found_seconds = record_.seconds = clock_.seconds();
      result_.searches_at_best = 1;
      if (plain_) result_.gap_percent = gap_from(recognise(*plain_), result_.cost);
      if (result_.target && sign_ * to_double(result_.cost) <= sign_ * to_double(*result_.target))
        result_.reached_target = record_.reached_target = true;
      record_.trace.push_back({record_.seconds, to_double(result_.cost)});
      result_.runs.back() = brief(record_);
    }
    if (options_.on.run_ended) options_.on.run_ended(result_, {&record_, 1});
  }

  const Executor& executor_;
  const parallel::Communicator& ranks_;
  const ConstrainedInstance& instance_;
  const Options& options_;
  parallel::detail::Call& call_;
  Stopwatch clock_;
  double limit_;
  ConstrainedProblem problem_;
  Params params_;
  std::optional<LayoutFinder> finder_;
  std::vector<Layout> chosen_;
  Result result_;

  // These are valid on rank 0 only.
  int sign_;
  std::optional<Formulation> plain_;
  Assignment start_;
  bool may_prove_ = false;  ///< Whether the last attempt at a proof, if any, succeeded.
  std::vector<Assignment> others_;
  RunRecord record_;  ///< The record of the last run.
  TracePoint told_{0, HUGE_VAL};
};

}  // namespace

Result solve_constrained(const Executor& executor, const ConstrainedInstance& instance,
                         const Options& options, parallel::detail::Call& call,
                         const Stopwatch& began) {
  return ConstrainedJob(executor, instance, options, call, began).run();
}

}  // namespace qapx::qap::detail
