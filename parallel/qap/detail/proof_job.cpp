#include "qapx/parallel/qap/detail/proof_job.hpp"

#include "qapx/core/qap/search/exhaustive.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"
#include "qapx/parallel/qap/detail/proof.hpp"
#include "qapx/parallel/qap/detail/tally.hpp"
#include "qapx/parallel/qap/detail/workforce.hpp"

namespace qapx::qap::detail {
namespace {

using parallel::detail::Call;

/// The share of a run's time after which an attempt at a proof ends, unless it is forecast to
/// finish. A large problem needs its time for the search, so the attempt serves only to raise the
/// bound.
double attempt_share(int size) { return size <= 32 ? 0.35 : 0.12; }

/// Seconds for the first search. They are few beside those of any proof of that size.
double first_search_seconds(int size, double time_left) {
  const double wanted = std::pow(size, 4) * (backend_is_gpu() ? 1e-7 : 5e-7);
  return std::max(1e-3, std::min({wanted, 60.0, time_left / 20}));
}

class ProofJob {
 public:
  ProofJob(const Executor& executor, const Formulation* formulation, const Options& options,
           Call& call, const Stopwatch& began)
      : executor_(executor),
        ranks_(executor.ranks()),
        formulation_(formulation),
        options_(options),
        call_(call),
        began_(began),
        limit_(options.time_limit.value_or(kNoTimeLimit)) {}

  Result run() {
    ranks_.on_root([&] { prepare(); });
    parallel::broadcast(ranks_, problem_);
    ranks_.broadcast(limit_);  // Only rank 0 knows that a checkpoint has lifted a default.
    ranks_.broadcast(spent_);
    ranks_.broadcast(insists_);
    const Options first = first_options();
    search(first);
    if (!first.start.empty()) offer(first.start);
    const ProofResult proof = branch_and_bound();
    bool goes_on = !insists_ && !result_.stopped && proof.status.bound < proof.status.cost &&
                   seconds() < 0.99 * limit_;
    ranks_.broadcast(goes_on);
    if (goes_on) search(later_options());
    ranks_.on_root([&] { conclude(proof); });
    return std::move(result_);
  }

 private:
  [[nodiscard]] double seconds() const { return spent_ + began_.seconds(); }

  void prepare() {
    problem_ = formulation_->problem();
    best_known_ = recognise(*formulation_);
    if (problem_.size() > kMaxLiftedSize) throw too_large_to_prove(problem_.size());
    const Snapshot* const saved = options_.resume;
    resumed_ = resumes_proof(options_) ? &*saved->proof : nullptr;
    insists_ = insists_on_proof(options_);
    if (saved != nullptr) spent_ = saved->seconds;
    if (resumed_ == nullptr) return;
    if (std::ssize(saved->start) != problem_.size() || !is_permutation(saved->start))
      throw InputError("the checkpoint is damaged: its best answer is no permutation");
    for (const auto [when, cost] : saved->trace) improve(when, cost);
  }

  /// The options of a plain search, which ignores the best-known cost and writes no checkpoints.
  Options plain_options(double offset) {
    Options plain = options_;
    plain.exact = plain.stop_at_best_known = false;
    plain.checkpoint_interval.reset();
    plain.stop = [this] { return call_.stopped(); };
    plain.on = {};
    if (options_.on.progress) {
      plain.on.progress = [this, offset](Progress progress) {
        progress.seconds += offset;
        call_.tell(options_.on.progress, progress);
      };
    }
    plain.on.run_ended = [this, offset](const Result&, std::span<const RunRecord> records) {
      for (const RunRecord& record : records) {
        for (const TracePoint& point : record.trace)
          add_point({offset + point.seconds, point.cost});
        record_.evaluations += record.evaluations;
        record_.restarts += record.restarts;
        record_.iterations += record.iterations;
      }
    };
    return plain;
  }

  Options first_options() {
    bool resumes_search = options_.resume != nullptr && resumed_ == nullptr;
    ranks_.broadcast(resumes_search);
    Options plain = plain_options(resumes_search ? 0 : spent_);
    plain.time_limit = first_search_seconds(problem_.size(), limit_ - spent_);
    plain.bound_time = plain.time_limit;
    if (resumes_search) *plain.time_limit += spent_;
    if (resumed_ != nullptr) {
      plain.start = formulation_->decode(options_.resume->start);
      plain.seed = options_.resume->seed;
    }
    if (!resumes_search) plain.resume = nullptr;
    plain.on.started = options_.on.started;
    return plain;
  }

  Options later_options() {
    double left = limit_ - seconds();
    ranks_.broadcast(left);
    Options plain = plain_options(limit_ - left);
    plain.time_limit = std::max(left, 1e-3);
    plain.bound_time = 0;
    plain.start = result_.assignment;
    plain.seed = run_seed(result_.seed, 1);
    return plain;
  }

  /// A search may end worse than it started, as the portfolio compares costs as doubles. Nodes were
  /// closed by the best cost so far, so that answer must stay.
  void offer(const Assignment& assignment) {
    if (!ranks_.is_root()) return;
    const auto cost_of = [&](const Assignment& a) {
      return cost(problem_, formulation_->encode(a));
    };
    if (cost_of(assignment) < cost_of(result_.assignment)) result_.assignment = assignment;
  }

  void search(const Options& plain) {
    Result found = solve(executor_, formulation_, plain);
    if (result_.runs.empty()) {
      result_ = searched_ = std::move(found);
      return;
    }
    offer(found.assignment);
    searched_ = found;
    result_.stopped = found.stopped;
    result_.vote_seconds += found.vote_seconds;
    result_.runs[0].rank = found.runs[0].rank;
    result_.runs[0].search = found.runs[0].search;
  }

  ProofResult branch_and_bound() {
    ProofSpec spec{seconds(), limit_};
    if (!insists_) {
      spec.time_limit = 0.95 * limit_;
      spec.patience = attempt_share(problem_.size()) * limit_;
    }
    spec.checkpoint_interval = options_.checkpoint_interval.value_or(kNoTimeLimit);
    spec.memory = options_.proof_memory;
    const ProofCallbacks callbacks{
        [this](const ProofStatus& status) { show(status); },
        [this](const ProofStatus& status, const Permutation& best, const ProofState& state) {
          save(status, best, state);
        },
        [this](std::string_view why) {
          if (insists_) warn(fmt::format("the proof goes without the DNN bound: {}", why));
        },
        [this] { return result_.stopped || call_.stopped(); }};
    const Permutation start =
        ranks_.is_root() ? formulation_->encode(result_.assignment) : Permutation();
    const ProofResult proof = prove(executor_, problem_, start, resumed_, spec, callbacks);
    result_.stopped = proof.stopped;
    if (ranks_.is_root()) {
      result_.assignment = formulation_->decode(proof.best);
      improve(proof.status.seconds, proof.status.cost);
    }
    return proof;
  }

  void warn(const std::string& text) { call_.tell(options_.on.warning, text); }

  void add_point(TracePoint point) {
    const double sign = formulation_->instance().maximize ? -1 : 1;
    if (record_.trace.empty() || sign * point.cost < sign * record_.trace.back().cost)
      record_.trace.push_back(point);
  }

  void improve(double when, Cost cost) {
    add_point({when, to_double(formulation_->to_objective(cost))});
  }

  [[nodiscard]] ProofProgress proof_progress(const ProofStatus& status) const {
    const auto spent = 1e-9 * static_cast<double>(status.done.nanoseconds);
    return {.bound = formulation_->to_bound(status.bound),
            .nodes = status.nodes(),
            .dnn_nodes = status.done.relaxed,
            .dnn_iterations = status.done.iterations,
            .open_nodes = status.open,
            .is_sampled = status.is_sampled,
            .seconds_left = status.seconds_left(),
            .device_hours = (spent + status.left.seconds) / 3600,
            .expected_nodes = static_cast<double>(status.nodes()) + status.left.nodes};
  }

  void show(const ProofStatus& status) {
    constexpr double kLongProof = 60;
    improve(status.seconds, status.cost);
    const Number cost = formulation_->to_objective(status.cost);
    const ProofProgress proof = proof_progress(status);
    if (status.seconds >= shown_at_ + kProgressInterval / 2 || status.cost < shown_cost_) {
      call_.tell(options_.on.progress,
                 Progress{0, status.seconds, cost, gap_from(best_known_, cost), proof});
      shown_at_ = status.seconds;
      shown_cost_ = status.cost;
    }
    if (!insists_ || has_estimated_ || !proof.is_sampled || proof.seconds_left < kLongProof) return;
    has_estimated_ = true;
    call_.tell(
        options_.on.note,
        fmt::format("a sample of the tree puts the proof at {:.2g} {}-hours and {:.2g} nodes",
                    proof.device_hours, backend_is_gpu() ? "GPU" : "core", proof.expected_nodes));
  }

  void save(const ProofStatus& status, const Permutation& best, const ProofState& state) {
    Snapshot snapshot{result_.params.algorithm,
                      to_settings(result_.params),
                      0,
                      result_.seed,
                      status.seconds,
                      best,
                      {},
                      {},
                      state};
    for (const ProofPoint& point : state.trace)
      snapshot.trace.push_back({point.seconds, point.cost});
    call_.tell(options_.on.checkpoint, snapshot);
  }

  [[nodiscard]] Columns proof_table(std::span<const ProofPoint> trace) const {
    std::vector<double> seconds;
    std::vector<double> bounds;
    std::vector<double> costs;
    std::vector<std::int64_t> nodes;
    for (const ProofPoint& point : trace) {
      seconds.push_back(point.seconds);
      bounds.push_back(to_double(formulation_->to_bound(point.bound)));
      costs.push_back(to_double(formulation_->to_objective(point.cost)));
      nodes.push_back(point.nodes);
    }
    return {{"seconds", seconds}, {"bound", bounds}, {"cost", costs}, {"nodes", nodes}};
  }

  void conclude(const ProofResult& proof) {
    Result& result = result_;
    const Cost reached = cost(problem_, formulation_->encode(result.assignment));
    const bool closed = reached == proof.status.bound;
    result.cost = formulation_->objective(result.assignment);
    result.bound = formulation_->to_bound(proof.status.bound);
    result.proven_optimal = result.reached_target =
        closed && is_exact_enough(*formulation_, result.cost);
    if (closed && !result.proven_optimal) {
      warn(fmt::format("the entries had to be rounded, so the proof holds only to within {:.2g}",
                       2 * formulation_->scaling().error));
    }
    result.stopped = result.stopped && !closed;
    result.stop_reason = closed           ? reason_at_bound(*formulation_)
                         : result.stopped ? "signal"
                                          : "time_limit";
    result.gap_percent = gap_from(best_known_, result.cost);
    result.iterations = record_.iterations;
    result.found_seconds = record_.trace.back().seconds;
    result.searches_at_best = searched_.cost == result.cost ? searched_.searches_at_best : 0;
    result.evaluations = record_.evaluations;
    result.proof = proof_progress(proof.status);
    result.proof_depths = proof.state.depths;
    while (!result.proof_depths.empty() && result.proof_depths.back().nodes == 0)
      result.proof_depths.pop_back();

    record_.seed = result.seed;
    record_.seconds = seconds();
    record_.cost = result.cost;
    record_.reached_target = result.reached_target;
    record_.stop_reason = result.stop_reason;
    record_.rank = result.runs[0].rank;
    record_.search = result.runs[0].search;
    for (const int location : result.assignment) record_.permutation.push_back(location + 1);
    result.runs = {brief(record_)};
    result.stop_latencies = {0};
    record_.tables["proof"] = proof_table(proof.state.trace);
    // A proof that was complete before this job began is in the log already.
    const bool is_news = resumed_ == nullptr || !resumed_->open.empty();
    if (options_.on.run_ended) options_.on.run_ended(result, {&record_, is_news ? 1U : 0U});
  }

  const Executor& executor_;
  const parallel::Communicator& ranks_;
  const Formulation* formulation_;
  const Options& options_;
  Call& call_;
  const Stopwatch& began_;
  double limit_;
  Problem problem_;
  double spent_ = 0;      ///< Seconds spent before the checkpoint that this job resumes.
  bool insists_ = false;  ///< Whether the proof is required, not only attempted.
  Result result_;
  Result searched_;  ///< The result of the last search.
  // These are on rank 0 alone.
  const ProofState* resumed_ = nullptr;
  std::optional<BestKnown> best_known_;  ///< For the gap that is shown, and nothing else.
  RunRecord record_;
  double shown_at_ = 0;
  Cost shown_cost_ = kNoCost;
  bool has_estimated_ = false;
};

}  // namespace

InputError too_large_to_prove(int size) {
  return InputError("{} takes at most {} locations without a pin, not {}", option_name("exact"),
                    kMaxLiftedSize, size);
}

bool wants_proof(const Executor& executor, const Formulation& formulation, const Options& options) {
  if (insists_on_proof(options)) return true;
  const int size = formulation.problem().size();
  if (!leaves_room_for_bounds(formulation, options) || options.bound_time ||
      !(options.time_limit.value_or(kNoTimeLimit) < kNoTimeLimit) || size <= kMaxExhaustiveSize)
    return false;
  // A caller who sets any option of the search wants to observe it, so no proof is attempted.
  const bool is_plain = options.stop_at_best_known && options.runs == 1 && !options.algorithm &&
                        options.searches == 0 && options.members.empty() && !options.frank_wolfe &&
                        settings_of(options.parameters).empty() && options.resume == nullptr &&
                        !options.checkpoint_interval && !options.migration_interval;
  constexpr int kEnumerable = 16;
  constexpr double kGpuStart = 0.5;
  const double seconds =
      attempt_share(size) * *options.time_limit - (backend_is_gpu() ? kGpuStart : 0);
  return is_plain && (size <= kEnumerable || !dnn_obstacle(executor.devices(), size, seconds));
}

Result solve_with_proof(const Executor& executor, const Formulation* formulation,
                        const Options& options, Call& call, const Stopwatch& began) {
  return ProofJob(executor, formulation, options, call, began).run();
}

}  // namespace qapx::qap::detail
