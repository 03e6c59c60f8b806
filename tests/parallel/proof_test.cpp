// Proofs and bounds on all ranks.
#include "qapx/parallel/qap/detail/proof.hpp"

#include <gtest/gtest.h>

#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/parallel/qap/detail/stealing.hpp"
#include "qapx/qap.hpp"

#include "parallel/job.hpp"
#include "support/proof_problems.hpp"
#include "support/random_sparse.hpp"

namespace qapx::qap::detail {
namespace {

TEST(Proofs, EveryFeatureMatchesBruteForce) {
  const Executor executor(*testing::world, *testing::devices);
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    const SparseInstance instance =
        testing::random_sparse(static_cast<int>(seed) % testing::kDistanceKinds, 8, seed);
    const double best = *testing::best_objective(instance);
    const Result result = solve(executor, instance, {.iterations = 1, .seed = seed, .exact = true});
    EXPECT_TRUE(result.proven_optimal && testing::is_allowed(instance, result.assignment));
    EXPECT_NEAR(testing::plain_objective(instance, result.assignment), best, 1e-6);
    EXPECT_NEAR(to_double(result.bound.value()), best, 1e-4);
  }
}

TEST(Proofs, ABadStartStoppedOftenEndsAtThePublishedOptimum) {
  const Executor executor(*testing::world, *testing::devices);
  const Problem problem = Formulation(builtin_instance("tai15a").value()).problem();
  ProofResult last{.status = {}, .best = testing::worst_permutation(problem), .state = {}};
  int jobs = 0;
  do {
    // The first few jobs end as soon as they have finished more nodes.
    bool is_enough = false;
    const ProofCallbacks callbacks{[&](const ProofStatus& status) {
                                     is_enough =
                                         jobs < 3 && status.done.nodes > last.status.done.nodes;
                                   },
                                   {},
                                   [](std::string_view why) { ADD_FAILURE() << why; },
                                   [&] { return is_enough; }};
    last = prove(executor, problem, last.best, jobs > 0 ? &last.state : nullptr, {}, callbacks);
    EXPECT_LE(last.status.bound, 388214);
    ++jobs;
  } while (last.stopped);
  EXPECT_EQ(last.status.bound, 388214);
  EXPECT_EQ(cost(problem, last.best), 388214);
  if (testing::world->is_root()) EXPECT_EQ(last.state.covered, 1'307'674'368'000);
}

TEST(Proofs, AllRanksGetTheBound) {
  const BoundResult result = bound(Executor(*testing::world, *testing::devices),
                                   builtin_instance("tai12a").value(), {.time_limit = 1e3});
  EXPECT_EQ(result.bound, Number(std::int64_t{224416}));  // The relaxation has no gap here.
  EXPECT_EQ(result.method + ' ' + result.stop_reason, "dnn converged");
}

TEST(Proofs, EveryIdleRankStealsAShare) {
  std::vector<RankLoad> loads(5, {{}, 2});
  loads[1].nodes = {12, 14};
  loads[4].capacity = 0;
  std::vector<std::int64_t> stolen(5);
  for (const auto [victim, thief, count] : plan_thefts(loads)) {
    EXPECT_EQ(victim, 1);
    stolen[thief] += count;
  }
  EXPECT_EQ(stolen, (std::vector<std::int64_t>{4, 0, 4, 3, 0}));
}

}  // namespace
}  // namespace qapx::qap::detail
