// Collecting what the pools of all ranks have found. All functions are collective.
#pragma once

#include <deque>

#include "qapx/core/qap/search/run.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel {

struct RankPools {
  const Communicator& ranks;
  const qap::Problem& problem;
  const std::deque<qap::Pool>& pools;
};

/// The job's winner with the effort of all searches, on every rank. Its cost is checked on the
/// host.
qap::Answer elect_winner(const RankPools& job, qap::Cost target);

/// The number of the job's searches that have reached `cost`.
std::int64_t count_reaching(const RankPools& job, qap::Cost cost);

/// Every search's own answer, on rank 0. `pool_seconds` is how long each pool ran. A search's
/// seconds are its iterations at the pool's mean pace, without any waiting for its turn.
std::vector<qap::Answer> gather_samples(const RankPools& job, qap::Cost target,
                                        const std::vector<double>& pool_seconds);

/// The improvements of the job's best cost, from those of each rank's, on rank 0.
std::vector<qap::Improvement> merge_traces(const Communicator& ranks,
                                           const std::vector<qap::Improvement>& own);

}  // namespace qapx::parallel
