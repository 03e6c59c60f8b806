// The best layout of a constrained problem, on all ranks: a short search, branch and bound if that
// may end in time, and then the search again. The work has threads of its own, and the calling
// thread keeps the stop vote.
#pragma once

#include <atomic>
#include <deque>

#include "qapx/core/qap/constrained/detail/pool.hpp"
#include "qapx/core/qap/constrained/detail/tree.hpp"
#include "qapx/core/qap/search/params.hpp"
#include "qapx/parallel/qap/detail/portfolio_run.hpp"

namespace qapx::qap::detail {

/// One layout to find. Costs are the problem's, and times are on the finder's clock.
struct Errand {
  Layout start;  ///< It may be empty. Only rank 0's errand is read.
  struct Limits {
    std::uint64_t seed = 0;
    double target = -HUGE_VAL;
    std::int64_t iterations = INT64_MAX;
    double end = HUGE_VAL;
    double proof_seconds = 0;  ///< If infinite, the run ends with its proof.
  } limits;
};

struct ProofTally {
  double bound = -HUGE_VAL;
  std::int64_t nodes = 0;
  std::int64_t branches = 0;
  std::int64_t open = 0;  ///< The branches that are not finished.
  double seconds = 0;
};

/// Equal on all ranks, but for the last three members, which are on rank 0.
struct Outcome {
  [[nodiscard]] bool is_proven() const { return proof && proof->open == 0; }

  Layout best;
  std::optional<ProofTally> proof;
  bool signalled = false;
  bool timed_out = false;
  int rank = 0;
  std::int64_t search = 0;
  std::int64_t searches_at_best = 0;
  std::int64_t iterations = 0;  ///< The winner's on a hit, else the searches' mean.
  std::int64_t evaluations = 0;
  std::int64_t restarts = 0;
  Assignment nearest;              ///< The layout that breaks least, if none is feasible.
  std::vector<Assignment> others;  ///< The best of each search.
  std::vector<TracePoint> trace;
};

struct FinderCallbacks {
  std::function<void(double seconds, double cost)> progress;  ///< On rank 0.
  std::function<bool()> stop;
};

class LayoutFinder {
 public:
  /// The problem is equal on all ranks and outlives the finder. It may gain up to `references`
  /// reference layouts. `searches` is over the job, or 0 to fill the devices. Collective, as is
  /// `find`.
  LayoutFinder(const parallel::Communicator& ranks, const parallel::DeviceSet& devices,
               const ConstrainedProblem& problem, const Params& params, std::int64_t searches,
               int references, FinderCallbacks callbacks);

  [[nodiscard]] std::int64_t searches() const { return searches_; }

  Outcome find(Errand errand, const Stopwatch& clock);

 private:
  /// Runs `work` on a thread until it has ended on all ranks, or until `end`.
  void supervise(double end, const std::function<void()>& work);
  void search(std::int64_t horizon, double end);
  void collect_searches();
  void prove(double end);
  /// Takes the first rank's layout among the cheapest, if it is better than the best so far.
  int agree_on(Layout own);
  void tell(double cost);

  const parallel::Communicator& ranks_;
  const ConstrainedProblem& problem_;
  FinderCallbacks callbacks_;
  parallel::StopVote vote_;
  int threads_ = 1;  ///< For branch and bound.
  std::int64_t searches_ = 0;
  std::deque<ConstrainedPool> pools_;
  TabuPlan plan_;

  // These belong to one errand.
  Stopwatch clock_;
  Outcome outcome_;
  std::atomic<std::int64_t> horizon_ = 0;
  std::atomic<std::int64_t> own_best_ = 0;  ///< This rank's best cost, encoded by `to_vote`.
  std::atomic<bool> ending_ = false;
};

}  // namespace qapx::qap::detail
