// One run of the portfolio on all ranks. The searches have threads of their own. The calling thread
// keeps the stop vote, passes the best answer from rank to rank, and calls the callbacks.
#pragma once

#include "qapx/core/qap/sparse/detail/search.hpp"
#include "qapx/core/run_record.hpp"
#include "qapx/parallel/device_set.hpp"
#include "qapx/parallel/stop_vote.hpp"

namespace qapx::qap::detail {

/// The threads of this rank that search, and how many the job has.
struct Workers {
  /// Collective.
  Workers(const parallel::Communicator& ranks, const parallel::DeviceSet& all, int size);

  [[nodiscard]] int rank_of(std::int64_t search) const;

  std::vector<Device> devices;
  std::size_t memory = SIZE_MAX;     ///< The bytes that each worker may use.
  std::vector<std::int64_t> counts;  ///< The number of workers of each rank.
  std::int64_t first = 0;            ///< The job-wide number of this rank's first worker.
  std::int64_t total = 0;
};

/// Costs are those of the SparseProblem.
struct PortfolioSpec {
  /// Unless `plan.shares` is set, searches are timed by counted work, so that their answer does not
  /// depend on timing.
  SearchPlan plan;
  std::int64_t searches = 1;
  Permutation start;
  Stopwatch clock;
  double time_limit = HUGE_VAL;  ///< On that clock.
  double checkpoint_interval = HUGE_VAL;
};

struct PortfolioState {
  Board::Summary summary;  ///< Merged over all ranks.
  Permutation permutation;
  int rank = 0;  ///< Where it was found.
  double seconds = 0;
  double work = 0;                ///< The most counted work of any search.
  std::vector<TracePoint> trace;  ///< On rank 0.
  bool signalled = false;
  bool timed_out = false;
  bool stalled = false;
};

struct PortfolioCallbacks {
  std::function<void(double seconds, double cost)> progress;  ///< On rank 0, as is the next.
  std::function<void(const PortfolioState&)> checkpoint;
  std::function<bool()> stop;
};

/// Collective. None of the callbacks may throw.
PortfolioState run_portfolio(const parallel::Communicator& ranks, const Workers& workers,
                             const Portfolio& portfolio, const PortfolioSpec& spec,
                             const PortfolioCallbacks& callbacks);

}  // namespace qapx::qap::detail
