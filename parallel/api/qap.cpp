#include "qapx/qap.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/parallel/qap/detail/constrained_job.hpp"
#include "qapx/parallel/qap/detail/portfolio_job.hpp"
#include "qapx/parallel/qap/detail/proof_job.hpp"
#include "qapx/parallel/qap/detail/resume.hpp"
#include "qapx/parallel/qap/detail/tally.hpp"

namespace qapx::qap {
namespace {

using parallel::Communicator;
using parallel::detail::Call;
using parallel::detail::require_option;

bool has_limit(const Options& options) { return options.time_limit || options.iterations; }

void check(const Options& options) {
  const auto positive = [](const char* name, const std::optional<double>& value) {
    require_option(value.value_or(1) > 0, name, value.value_or(1), "a number above 0");
  };
  const auto not_negative = [](const char* name, const std::optional<double>& value) {
    require_option(value.value_or(0) >= 0, name, value.value_or(0), "a number of 0 or more");
  };
  const auto apart = [](bool both, const char* one, const char* other) {
    if (both) throw InputError("give {} or {}, not both", option_name(one), option_name(other));
  };
  positive("time_limit", options.time_limit);
  positive("migration_interval", options.migration_interval);
  positive("checkpoint_interval", options.checkpoint_interval);
  positive("iterations", options.iterations);
  positive("runs", options.runs);
  positive("load", options.tuning.load);
  positive("launch", options.tuning.launch);
  not_negative("searches", options.searches);
  not_negative("gap", options.gap);
  not_negative("bound_time", options.bound_time);
  require_option(options.effort > 0 && options.effort <= 1e6, "effort", options.effort,
                 "a number above 0, up to 1e6");
  const double target = to_double(options.target.value_or(0.0));
  require_option(std::isfinite(target), "target", target, "a finite cost");
  require_option(!std::isinf(options.gap.value_or(0)), "gap", HUGE_VAL, "a finite percentage");
  apart(options.target && options.gap, "target", "gap");
  apart(options.sample && options.migration_interval, "sample", "migration_interval");
  apart(options.sample && options.resume != nullptr, "sample", "resume");
  apart(options.runs > 1 && options.resume != nullptr, "runs", "resume");
  if (detail::resumes_proof(options) && (options.target || options.gap)) {
    throw InputError("the checkpoint is a proof's; resume it without {}",
                     option_name(options.target ? "target" : "gap"));
  }
  apart(options.exact && options.target, "exact", "target");
  apart(options.exact && options.gap, "exact", "gap");
  apart(options.exact && options.sample, "exact", "sample");
  apart(options.exact && options.runs > 1, "exact", "runs");
  require_option(options.top >= 0 && options.top <= kMostAlternatives, "top", options.top,
                 fmt::format("a number from 1 to {}", kMostAlternatives));
  positive("apart", options.apart);
  if (options.apart > 1 && options.top == 0)
    throw InputError("{} needs {}", option_name("apart"), option_name("top"));
  apart(options.top > 1 && options.runs > 1, "top", "runs");
  apart(options.top > 1 && options.sample, "top", "sample");
  apart(options.top > 1 && options.resume != nullptr, "top", "resume");
  apart(options.top > 1 && options.checkpoint_interval, "top", "checkpoint");
  const bool portfolio = options.algorithm == Algorithm::portfolio || !options.members.empty();
  if (portfolio && !detail::allow_portfolio(options)) {
    throw InputError(
        "the portfolio and its {} go with no other {}, none of its settings, no {} and no {}",
        option_name("members"), option_name("algorithm"), option_name("sample"),
        option_name("migration_interval"));
  }
}

RunSpec spec_of(const Options& options) {
  RunSpec spec;
  spec.time_limit = detail::time_limit_of(options);
  if (options.sample) spec.most_seconds = options.longest_sample;
  spec.checkpoint_interval = options.checkpoint_interval.value_or(kNoTimeLimit);
  spec.migration_interval = options.migration_interval.value_or(kNoTimeLimit);
  spec.goal.iterations = options.iterations.value_or(kForever);
  spec.goal.race = options.sample                              ? Race::none
                   : options.iterations || !options.time_limit ? Race::earliest
                                                               : Race::first;
  return spec;
}

double bound_seconds(const Options& options) {
  if (options.bound_time) return *options.bound_time;
  return has_limit(options) ? std::min(5.0, options.time_limit.value_or(kNoTimeLimit) / 20) : 0.5;
}

/// The best of the available starts. The time that Frank-Wolfe takes is deducted from `spec`'s
/// limit.
Permutation choose_start(const Formulation& formulation, const Options& options, RunSpec& spec,
                         Call& call) {
  if (options.resume != nullptr) return options.resume->start;
  Permutation start = options.start.empty() ? formulation.feasible_start().value_or(Permutation())
                                            : formulation.encode(options.start);
  if (!options.frank_wolfe) return start;
  const Region region("qapx::qap::frank_wolfe");
  const Problem& problem = formulation.problem();
  const Stopwatch watch;
  const double allowed = spec.time_limit / 2;
  const auto relaxed = frank_wolfe(problem, *options.frank_wolfe,
                                   [&] { return watch.seconds() > allowed || call.stopped(); });
  spec.time_limit -= std::min(allowed, watch.seconds());
  return relaxed && (start.empty() || cost(problem, *relaxed) < cost(problem, start)) ? *relaxed
                                                                                      : start;
}

/// The options' setup, or that of rank 0's checkpoint.
parallel::SolverSetup agreed_setup(const Communicator& ranks, const Options& options) {
  const auto [load, launch, teams] = options.tuning;
  parallel::SolverSetup setup{options.algorithm, {}, options.searches, load, launch, teams,
                              options.parameters};
  std::optional<Params> saved;
  ranks.on_root([&] {
    if (options.resume == nullptr) return;
    detail::require_same_course("the checkpoint", options, *options.resume);
    saved = make_params(options.resume->algorithm, {}, {}, options.resume->settings);
    setup.searches = std::max(options.resume->searches, options.searches);
  });
  ranks.broadcast(saved);
  if (!saved) return setup;
  ranks.broadcast(setup.searches);
  setup.algorithm = saved->algorithm;
  setup.overrides = parse_overrides(to_settings(*saved));
  return setup;
}

/// Hands rank 0's result to all ranks, and ends the call.
Result conclude(const Communicator& ranks, Result result, const Call& call, const Stopwatch& work) {
  result.seconds = work.seconds();
  const auto share = [&](auto&... values) { (ranks.broadcast(values), ...); };
  // A copy, since Result's own members may lie in the tail padding of its base.
  Plan plan = result;
  share(plan, result.cost, result.reached_target, result.proven_optimal, result.gap_percent,
        result.stopped, result.iterations, result.evaluations, result.seconds, result.vote_seconds,
        result.proof, result.found_seconds, result.searches_at_best);
  static_cast<Plan&>(result) = plan;
  ranks.broadcast_resized(result.assignment);
  ranks.broadcast_resized(result.stop_reason);
  std::size_t count = result.alternatives.size();
  ranks.broadcast(count);
  result.alternatives.resize(count);
  for (auto& [cost, assignment, proven] : result.alternatives) {
    share(cost, proven);
    ranks.broadcast_resized(assignment);
  }
  call.finish();
  return result;
}

bool takes_portfolio(const Formulation& formulation, const Options& options) {
  constexpr std::int64_t kMostSearches = 16;
  if (options.resume != nullptr) return options.resume->algorithm == Algorithm::portfolio;
  if (options.algorithm || !options.members.empty()) return detail::allow_portfolio(options);
  if (!detail::allow_portfolio(options) || !detail::prefers_portfolio(formulation)) return false;
  // A user who gives iterations, or more than kMostSearches searches, means the dense searches.
  if (!options.iterations && options.searches <= kMostSearches) return true;
  if (options.on.note) {
    options.on.note(fmt::format(
        "{} keeps to the dense searches; {} portfolio suits this problem better",
        option_name(options.iterations ? "iterations" : "searches"), option_name("algorithm")));
  }
  return false;
}

Result solve_as_sparse(const Executor& executor, const Formulation* formulation,
                       const Options& options, Call& call, const Stopwatch& work) {
  SparseInstance sparse;
  detail::PortfolioInput input{&sparse};
  executor.ranks().on_root([&] {
    RunSpec spec = spec_of(options);
    if (options.resume == nullptr && (options.frank_wolfe || !options.start.empty())) {
      const Permutation start = choose_start(*formulation, options, spec, call);
      if (!start.empty()) input.start = formulation->decode(start);
    }
    const detail::Aim aim = detail::choose_aim(*formulation, options, bound_seconds(options),
                                               [&] { return call.stopped(); });
    sparse = detail::sparse_form(formulation->instance(), input.inverted);
    validate(sparse);
    input.objective = [formulation](const Assignment& a) { return formulation->objective(a); };
    input.target = aim.target;
    input.best_known = aim.best_known;
    if (aim.lower_bound) input.bound = formulation->to_bound(*aim.lower_bound);
  });
  return detail::solve_by_portfolio(executor, std::move(input), options, call, work);
}

/// Whether to solve a sparse instance in dense form. Small problems go to the dense searches, which
/// also prove the smallest ones optimal.
bool needs_dense_form(const SparseInstance& instance, const Options& options) {
  if (detail::insists_on_proof(options) || options.top > 0) return true;
  if (options.resume != nullptr) return options.resume->algorithm != Algorithm::portfolio;
  if (!detail::allow_portfolio(options) || options.frank_wolfe) return true;
  return instance.locations() <= kMaxExhaustiveSize && !options.algorithm &&
         options.members.empty();
}

void describe_run(JobRecord& job, std::uint64_t content, bool maximize, const Options& options,
                  const Plan& plan) {
  describe(job, options, plan);
  job.fingerprint = fmt::format("{:016x}", content);
  job.maximize = maximize;
}

}  // namespace

void describe(JobRecord& job, const Options& options, const Plan& plan) {
  job.workload = "qap";
  job.algorithm = name_of(plan.params.algorithm);
  job.parameters = to_settings(plan.params);
  if (detail::insists_on_proof(options)) job.parameters["exact"] = "true";
  if (!options.start.empty()) job.parameters["start"] = "given";
  if (!options.members.empty())
    job.parameters["members"] = fmt::format("{}", fmt::join(options.members, ","));
  if (options.top > 1) job.parameters["top"] = std::to_string(options.top);
  if (options.frank_wolfe) job.parameters["start"] = "frank-wolfe";
  if (options.migration_interval) {
    job.parameters["migration-interval"] = to_string(*options.migration_interval);
  }
  job.target = plan.target;
  job.time_limit = options.time_limit < kNoTimeLimit ? options.time_limit.value_or(0) : 0;
  job.iteration_limit = options.iterations.value_or(0);
  job.searches = std::max<std::int64_t>(1, plan.searches);
  job.sampled = options.sample;
  job.seed = plan.seed;
}

Result solve(const Executor& executor, const Formulation* formulation, const Options& options) {
  if (options.top != 0) {
    ConstrainedInstance instance;
    executor.ranks().on_root([&] { instance.base = formulation->instance(); });
    return solve(executor, instance, options);
  }
  Call call(executor, "qapx::qap::solve", options.stop, parallel::detail::searches_need_kokkos());
  const Communicator& ranks = executor.ranks();
  const Stopwatch work;
  ranks.agree([&] { check(options); });
  bool proves = false;
  ranks.on_root([&] { proves = detail::wants_proof(executor, *formulation, options); });
  ranks.broadcast(proves);
  if (proves) {
    return conclude(ranks, detail::solve_with_proof(executor, formulation, options, call, work),
                    call, work);
  }
  bool portfolio = false;
  ranks.on_root([&] { portfolio = takes_portfolio(*formulation, options); });
  ranks.broadcast(portfolio);
  if (portfolio) {
    return conclude(ranks, solve_as_sparse(executor, formulation, options, call, work), call, work);
  }

  RunSpec spec = spec_of(options);
  std::optional<detail::Aim> aim;  // On rank 0, as is the tally.
  ranks.on_root([&] {
    spec.goal.start = choose_start(*formulation, options, spec, call);
    aim.emplace(detail::choose_aim(*formulation, options, bound_seconds(options),
                                   [&] { return call.stopped(); }));
    spec.goal.target = aim->stop_cost();
    spec.goal.seed = options.resume != nullptr ? options.resume->seed
                     : options.seed            ? *options.seed
                                               : std::random_device()();
  });
  Problem copy;
  if (ranks.is_root() && ranks.size() > 1) copy = formulation->problem();
  parallel::broadcast(ranks, copy);
  const Problem& problem = ranks.size() > 1 ? copy : formulation->problem();
  ranks.broadcast(spec.goal.seed);
  ranks.broadcast(spec.goal.target);
  ranks.broadcast(spec.time_limit);
  ranks.broadcast_resized(spec.goal.start);

  parallel::QapSolver solver(ranks, executor.devices(), problem, agreed_setup(ranks, options));
  if (!has_limit(options)) {
    const std::int64_t usual = default_iterations(solver.params(), solver.model(),
                                                  solver.division().searches, backend_is_gpu());
    const bool aims = options.target || options.gap || options.sample;
    spec.goal.iterations =
        std::llround(std::ceil(options.effort * usual * (aims ? detail::kEffortFactor : 1)));
    spec.most_iterations = detail::kEffortFactor * spec.goal.iterations;
  }
  std::optional<detail::Tally> tally;
  ranks.on_root([&] {
    tally.emplace(*aim, solver, spec, options.on, options.resume);
    if (options.on.started) options.on.started(tally->result());
  });

  const parallel::RunCallbacks callbacks{
      [&](double seconds, Cost best) {
        if (!options.on.progress) return;
        if (const auto news = tally->progress(seconds, best)) call.tell(options.on.progress, *news);
      },
      [&](const RunResult& run) { tally->add(run, spec.goal.seed); },
      [&](const Snapshot& snapshot) { call.tell(options.on.checkpoint, snapshot); },
      [&] { return call.stopped(); }};
  const std::uint64_t seed = spec.goal.seed;
  for (std::int64_t run = 0; run < options.runs; ++run) {
    spec.goal.seed = detail::run_seed(seed, run);
    if (solver.run(spec, callbacks, options.resume).reason == StopReason::signal) break;
  }

  return conclude(ranks, tally ? std::move(tally->result()) : Result(), call, work);
}

Result solve(const Executor& executor, const Instance& instance, const Options& options) {
  std::optional<Formulation> formulation;
  executor.ranks().on_root([&] { formulation.emplace(instance); });
  return solve(executor, formulation ? &*formulation : nullptr, options);
}

void describe(JobRecord& job, const Formulation& formulation, const Options& options,
              const Plan& plan) {
  describe_run(job, fingerprint(formulation.problem()), formulation.instance().maximize, options,
               plan);
}

Result solve(const Executor& executor, const SparseInstance& instance, const Options& options) {
  const Stopwatch work;
  const Communicator& ranks = executor.ranks();
  std::optional<Formulation> formulation;
  ranks.agree([&] { check(options); });
  ranks.on_root([&] {
    validate(instance);
    if (!options.start.empty()) require_feasible(instance, options.start);
    if (!needs_dense_form(instance, options)) return;
    if (instance.locations() > kMaxSize) {
      if (options.exact) throw detail::too_large_to_prove(instance.locations());
      if (options.top > 0)
        throw InputError("{} takes at most {} locations", option_name("top"), kMaxSize);
      throw InputError("{} locations are beyond the limit of {} for any {} but the portfolio",
                       instance.locations(), kMaxSize, option_name("algorithm"));
    }
    formulation.emplace(to_dense(instance));
  });
  bool dense = formulation.has_value();
  ranks.broadcast(dense);
  if (dense) return solve(executor, formulation ? &*formulation : nullptr, options);

  Call call(executor, "qapx::qap::solve", options.stop, parallel::detail::searches_need_kokkos());
  const auto evaluate = [&](const Assignment& assignment) {
    return objective(instance, assignment);
  };
  const detail::PortfolioInput input{&instance, false, options.start, evaluate, options.target};
  return conclude(ranks, detail::solve_by_portfolio(executor, input, options, call, work), call,
                  work);
}

void describe(JobRecord& job, const SparseInstance& instance, const Options& options,
              const Plan& plan) {
  describe_run(job, fingerprint(instance), instance.maximize, options, plan);
}

Result solve(const Executor& executor, const ConstrainedInstance& instance,
             const Options& options) {
  Call call(executor, "qapx::qap::solve", options.stop, parallel::detail::searches_need_kokkos());
  const Stopwatch work;
  executor.ranks().agree([&] { check(options); });
  return conclude(executor.ranks(),
                  detail::solve_constrained(executor, instance, options, call, work), call, work);
}

void describe(JobRecord& job, const ConstrainedInstance& instance, const Options& options,
              const Plan& plan) {
  describe_run(job, fingerprint(instance), instance.base.maximize, options, plan);
}

}  // namespace qapx::qap
