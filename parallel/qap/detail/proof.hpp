// Branch and bound on all ranks and devices.
//
// Each rank's workers share one frontier. Its calling thread only votes: on the best cost, on
// whether all frontiers are empty, and on a meeting, at which idle ranks steal nodes.
#pragma once

#include "qapx/core/qap/exact/detail/census.hpp"
#include "qapx/core/qap/search/run.hpp"
#include "qapx/executor.hpp"

namespace qapx::qap::detail {

/// The job's view of its proof.
struct ProofStatus {
  double seconds = 0;
  Cost cost = 0;
  Cost bound = 0;
  DepthTally done;
  std::int64_t open = 0;
  Forecast left;
  bool is_sampled = false;  ///< Whether the probes have reached the bottom of the tree.
  double devices = 1;       ///< The GPUs or cores at work.

  [[nodiscard]] std::int64_t nodes() const { return done.nodes + done.enumerated; }
  [[nodiscard]] double seconds_left() const { return left.seconds / devices; }
};

/// Times count from the start of the run, which may be long before that of this job.
struct ProofSpec {
  double spent = 0;
  double time_limit = kNoTimeLimit;
  /// After this time, the proof continues only if it is forecast to end within the limit.
  double patience = kNoTimeLimit;
  double checkpoint_interval = kNoTimeLimit;
  std::optional<std::size_t> memory{};  ///< For each rank's open nodes.
};

/// All but `stop` are called on rank 0 alone. None may throw.
struct ProofCallbacks {
  std::function<void(const ProofStatus&)> progress;
  /// Called at each checkpoint interval and at the end, if an interval is set.
  std::function<void(const ProofStatus&, const Permutation& best, const ProofState&)> checkpoint;
  std::function<void(std::string_view)> handicap;  ///< Why the DNN bound is not used.
  std::function<bool()> stop;
};

struct ProofResult {
  ProofStatus status;  ///< Its bound is its cost if the proof is complete.
  Permutation best;
  bool stopped = false;
  ProofState state;  ///< On rank 0.
};

/// Collective, with the same problem and spec on all ranks. Only rank 0's `start` and `resume` are
/// read. A proof is complete only if its closed nodes account for every permutation.
ProofResult prove(const Executor& executor, const Problem& problem, Permutation start,
                  const ProofState* resume, const ProofSpec& spec, const ProofCallbacks& callbacks);

}  // namespace qapx::qap::detail
