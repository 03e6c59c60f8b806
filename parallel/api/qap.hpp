// The quadratic assignment problem in one call.
//
//   const qapx::qap::Result result = qapx::qap::solve(instance, {.time_limit = 5});
//
// Indices count from 0. Bad input throws InputError, on all ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/qap/exact/certificate.hpp"
#include "qapx/core/qap/model/constrained_instance.hpp"
#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/core/qap/model/frank_wolfe.hpp"
#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/core/qap/search/run.hpp"
#include "qapx/core/run_record.hpp"
#include "qapx/executor.hpp"

namespace qapx::qap {

/// What is settled before the search starts.
struct Plan {
  Params params;
  std::uint64_t seed = 0;
  std::int64_t searches = 0;  ///< 0 if the problem needs none.
  std::size_t bytes_per_search = 0;
  std::int64_t idle_devices = 0;
  std::optional<Number> target;
  std::optional<Cost> best_known;  ///< If the instance is a published benchmark.
  std::optional<Number> bound;     ///< Lower, or upper when maximizing.
};

/// What one member of the portfolio did, over all ranks and runs.
struct MemberRecord {
  std::string name;
  std::int64_t trials = 0;
  double seconds = 0;          ///< Summed over the searches.
  std::optional<Number> cost;  ///< The best that it found, if any.
};

/// How far branch and bound has come. A resumed proof counts all its earlier jobs too.
struct ProofProgress {
  Number bound;
  std::int64_t nodes = 0;
  std::int64_t dnn_nodes = 0;  ///< The nodes for which the DNN bound was computed.
  std::int64_t dnn_iterations = 0;
  std::int64_t open_nodes = 0;
  /// Whether a sample has reached the bottom of the tree. Until then, the three estimates below are
  /// too low.
  bool is_sampled = false;
  double seconds_left = 0;  ///< On this job's devices.
  double device_hours = 0;  ///< Of the whole proof, on one GPU or one core.
  double expected_nodes = 0;
};

struct Alternative {
  Number cost;
  Assignment assignment;
  /// Whether this layout and all before it are proved to be the best ones that differ by at least
  /// Options::apart.
  bool proven = false;
};

struct Result : Plan {
  Number cost;
  Assignment assignment;        ///< The location of each facility.
  bool reached_target = false;  ///< Whether the target was reached, or without a target the bound.
  bool proven_optimal = false;
  std::optional<double> gap_percent;  ///< From the best-known cost.
  /// Why the best run ended: "target", "optimal", "stalled", "iterations", "time_limit", "signal"
  /// (for `stop`) or "rounding". The last means that the optimum of the rounded entries was found,
  /// but that they were rounded too much to prove it optimal for the instance.
  std::string stop_reason;
  bool stopped = false;          ///< Whether `stop` ended the job.
  std::int64_t iterations = 0;   ///< Of the best run, as in RunRecord.
  std::int64_t evaluations = 0;  ///< Of all runs.
  double seconds = 0;
  double vote_seconds = 0;
  // These are on rank 0 alone. The records have no permutation and no trace.
  std::vector<RunRecord> runs;
  std::vector<double> stop_latencies;
  std::vector<MemberRecord> members{};  ///< If the portfolio ran.
  std::vector<DepthTally> proof_depths{};
  /// Set if a proof was attempted. This and the members below are on all ranks.
  std::optional<ProofProgress> proof{};
  double found_seconds = 0;           ///< When the best run found its answer.
  std::int64_t searches_at_best = 0;  ///< The searches of the best run that reached its cost.
  /// With `top`: the layouts from the best on, the answer first.
  std::vector<Alternative> alternatives{};
};

struct Progress {
  std::int64_t run = 0;
  double seconds = 0;  ///< Of this run.
  Number cost;         ///< Its best so far.
  std::optional<double> gap_percent;
  std::optional<ProofProgress> proof{};  ///< While one is under way.
};

/// All are called on rank 0's calling thread. An exception from `progress` or `checkpoint` stops
/// the job, and `solve` then rethrows it on rank 0. After an exception from the others, `solve`
/// throws on all ranks.
struct Callbacks {
  /// After each improvement, and ten times a second.
  std::function<void(const Progress&)> progress{};
  std::function<void(const Plan&)> started{};
  /// Gets the result so far, and the run's full records for a log. Their permutations count from 1.
  std::function<void(const Result&, std::span<const RunRecord>)> run_ended{};
  /// At the checkpoint interval, and when the run ends.
  std::function<void(const Snapshot&)> checkpoint{};
  std::function<void(std::string_view)> note{};
  std::function<void(std::string_view)> warning{};
};

/// How the searches are laid on the devices, as `qapx tune` finds it.
struct Tuning {
  double load = 1;    ///< How many times over the devices are filled.
  double launch = 1;  ///< A factor on the length of a launch.
  TeamChoice teams{};
};

/// With neither `time_limit` nor `iterations`, a run ends when more search is unlikely to help.
/// The options are the same on all ranks, but only rank 0's starts, `resume` and `seed` are read.
struct Options {
  std::optional<double> time_limit{};        ///< Seconds a run; infinity for no end.
  std::optional<std::int64_t> iterations{};  ///< The iterations of each search.
  double effort = 1;                         ///< A factor on the length of a run that has neither.
  std::optional<Number> target{};
  /// A target, in percent from the best-known cost or else from the bound.
  std::optional<double> gap{};
  bool stop_at_best_known = true;
  std::optional<std::uint64_t> seed{};  ///< Random by default.
  std::optional<Algorithm> algorithm{};
  Overrides parameters{};
  std::int64_t searches = 0;  ///< Over the whole job; 0 fills the devices.
  std::int64_t runs = 1;
  /// Each search runs until it reaches the target itself, and counts as a run.
  bool sample = false;
  Assignment start{};                       ///< A first layout. The answer is never worse than it.
  std::optional<FrankWolfe> frank_wolfe{};  ///< Another start, found in half the time or less.
  std::optional<double> bound_time{};       ///< Seconds that the bound may take; 0 skips it.
  std::optional<double> migration_interval{};
  std::optional<double> checkpoint_interval{};
  const Snapshot* resume = nullptr;  ///< It decides the seed, the algorithm and its parameters.
  Tuning tuning{};
  Callbacks on{};
  /// Called on every rank about once a millisecond. True ends the job with its best answer so far.
  std::function<bool()> stop{};
  /// The members that the portfolio may use, by name. By default all that suit the problem.
  std::vector<std::string> members{};
  /// Goes on until the answer is proved optimal, or until `time_limit`. The other options then
  /// shape the search for the first answer. To `resume` a proof's checkpoint implies it.
  bool exact = false;
  std::optional<std::size_t> proof_memory{};  ///< Bytes of host memory for each rank's open nodes.
  /// How many of the best layouts to find, up to kMostAlternatives. The first gets half the time.
  int top = 0;
  int apart = 1;  ///< The least number of facilities in which any two of them differ.
  /// If a twentieth of a `sample`'s searches have reached the target at `time_limit`, the sample
  /// may go on until this many seconds have passed.
  double longest_sample = 0;
};

inline constexpr int kMostAlternatives = 1000;

/// Solves rank 0's instance. All ranks get the result.
Result solve(const Executor& executor, const Instance& instance, const Options& options = {});

/// The same for an instance that is formulated already. The pointer is read on rank 0.
Result solve(const Executor& executor, const Formulation* formulation, const Options& options = {});

/// In this process alone, without MPI.
inline Result solve(const Instance& instance, const Options& options = {}) {
  return solve(Executor(), instance, options);
}

/// Adds to a run log's job what was solved, and how.
void describe(JobRecord& job, const Formulation& formulation, const Options& options,
              const Plan& plan);

/// Adds only how it was solved, which needs no pass over the instance.
void describe(JobRecord& job, const Options& options, const Plan& plan);

/// Solves rank 0's sparse instance, by the portfolio. Any other `algorithm`, its parameters,
/// `sample` and `frank_wolfe` make the instance dense, and so need at most kMaxSize locations.
Result solve(const Executor& executor, const SparseInstance& instance, const Options& options = {});

inline Result solve(const SparseInstance& instance, const Options& options = {}) {
  return solve(Executor(), instance, options);
}

void describe(JobRecord& job, const SparseInstance& instance, const Options& options,
              const Plan& plan);

/// The same under constraints. A `start` that breaks one is left aside. Unless the instance has a
/// `plain_form`, the algorithm is tabu search, and `gap`, `sample` and checkpoints are refused. If
/// no layout exists, the InputError names the constraints that conflict.
Result solve(const Executor& executor, const ConstrainedInstance& instance,
             const Options& options = {});

inline Result solve(const ConstrainedInstance& instance, const Options& options = {}) {
  return solve(Executor(), instance, options);
}

void describe(JobRecord& job, const ConstrainedInstance& instance, const Options& options,
              const Plan& plan);

struct BoundProgress {
  Number bound;
  double seconds = 0;
  std::int64_t iterations = 0;
};

struct BoundOptions {
  double time_limit = 10;
  std::optional<Number> target{};  ///< A bound at which to stop.
  bool certificate = false;
  std::function<void(const BoundProgress&)> progress{};
  std::function<bool()> stop{};
};

struct BoundResult {
  Number bound;             ///< Lower, or upper when maximizing.
  std::string method;       ///< dnn, projection, gilmore-lawler, or none after an early `stop`.
  std::string obstacle;     ///< Why the DNN bound was not tried, if it was not.
  std::string stop_reason;  ///< converged, target, time_limit, or signal for a `stop`.
  bool reached_target = false;
  bool stopped = false;
  std::int64_t iterations = 0;
  double seconds = 0;
  // These are on rank 0 alone.
  std::vector<TracePoint> trace;
  std::optional<Certificate> certificate;
};

/// Finds a cost that no solution of rank 0's instance can beat. The bound is valid whenever it is
/// stopped. Only rank 0's options are read, and only its first device works. All ranks get the
/// result.
BoundResult bound(const Executor& executor, const Instance& instance,
                  const BoundOptions& options = {});

BoundResult bound(const Executor& executor, const Formulation* formulation,
                  const BoundOptions& options = {});

inline BoundResult bound(const Instance& instance, const BoundOptions& options = {}) {
  return bound(Executor(), instance, options);
}

struct BatchOptions {
  /// The iterations of each search. By default they depend on the size, unless there is a time
  /// limit.
  std::optional<std::int64_t> iterations{};
  std::optional<double> time_limit{};  ///< Of the whole batch, which its problems share evenly.
  int searches = 0;  ///< Searches per problem: by default 1 on a CPU, and more on a GPU.
  std::optional<std::uint64_t> seed{};
  std::function<bool()> stop{};  ///< Problems that have not begun then get no assignment.
};

struct BatchResult {
  std::vector<Number> costs;
  std::vector<Assignment> assignments;
  std::uint64_t seed = 0;
  int searches = 0;
  bool stopped = false;
  double seconds = 0;
};

/// Gives each of `count` instances a short tabu search. A GPU has all those of one size in flight
/// at once. `instance` is called from several threads, on whichever rank takes that number. All
/// ranks get the result, which does not depend on how many there are.
BatchResult solve_batch(const Executor& executor, std::size_t count,
                        const std::function<Instance(std::size_t)>& instance,
                        const BatchOptions& options = {});

inline BatchResult solve_batch(const Executor& executor, std::span<const Instance> instances,
                               const BatchOptions& options = {}) {
  return solve_batch(
      executor, instances.size(), [&](std::size_t k) { return instances[k]; }, options);
}

inline BatchResult solve_batch(std::span<const Instance> instances,
                               const BatchOptions& options = {}) {
  return solve_batch(Executor(), instances, options);
}

}  // namespace qapx::qap
