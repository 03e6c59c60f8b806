// Runs under mpirun, at several rank counts. Every rank makes the same assertions.
#include <gtest/gtest.h>

#include "qapx/core/error.hpp"
#include "qapx/parallel/qap/solver.hpp"

#include "parallel/job.hpp"
#include "support/random_problem.hpp"

namespace qapx::parallel {
namespace {

using testing::devices;
using testing::world;

TEST(Communicator, ScatterUndoesGather) {
  const std::vector<int> mine(world->rank() * 3 % 5, world->rank());  // Empty on some ranks.
  const std::vector<int> joined = world->gather(mine);
  std::vector<int> expected;
  for (int rank = 0; world->is_root() && rank < world->size(); ++rank) {
    expected.insert(expected.end(), rank * 3 % 5, rank);
  }
  EXPECT_EQ(joined, expected);
  EXPECT_EQ(world->scatter(std::span(joined), mine.size()), mine);
}

TEST(Communicator, AFailureOnOneRankIsThrownOnAll) {
  const auto fail_on_last = [](const auto& error) {
    world->agree([&] {
      if (world->rank() == world->size() - 1) throw error;
    });
  };
  EXPECT_THROW(fail_on_last(InputError("bad")), InputError);
  EXPECT_THROW(fail_on_last(std::bad_alloc()), AgreedFault);
}

TEST(StopVote, AllRanksSeeOneRanksFindInTheSameRound) {
  StopVote vote(*world);
  const bool last = world->rank() == world->size() - 1;
  int rounds = 0;
  Ballot result;
  while (!result.signalled) {
    Ballot mine;
    mine.best = 100 - world->rank();
    mine.finished = !last;
    mine.signalled = last && rounds >= 5;
    if (mine.signalled) mine.horizon = 42;
    if (const auto complete = vote.poll(mine)) {
      result = *complete;
      ++rounds;
    }
  }
  EXPECT_EQ(rounds, 6);
  EXPECT_EQ(result.horizon, 42);
  EXPECT_EQ(result.best, 101 - world->size());
  EXPECT_FALSE(result.finished || result.timed_out || result.checkpoint_due);
}

TEST(Division, NumbersEverySearchOnce) {
  const qap::Model model(testing::random_problem(testing::kProblemKinds[0], 9, 1));
  for (const int searches : {1, 2, 7, 100}) {
    const Division division = divide_searches(*world, *devices, model, {}, searches);
    const std::vector<int> leads = world->all_gather<int>(devices->slots().front().first_rank);
    auto lead = leads.begin();
    std::int64_t next = 0;
    for (const SearchShare share : world->all_gather(division.local.front())) {
      EXPECT_EQ(share.first, next);
      EXPECT_LE(share.count, *lead++ * (searches / std::ranges::count(leads, 1) + 1));
      next += share.count;
    }
    EXPECT_EQ(next, searches);
  }
}

TEST(QapSolver, StopsAtTheOptimumOfBruteForce) {
  for (const auto& kind : testing::kProblemKinds) {
    const qap::Problem original = testing::random_problem(kind, 7, 2);
    qap::Problem problem = world->is_root() ? original : qap::Problem{};
    broadcast(*world, problem);
    EXPECT_EQ(problem, original);

    qap::RunSpec spec;
    spec.goal.target = testing::least_cost(problem);
    const qap::RunResult result = QapSolver(*world, *devices, problem, {}).run(spec);
    EXPECT_EQ(result.reason, qap::StopReason::target);
    EXPECT_EQ(qap::cost(problem, result.best.permutation), spec.goal.target);
  }
}

}  // namespace
}  // namespace qapx::parallel

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  ::testing::InitGoogleTest(&argc, argv);
  int failed = 0;
  {
    const qapx::parallel::Communicator ranks(MPI_COMM_WORLD);
    const qapx::parallel::DeviceSet opened(ranks, {});
    qapx::testing::world = &ranks;
    qapx::testing::devices = &opened;
    failed = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return failed;
}
