// The portfolio and graph matching on all ranks, against brute force and planted answers.
#include <gmock/gmock.h>

#include "qapx/match.hpp"

#include "parallel/job.hpp"
#include "support/random_sparse.hpp"

namespace qapx::qap {
namespace {

Executor all_ranks() { return {*testing::world, *testing::devices}; }

Options by_members(std::vector<std::string> members, std::int64_t iterations,
                   std::int64_t searches = 1) {
  return {.iterations = iterations,
          .seed = 3,
          .algorithm = Algorithm::portfolio,
          .searches = searches,
          .members = std::move(members)};
}

TEST(Portfolio, FindsTheOptimumOfBruteForce) {
  for (int kind = 0; kind < testing::kDistanceKinds; ++kind) {
    for (const unsigned seed : {0, 7, 11, 13}) {
      SCOPED_TRACE(::testing::Message() << "kind " << kind << ", seed " << seed);
      const SparseInstance instance = testing::random_sparse(kind, 7, seed);
      const double best = *testing::best_objective(instance);
      for (const auto& members : {std::vector<std::string>{}, {"annealing", "reannealing"}}) {
        Options options = by_members(members, 1'000'000, 2);
        options.target = best + (instance.maximize ? -1e-9 : 1e-9);
        const Result result = solve(all_ranks(), instance, options);
        EXPECT_TRUE(result.reached_target && testing::is_allowed(instance, result.assignment));
        EXPECT_NEAR(to_double(result.cost), best, 1e-9);
        EXPECT_NEAR(testing::plain_objective(instance, result.assignment), best, 1e-9);
      }
    }
  }
}

TEST(Portfolio, CountedWorkGivesOneAnswerOnAnyRanks) {
  const SparseInstance instance = testing::random_sparse(0, 500, 9);
  const Options options = by_members({}, 300, 3);
  const Result shared = solve(all_ranks(), instance, options);
  const parallel::Communicator self(MPI_COMM_NULL);
  const parallel::DeviceSet own(self, {}, SIZE_MAX,
                                {.own = &testing::devices->slots().front().device});
  EXPECT_EQ(solve(Executor(self, own), instance, options).assignment, shared.assignment);
  EXPECT_EQ(shared.stop_reason, "iterations");
}

TEST(Portfolio, RanksShareTheirBestAndNeverLoseAStart) {
  Random random(1);
  SparseInstance instance = testing::shuffled_grid({30, 20}, random);
  const Result best = solve(all_ranks(), instance, {.time_limit = 60});
  EXPECT_EQ(best.cost, Number(std::int64_t{2 * 600 - 50}));
  EXPECT_TRUE(best.proven_optimal);
  const Result kept = solve(
      all_ranks(), instance,
      {.time_limit = 0.2, .start = best.assignment, .bound_time = 0, .members = {"annealing"}});
  EXPECT_EQ(kept.cost, best.cost);
  EXPECT_EQ(kept.stop_reason, "time_limit");
}

TEST(Portfolio, EachStartLaysAMeshNearlyFlat) {
  for (const std::vector<int>& sides : {std::vector{24, 24}, {13, 40}, {7, 9, 8}, {500}}) {
    Random random(sides.size());
    const SparseInstance instance = testing::shuffled_grid(sides, random);
    const auto edges = static_cast<double>(instance.flow.entries.size());
    for (const auto& [member, most] :
         {std::pair{"embedding", 1.0}, {"spectral", 1.05}, {"bisection", 1.3}}) {
      Options options = by_members({member}, 100'000);
      options.target = most * edges;
      EXPECT_LE(to_double(solve(all_ranks(), instance, options).cost), most * edges)
          << member << ' ' << sides[0];
    }
  }
}

TEST(Portfolio, ADamagedMeshFindsItsGridInATableOfDistances) {
  for (const std::vector<int>& sides : {std::vector{20, 20}, {5, 8, 9}}) {
    Random random(7);
    SparseInstance instance = testing::shuffled_grid(sides, random);
    std::erase_if(instance.flow.entries, [&](const Entry&) { return random.below(20) == 0; });
    Options options = by_members({"spectral"}, 100'000);
    options.target = 1.02 * static_cast<double>(instance.flow.entries.size());
    EXPECT_TRUE(solve(all_ranks(), to_dense(instance), options).reached_target) << sides[0];
  }
}

/// A random graph, and a copy under the names `truth` in which every `moved`-th edge is elsewhere.
GraphPair noisy_pair(int n, int edges, bool undirected, int moved, std::vector<int>& truth) {
  Random random(n);
  truth.resize(n);
  random.permute(truth, n);
  GraphPair pair{{n, n}, {n, n}, undirected};
  for (int k = 1; k <= edges; ++k) {
    const int from = k % n;
    const Entry edge{from, random.other_than(from, n), undirected ? 1.0 : 1.0 + random.below(5)};
    pair.a.entries.push_back(edge);
    pair.b.entries.push_back(
        {truth[from], k % moved == 0 ? random.other_than(truth[from], n) : truth[edge.column],
         edge.value});
  }
  return pair;
}

TEST(Match, EachStartRecoversAPlantedMatch) {
  for (const bool undirected : {false, true}) {
    for (const auto& [member, moved] :
         {std::pair{"embedding", 1 << 30}, {"softassign", 20}, {"growth", 20}}) {
      SCOPED_TRACE(::testing::Message() << member << ' ' << undirected);
      std::vector<int> truth;
      GraphPair pair = noisy_pair(203, 2000, undirected, moved, truth);
      for (int v = 0; undirected && member == std::string("growth") && v < 12; ++v)
        pair.seeds.push_back({v, truth[v]});
      Options options = by_members({member}, 30'000);
      options.target = read_matching(pair, truth).overlap;
      const Matching found = match(all_ranks(), pair, options);
      EXPECT_EQ(found.partners, truth);
      EXPECT_EQ(found.overlap, found.search.cost);
    }
  }
}

TEST(Match, ARegularGraphIsRecognised) {
  constexpr int kSize = 1000;
  Random random(2);
  std::vector<int> across(kSize);
  std::vector<int> truth(kSize);
  random.permute(across, kSize);
  random.permute(truth, kSize);
  GraphPair pair{{kSize, kSize}, {kSize, kSize}};
  for (int v = 0; v < kSize; ++v) {
    for (const int to : {(v + 1) % kSize, across[v]}) {
      pair.a.entries.push_back({v, to});
      pair.b.entries.push_back({truth[v], truth[to]});
    }
  }
  const Matching found = match(all_ranks(), pair, by_members({"embedding"}, 10'000));
  EXPECT_EQ(found.matched_edges, found.edges);
  EXPECT_TRUE(found.search.proven_optimal);
}

TEST(Match, SizesGroupsAndSimilaritiesDecideWhoStaysSingle) {
  // A path 0 - 1 - 2 - 3 and a path 0 - 1 - 2. Only vertex 3 of the first is in a group of its own.
  GraphPair pair{{4, 4, {{0, 1, 2}, {2, 1, 3}, {2, 3, 9}}}, {3, 3, {{1, 0, 1}, {1, 2, 10}}}, true};
  EXPECT_THAT(match(all_ranks(), pair).partners, ::testing::ElementsAre(kNobody, 0, 1, 2));
  pair.a_groups = {5, 5, 5, 6};
  pair.b_groups = {5, 5, 5};
  Matching found = match(all_ranks(), pair);
  EXPECT_THAT(found.partners, ::testing::ElementsAre(0, 1, 2, kNobody));
  EXPECT_EQ(found.overlap, Number(std::int64_t{32}));
  EXPECT_EQ(std::tuple(found.support[2].edges, found.support[2].matched, found.support[2].overlap),
            std::tuple(2, 1, 30.0));
  pair.similarity = {4, 3, {{0, 2, 9.5}}};
  found = match(all_ranks(), pair);
  EXPECT_EQ(std::pair(to_double(found.overlap), to_double(found.search.cost)),
            std::pair(23.0, 32.5));
  pair.seeds = {{3, 0}};
  EXPECT_THROW(match(all_ranks(), pair), InputError);
}

TEST(Portfolio, ClustersOfNearTwinsAreMovedWhole) {
  // Heavy flows between some clusters, and no distance between their images: the optimum is 0.
  constexpr int kClusters = 12;
  constexpr int kSize = 6 * kClusters;
  Random random(4);
  Matrix<std::int64_t> blocks =
      testing::random_table<std::int64_t>(kClusters, kClusters, 2, random);
  Matrix<std::int64_t> flow(kSize, kSize);
  Matrix<std::int64_t> distance(kSize, kSize);
  std::vector<int> at(kSize);
  random.permute(at, kSize);
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) {
      (blocks(i / 6, j / 6) == 1 ? flow(i, j) : distance(at[i], at[j])) = 50 + random.below(3);
    }
  }
  const Result result =
      solve(all_ranks(), Instance{flow, distance}, by_members({"clusters"}, 100'000));
  EXPECT_EQ(result.cost, Number(std::int64_t{0}));
}

}  // namespace
}  // namespace qapx::qap
