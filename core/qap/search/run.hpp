// What one run of the solver is asked to do, what it gives back, and what a checkpoint holds.
#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "qapx/core/qap/exact/proof_state.hpp"
#include "qapx/core/qap/search/pool.hpp"

namespace qapx::qap {

inline constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();

struct Improvement {
  double seconds;
  Cost cost;
};

/// A run under way. Nothing in it depends on how the searches are spread over ranks.
struct Snapshot {
  Algorithm algorithm = Algorithm::tabu;
  Settings settings;
  std::int64_t searches = 0;
  std::uint64_t seed = 0;
  double seconds = 0;
  Permutation start;
  std::vector<Improvement> trace;
  SearchState state;
  /// Set if the run is a proof. `start` is then its best permutation, and it has no searches.
  std::optional<ProofState> proof{};
};

/// Throws InputError unless the state has the shape that `footprint` describes, for size `n`.
void check_state(const Snapshot& snapshot, int n, const Footprint& footprint);

struct RunSpec {
  Goal goal;
  double time_limit = kNoTimeLimit;
  double checkpoint_interval = kNoTimeLimit;
  double migration_interval = kNoTimeLimit;  ///< For `memetic`.
  /// A run that ends its iterations soon after an improvement gets more, up to this many in all.
  std::int64_t most_iterations = 0;
  /// If at least a twentieth of the searches have hit the target at `time_limit`, the limit is
  /// raised to this.
  double most_seconds = 0;
};

enum class StopReason { target, iterations, time_limit, signal };

/// The best permutation of a run or, under Race::none, of one search.
struct Answer {
  Finding finding;  ///< Its cost has been recomputed on the host.
  Permutation permutation;
  int rank = 0;
  double seconds = 0;
};

struct RunResult {
  /// The winner, with the effort of all searches: their summed evaluations and restarts, and their
  /// mean iterations unless the target was hit.
  Answer best;
  StopReason reason = StopReason::iterations;
  std::vector<Improvement> trace;
  std::vector<Answer> samples;  ///< Under Race::none, every search's own.
  double stop_latency = 0;      ///< Seconds from the first hit until the last rank had stopped.
  double vote_seconds = 0;      ///< The most that any rank spent voting instead of searching.
  std::int64_t searches_at_best = 0;
};

}  // namespace qapx::qap
