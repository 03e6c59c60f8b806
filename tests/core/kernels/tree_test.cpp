// Branch and bound by one worker, from a bad incumbent, against brute force.
#include <gtest/gtest.h>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/exact/detail/worker.hpp"

#include "support/proof_problems.hpp"

namespace qapx::qap::detail {
namespace {

/// Returns the work that the proof took.
DepthTally expect_proof(const Problem& problem, const WorkerSetup& setup, std::size_t memory) {
  const Root root = testing::oriented_root(problem);
  const Cost optimum = testing::least_cost(problem);
  Frontier frontier(root, root.convert(testing::worst_permutation(problem)), memory, 4);
  frontier.add({{.pins = {}, .is_probe = true}});
  Worker worker(root, frontier, setup);
  while (frontier.load().open > 0) {
    worker.step([] { return false; });
    EXPECT_LE(frontier.load().bound, optimum);
  }
  const Frontier::Record record = frontier.record();
  EXPECT_EQ(cost(problem, root.convert(record.best)), optimum);
  EXPECT_EQ(record.covered, std::llround(std::tgamma(problem.size() + 1)));
  EXPECT_EQ(worker.handicap(), "");
  return sum_depths(frontier.census()).done;
}

TEST(Tree, EnumerationFindsTheOptimum) {
  const Device device;
  DepthTally work;
  for (int seed = 0; seed < 4000; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem =
        testing::proof_problem(seed % testing::kProofKinds, 3 + seed / 7 % 5, seed);
    work += expect_proof(problem, {device, 0, 1, seed % 2 == 0 ? 1 : 1e-4}, 1 << 20);
  }
  EXPECT_GT(work.children, 1000);
  EXPECT_GT(work.enumerated, 1000);
}

TEST(Tree, TheDnnBoundPrunesNoOptimum) {
  const Device device;
#if defined(__SANITIZE_ADDRESS__)
  const int count = 150;
#else
  const int count = backend_is_gpu() ? 150 : 1500;
#endif
  DepthTally work;
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem =
        testing::proof_problem(seed % testing::kProofKinds, 5 + seed / 7 % 3, seed);
    // Few steps of the sign iteration steer badly, which makes the trees deeper.
    const int steps = std::array{default_sign_steps(), 9, 3, 1}[seed % 4];
    work +=
        expect_proof(problem, {device, 1 + seed % 7, 1, 0, steps}, seed % 11 == 0 ? 0 : 1 << 30);
  }
  EXPECT_GT(work.relaxed, count);
}

TEST(Tree, OrbitsAreThoseOfBruteForce) {
  for (int seed = 0; seed < 20 * testing::kProofKinds; ++seed) {
    const Root root(testing::proof_problem(seed % testing::kProofKinds, 6, seed));
    const Problem& problem = root.problem();
    std::vector<int> lowest = testing::identity(6);
    for (Permutation p = lowest; std::ranges::next_permutation(p).found;) {
      bool holds = true;
      for (int k = 0; k < 36; ++k) {
        holds = holds && problem.distance(k / 6, k % 6) == problem.distance(p[k / 6], p[k % 6]) &&
                problem.linear(k / 6, k % 6) == problem.linear(k / 6, p[k % 6]);
      }
      for (int a = 0; a < 6 && holds; ++a) lowest[a] = std::min(lowest[a], p[a]);
    }
    EXPECT_EQ(orbits(problem, Side::locations), lowest) << seed;
  }
}

TEST(Tree, TheForecastOfAnEvenTreeIsExact) {
  // Of 4 children, one is done and had 3, of which one is done.
  const Forecast left = forecast(std::array<DepthCensus, 3>{
      {{{.nodes = 1, .children = 4}, 0},
       {{.nodes = 1, .children = 3, .nanoseconds = 2'000'000'000}, 3},
       {{.nodes = 1, .enumerated = 9, .nanoseconds = 1'000'000'000}, 2}}});
  EXPECT_DOUBLE_EQ(left.nodes, 3 + 11 * 10);
  EXPECT_DOUBLE_EQ(left.seconds, 3 * 2 + 11);
}

TEST(Tree, DamagedNodesAreRefused) {
  const Root root(testing::proof_problem(0, 5, 0));
  using Words = std::vector<std::int64_t>;
  EXPECT_EQ(read_nodes(root, Words{2, 70, 1, 0, 4, 3, 1}).at(0).pins.at(1).facility, 3);
  for (const Words& words : {Words{2, 70, 1, 0, 4, 3}, Words{2, 70, 1, 0, 4, 0, 1},
                             Words{2, 70, 1, 0, 4, 3, 4}, Words{1, 70, 1, 0, 5}, Words{0, 70, 0}})
    EXPECT_THROW(read_nodes(root, words), InputError);
}

}  // namespace
}  // namespace qapx::qap::detail
