// No bound may pass the optimum of brute force, however badly its iterations are steered.
#include <gtest/gtest.h>

#include "qapx/core/qap/exact/detail/projection_bound.hpp"
#include "qapx/core/qap/exact/detail/root_bound.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"

#include "support/proof_problems.hpp"

namespace qapx::qap::detail {
namespace {

const GiveUp kNever = [] { return false; };

/// Checks the certificates of a wide range of allowances, and returns the best of each.
std::vector<Cost> certified(DnnSolver& solver, const Root& root,
                            std::span<Relaxation* const> batch) {
  std::vector<Cost> best(batch.size(), -kMaxCost);
  for (const double share : {0.0, 1e-6, 1e-4, 1e-2, 1.0}) {
    std::vector<double> allowances;
    for (const Relaxation* one : batch) allowances.push_back(share * one->node.penalty);
    const std::vector<double> bounds = solver.certify(batch, allowances);
    for (std::size_t k = 0; k < batch.size(); ++k)
      best[k] = std::max(best[k], root.round_up(batch[k]->part.problem.constant, bounds[k]));
  }
  for (std::size_t k = 0; k < batch.size(); ++k)
    EXPECT_LE(best[k], testing::least_cost(batch[k]->part.problem));
  return best;
}

TEST(CheapBounds, NeverPassTheOptimum) {
  int projection_wins = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const int kind = static_cast<int>(seed) % testing::kProofKinds;
    const Problem problem = testing::proof_problem(kind, 3 + static_cast<int>(seed % 4), seed);
    const Cost optimum = testing::least_cost(problem);
    const Root root = testing::oriented_root(problem);
    const Certificate best = cheap_bound(root, HUGE_VAL, kNever).value();
    ASSERT_LE(best.bound, optimum) << seed;
    ASSERT_EQ(root.round_up(optimum), optimum) << seed;
    projection_wins += best.method == "projection" ? 1 : 0;
  }
  EXPECT_GT(projection_wins, 30);
}

TEST(Dnn, HoldsAfterAnyIterationWithAnyProjection) {
  const Device device;
  for (int seed = 0; seed < (backend_is_gpu() ? 4 : 20) * testing::kProofKinds; ++seed) {
    SCOPED_TRACE(seed);
    const Root root = testing::oriented_root(
        testing::proof_problem(seed % testing::kProofKinds, 4 + seed % 4, seed));
    if (!has_relaxation(root.problem())) continue;
    DnnSolver solver(device, root, 1);
    Relaxation relaxation = solver.start(subproblem(root.problem(), {}), nullptr);
    const int steps = std::array{default_sign_steps(), 9, 2}[seed / testing::kProofKinds % 3];
    for (const int window : {1, 3, 10, 10, 10, 30}) {
      ASSERT_TRUE(solver.iterate(std::array{&relaxation}, window, steps, kNever));
      certified(solver, root, std::array{&relaxation});
    }
  }
}

TEST(Dnn, ClosesMostOfTheGilmoreLawlerGap) {
  const Device device;
  for (const int kind : {0, 4, 7, 9, 10}) {
    const Problem problem = testing::proof_problem(kind, 8, 1);
    const Cost optimum = testing::least_cost(problem);
    const Cost first = gilmore_lawler_bound(problem).value();
    for (const int steps : {default_sign_steps(), 11}) {
      Certificate best{"gilmore-lawler", first, {}};
      ascend(device, testing::oriented_root(problem),
             {.seconds = 1e9, .enough = optimum - (optimum - first) / 20, .sign_steps = steps},
             best);
      EXPECT_GE(best.bound, optimum - (optimum - first) / 20) << kind << ", steps " << steps;
      EXPECT_LE(best.bound, optimum);
    }
  }
}

/// The relaxation of these is tight, so cuts can only get in its way.
TEST(Dnn, CutsSettleOnSmallGrids) {
  const Device device;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Root root = testing::oriented_root(testing::proof_problem(9, 4 + seed / 2, seed));
    DnnSolver solver(device, root, 1);
    Relaxation relaxation = solver.start(subproblem(root.problem(), {}), nullptr);
    for (int turn = 0; turn < 15; ++turn)
      solver.iterate(std::array{&relaxation}, 10, default_sign_steps(), kNever);
    EXPECT_GE(1.005 * certified(solver, root, std::array{&relaxation})[0],
              testing::least_cost(root.problem()))
        << seed;
  }
}

/// It is short enough for emulated warps.
TEST(DnnTeams, ChildrenInABatchStartWarmAndReachTheirOptima) {
  const Device device;
  const Root root = testing::oriented_root(testing::proof_problem(9, 6, 1));
  ASSERT_GT(root.regions().count, 0);
  DnnSolver solver(device, root, 2);
  Relaxation parent = solver.start(subproblem(root.problem(), {}), nullptr);
  for (int turn = 0; turn < 5; ++turn) solver.iterate(std::array{&parent}, 10, 9, kNever);
  const auto start = std::make_shared<const WarmStart>(solver.save(parent));
  Relaxation one = solver.start(subproblem(root.problem(), std::array{Pairing{2, 0}}), start);
  Relaxation other = solver.start(subproblem(root.problem(), std::array{Pairing{2, 4}}), start);
  const std::array batch{&one, &other};
  for (int turn = 0; turn < 6; ++turn) solver.iterate(batch, 10, 9, kNever);
  const std::vector<Cost> bounds = certified(solver, root, batch);
  for (const int k : {0, 1})
    EXPECT_GE(1.005 * bounds[k], testing::least_cost(batch[k]->part.problem));
}

}  // namespace
}  // namespace qapx::qap::detail
