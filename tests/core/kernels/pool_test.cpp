// The kernels as they run on the build's back end, against plain serial code and brute force.
#include "qapx/core/qap/search/pool.hpp"

#include <cstdlib>
#include <deque>

#include <gtest/gtest.h>

#include "qapx/core/instruction_set.hpp"

#include "support/random_problem.hpp"

namespace qapx::qap {
namespace {

using testing::kProblemKinds;
using testing::random_problem;

constexpr Algorithm kAlgorithms[] = {Algorithm::ga, Algorithm::tabu, Algorithm::memetic,
                                     Algorithm::tempering};

/// Settings under which a short run meets restarts, selections and exchanges.
Settings brisk(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::ga:
      return {{"population", "40"}, {"restart-interval", "5"}, {"restart-share", "0.1"}};
    case Algorithm::tabu:
      return {{"phase", "13"}, {"patience", "2"}};
    case Algorithm::memetic:
      return {{"phase", "13"}, {"population", "5"}, {"epoch", "3"}};
    default:
      return {{"phase", "4"}, {"population", "5"}};
  }
}

struct Rig {
  Rig(const Problem& problem, Algorithm algorithm, const Settings& settings, std::int64_t first,
      int count, TeamChoice teams = {})
      : problem(problem),
        model(problem),
        params(make_params(algorithm, model.features, device.traits(), settings)),
        pool(device, model, params, first, count, teams) {}

  void finish() {
    while (!pool.finished()) {
      pool.launch();
      pool.wait();
    }
  }

  std::vector<Finding> run(const Goal& goal) {
    pool.start(goal);
    finish();
    return pool.findings();
  }

  /// The cost, iteration and permutation of each search's best, and its effort.
  auto outcomes() const {
    std::vector<std::tuple<Cost, std::int64_t, Permutation, std::int64_t, std::int64_t>> all;
    for (const Finding& f : pool.findings()) {
      const Permutation p = pool.permutation(f);
      EXPECT_TRUE(is_permutation(p) && cost(problem, p) == f.cost) << "search " << f.search;
      all.emplace_back(f.cost, f.found_at, p, f.evaluations, f.restarts);
    }
    return all;
  }

  Problem problem;
  Device device;
  Model model;
  Params params;
  Pool pool;
};

Goal for_iterations(std::int64_t iterations) {
  return {7, kNoTarget, iterations, Race::earliest, {}};
}

class EachAlgorithm : public ::testing::TestWithParam<Algorithm> {};

TEST_P(EachAlgorithm, FindsTheOptimumOfBruteForce) {
  for (const auto& kind : kProblemKinds) {
    for (const int n : {5, 8}) {
      SCOPED_TRACE(::testing::Message() << kind.name << " " << n);
      Rig rig(random_problem(kind, n, n), GetParam(), brisk(GetParam()), 0, 6);
      rig.run(for_iterations(600));
      const auto outcomes = rig.outcomes();
      EXPECT_EQ(std::get<0>(*std::min_element(outcomes.begin(), outcomes.end())),
                testing::least_cost(rig.problem));
    }
  }
}

TEST_P(EachAlgorithm, ReportsTrueCostsAtEveryKernelShape) {
  for (const int n : {3, 31, 50, 58, 100, 250, 270}) {
    for (const int kind : {0, 3, 4, 7}) {
      SCOPED_TRACE(::testing::Message() << kProblemKinds[kind].name << " " << n);
      Rig rig(random_problem(kProblemKinds[kind], n, 1), GetParam(), brisk(GetParam()), 0, 2);
      for (const Finding& finding : rig.run(for_iterations(30))) EXPECT_EQ(finding.iterations, 30);
      EXPECT_EQ(rig.outcomes().size(), 2U);
    }
  }
}

TEST_P(EachAlgorithm, ASearchDependsOnItsNumberAndNotOnItsPool) {
  const Problem problem = random_problem(kProblemKinds[4], 23, 2);
  Rig all(problem, GetParam(), brisk(GetParam()), 0, 5);
  Rig part(problem, GetParam(), brisk(GetParam()), 3, 2);
  all.run(for_iterations(150));
  part.run(for_iterations(150));
  const auto expected = all.outcomes();
  EXPECT_EQ(part.outcomes(), decltype(expected)(expected.begin() + 3, expected.end()));
  EXPECT_NE(expected[0], expected[1]);
}

TEST_P(EachAlgorithm, NoChoiceOfTeamsChangesASearch) {
  const Problem problem = random_problem(kProblemKinds[0], 70, 4);
  const auto outcomes = [&](TeamChoice teams) {
    Rig rig(problem, GetParam(), brisk(GetParam()), 0, 2, teams);
    rig.run(for_iterations(40));
    return rig.outcomes();
  };
  const auto expected = outcomes({});
  for (const TeamChoice teams : {TeamChoice{0.5, true}, {2, true}, {0.5, false}, {2, false}}) {
    EXPECT_EQ(outcomes(teams), expected) << teams.size << ' ' << teams.on_chip;
  }
}

TEST(Clusters, SearchLikeOneTeam) {
  if (!backend_is_gpu()) GTEST_SKIP() << "only a GPU's teams form clusters";
  for (const auto& [n, kind, algorithm] : {std::tuple{256, 4, Algorithm::memetic},
                                           {260, 5, Algorithm::tabu},
                                           {333, 0, Algorithm::tabu},
                                           {700, 2, Algorithm::tabu},
                                           {1000, 1, Algorithm::tabu}}) {
    const Problem problem = random_problem(kProblemKinds[kind], n, 4);
    Rig clusters(problem, algorithm, brisk(algorithm), 0, 20);
    Rig alone(problem, algorithm, brisk(algorithm), 0, 20, {1, false});
    clusters.run(for_iterations(30));
    alone.run(for_iterations(30));
    EXPECT_EQ(clusters.outcomes(), alone.outcomes()) << n;
  }
}

TEST_P(EachAlgorithm, ARestoredSearchGoesOnAsIfNeverStopped) {
  const Problem problem = random_problem(kProblemKinds[2], 37, 3);
  Rig straight(problem, GetParam(), brisk(GetParam()), 0, 3);
  straight.run(for_iterations(120));
  for (const int stop : {1, 13, 20, 52, 77}) {
    Rig before(problem, GetParam(), brisk(GetParam()), 0, 3);
    Rig after(problem, GetParam(), brisk(GetParam()), 0, 3);
    before.run(for_iterations(stop));
    const SearchState state = before.pool.save();
    after.pool.start(for_iterations(120));
    after.pool.restore(state.walkers, state.genes);
    after.finish();
    EXPECT_EQ(after.outcomes(), straight.outcomes()) << stop;
  }
}

TEST_P(EachAlgorithm, TheEarliestHitIsTheLeastOfTheSearchesOwnHits) {
  Rig rig(random_problem(kProblemKinds[0], 8, 4), GetParam(), brisk(GetParam()), 0, 9);
  const Cost target = testing::least_cost(rig.problem);
  const auto winner = [&](Race race) {
    const std::vector<Finding> all = rig.run({7, target, 100000, race, {}});
    for (const Finding& f : all) EXPECT_TRUE(race != Race::none || f.cost == target);
    const Finding best = *std::min_element(
        all.begin(), all.end(), [&](const auto& a, const auto& b) { return a.beats(b, target); });
    return std::tuple(best.cost, best.found_at, best.search);
  };
  EXPECT_EQ(winner(Race::earliest), winner(Race::none));
  EXPECT_EQ(std::get<0>(winner(Race::first)), target);
}

TEST_P(EachAlgorithm, BeginsAtAWarmStart) {
  const Problem problem = random_problem(kProblemKinds[0], 30, 5);
  Rig cold(problem, Algorithm::tabu, {}, 0, 1);
  const Finding good = cold.run(for_iterations(500)).front();
  Rig warm(problem, GetParam(), brisk(GetParam()), 0, 2);
  const auto first = warm.run({1, kNoTarget, 1, Race::earliest, cold.pool.permutation(good)});
  EXPECT_EQ(first[0].cost, good.cost);
  EXPECT_GT(first[1].cost, good.cost);
}

INSTANTIATE_TEST_SUITE_P(, EachAlgorithm, ::testing::ValuesIn(kAlgorithms),
                         [](const auto& info) { return std::string(name_of(info.param)); });

/// The change of a swap in O(n), from the definition of the cost.
Cost plain_delta(const Problem& problem, Permutation& p, int r, int s) {
  const auto share = [&] {
    Cost sum = problem.linear.empty() ? 0 : problem.linear(r, p[r]) + problem.linear(s, p[s]);
    for (const int i : {r, s}) {
      for (int k = 0; k < problem.size(); ++k) {
        sum += problem.flow(i, k) * problem.distance(p[i], p[k]);
        if (k != r && k != s) sum += problem.flow(k, i) * problem.distance(p[k], p[i]);
      }
    }
    return sum;
  };
  const Cost before = share();
  std::swap(p[r], p[s]);
  const Cost after = share();
  std::swap(p[r], p[s]);
  return after - before;
}

TEST(Tabu, WalksLikeAPlainSerialSearch) {
  constexpr int kTenure = 4;
  for (const auto& [n, steps] : {std::pair{12, 200}, {41, 120}, {52, 60}, {110, 10}, {251, 3}}) {
    for (const int kind : {1, 2, 4, 8}) {
      SCOPED_TRACE(::testing::Message() << kProblemKinds[kind].name << " " << n);
      const Problem problem = random_problem(kProblemKinds[kind], n, 6);
      Permutation p = testing::identity(n);
      Rig rig(problem, Algorithm::tabu,
              {{"phase", "1000"}, {"tenure-min", "4"}, {"tenure-max", "4"}}, 0, 1);
      rig.run({1, kNoTarget, steps + 1, Race::earliest, p});

      std::deque<std::pair<int, int>> tabu(kTenure);
      for (int step = 0; step < steps; ++step, tabu.pop_front()) {
        std::pair<Cost, std::pair<int, int>> best{kNoCost, {}};
        for (int i = 0; i < n; ++i) {
          for (int j = i + 1; j < n; ++j) {
            if (std::count(tabu.begin(), tabu.end(), std::pair(i, j)) != 0) continue;
            best = std::min(best, {plain_delta(problem, p, i, j), {i, j}});
          }
        }
        std::swap(p[best.second.first], p[best.second.second]);
        tabu.push_back(best.second);
      }
      const std::vector<Gene> genes = rig.pool.save().genes;
      EXPECT_EQ(Permutation(genes.begin() + n, genes.begin() + n + n), p);
    }
  }
}

/// The paper's Figures 3, 4 and 7 with vectors and a linear search, on the kernel's random numbers.
std::tuple<Cost, std::int64_t> plain_ga(const Problem& problem, const Params& params,
                                        int generations, std::vector<Permutation>& population) {
  const int n = problem.size();
  Slice keys{};
  keys.seed = 7;
  keys.members = 1;
  Cost best = kNoCost;
  std::int64_t restarts = -1;
  bool fresh = true;
  for (int iteration = 0, bred = 0; iteration < generations; ++iteration) {
    std::vector<Permutation> next = population;
    std::vector<Cost> costs;
    for (int x = 0; x < params.population; ++x) {
      Random random(subkey(keys.key(0, iteration), x));
      Permutation child = population[x];
      if (fresh) {
        random.permute(child, n);
      } else {
        const Permutation& partner = population[random.other_than(x, params.population)];
        Random cuts(params.crossover == Crossover::pmx ? random.bits() : keys.key(0, iteration));
        const int one = cuts.below(n);
        const int other = cuts.other_than(one, n);
        for (int i = std::min(one, other); i < std::max(one, other); ++i) {
          std::swap(child[i], *std::find(child.begin(), child.end(), partner[i]));
        }
        if (random.unit() < params.mutation) {
          const int i = random.below(n);
          std::swap(child[i], child[random.other_than(i, n)]);
        }
      }
      if (fresh || cost(problem, child) < cost(problem, population[x])) next[x] = child;
      costs.push_back(cost(problem, next[x]));
    }
    population = next;
    const Cost lowest = *std::min_element(costs.begin(), costs.end());
    best = std::min(best, lowest);
    restarts += fresh ? 1 : 0;
    fresh = !fresh && params.restart_interval != 0 && ++bred % params.restart_interval == 0 &&
            std::count(costs.begin(), costs.end(), lowest) >
                std::lround(params.population * params.restart_share);
  }
  return {best, restarts};
}

void expect_population(const Rig& rig, const std::vector<Permutation>& population) {
  const int n = rig.problem.size();
  const int size = rig.params.population;
  const std::vector<Gene> genes = rig.pool.save().genes;
  for (int x = 0; x < size; ++x) {
    for (int g = 0; g < n; ++g) ASSERT_EQ(genes[n + g * size + x], population[x][g]);
  }
}

TEST(Ga, EvolvesLikeThePapersCode) {
  struct Case {
    int n, kind, generations;
    Settings settings;
    bool restarts;
  };
  for (const Case& c : {Case{10, 0, 400, {}, true},
                        {10, 4, 300, {{"crossover", "shared-pmx"}, {"mutation", "0.5"}}, true},
                        {10, 0, 300, {{"restart-interval", "0"}}, false},
                        {61, 3, 15, {}, false},
                        {260, 0, 3, {{"population", "9"}}, false}}) {
    SCOPED_TRACE(c.n);
    Rig rig(random_problem(kProblemKinds[c.kind], c.n, 8), Algorithm::ga, c.settings, 0, 1);
    const Finding found = rig.run(for_iterations(c.generations)).front();
    const int size = rig.params.population;
    std::vector<Permutation> population(size, Permutation(c.n));
    EXPECT_EQ(std::tuple(found.cost, found.restarts),
              plain_ga(rig.problem, rig.params, c.generations, population));
    EXPECT_EQ(found.restarts > 0, c.restarts);
    expect_population(rig, population);
  }
}

/// Sizes on both sides of each change in the CPU's vectors, in every kind and instruction set.
TEST(Breeding, MatchesFullEvaluationInEveryShape) {
  constexpr int kGenerations = 6;
  for (const std::string_view name : instruction_set_names()) {
    ::setenv("QAPX_SIMD", std::string(name).c_str(), 1);
    for (const auto& kind : kProblemKinds) {
      for (const int n : {5, 16, 32, 33, 48, 49, 64, 65, 128, 129}) {
        SCOPED_TRACE(std::string(name) + " " + kind.name + " " + std::to_string(n));
        Rig rig(random_problem(kind, n, n), Algorithm::ga,
                {{"population", "5"}, {"mutation", "0.5"}}, 0, 1);
        const Finding found = rig.run(for_iterations(kGenerations)).front();
        std::vector<Permutation> population(5, Permutation(n));
        ASSERT_EQ(std::tuple(found.cost, found.restarts),
                  plain_ga(rig.problem, rig.params, kGenerations, population));
        expect_population(rig, population);
      }
    }
  }
  ::unsetenv("QAPX_SIMD");
}

TEST(Memetic, KeepsItsBestAndHoldsItsMembersApart) {
  constexpr int kSize = 24;
  constexpr int kMembers = 6;
  Rig rig(random_problem(kProblemKinds[0], kSize, 9), Algorithm::memetic,
          {{"phase", "30"}, {"population", "6"}, {"epoch", "1000"}, {"diversity", "0.5"}}, 0, 1);
  const Cost best = rig.run(for_iterations(30 * 60)).front().cost;
  rig.run(for_iterations(30 * 60 + 1));  // One more, so that the last generation is selected.
  const SearchState state = rig.pool.save();
  std::vector<Permutation> members;
  for (int m = 0; m < kMembers; ++m) {
    const auto home = state.genes.begin() + std::ptrdiff_t{6 * m + 3} * kSize;
    members.emplace_back(home, home + kSize);
    EXPECT_EQ(cost(rig.problem, members[m]), rig.model.to_problem(state.walkers[m].home_cost));
    for (int other = 0; other < m; ++other) {
      int distance = 0;
      for (int i = 0; i < kSize; ++i) distance += members[m][i] != members[other][i] ? 1 : 0;
      EXPECT_GE(distance, kSize / 2);
    }
  }
  EXPECT_EQ(cost(rig.problem, members.front()), best);

  rig.pool.immigrate(testing::identity(kSize), cost(rig.problem, testing::identity(kSize)));
  const SearchState joined = rig.pool.save();
  const auto home = joined.genes.end() - std::ptrdiff_t{3} * kSize;
  EXPECT_EQ(Permutation(home, home + kSize), testing::identity(kSize));
}

TEST(Tempering, SamplesTheBoltzmannDistribution) {
  // With a linear term alone and n = 3, the six costs have known weights at any temperature. The
  // temperature is in units of the ladder, so take it from two of them and predict the rest.
  Problem problem{Matrix<Cost>(3, 3), Matrix<Cost>(3, 3), Matrix<Cost>(3, 3), 0};
  for (int i = 0; i < 3; ++i) {
    for (int l = 0; l < 3; ++l) problem.linear(i, l) = Cost{100} * i * l;
  }
  Rig rig(problem, Algorithm::tempering,
          {{"population", "2"}, {"phase", "2"}, {"cold", "0.8"}, {"hot", "4"}}, 0, 20000);
  rig.run(for_iterations(31));
  std::map<Cost, double> counts;
  for (const Walker& walker : rig.pool.save().walkers) {
    if (walker.level == 0) ++counts[walker.cost];
  }
  // Costs 100, 200 (twice), 400 (twice) and 500.
  const double per_hundred = counts[200] / 2 / counts[100];
  EXPECT_LT(per_hundred, 0.7);
  EXPECT_NEAR(counts[400] / 2 / counts[100] / std::pow(per_hundred, 3), 1, 0.2);
  EXPECT_NEAR(counts[500] / counts[400] * 2 / per_hundred, 1, 0.2);
}

}  // namespace
}  // namespace qapx::qap
