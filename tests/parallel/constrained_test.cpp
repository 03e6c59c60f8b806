// Constraints, alone and together, against brute force.
#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "qapx/qap.hpp"

#include "parallel/job.hpp"
#include "support/input_error.hpp"

namespace qapx::qap {
namespace {

using Whole = Matrix<std::int64_t>;

enum Feature {
  kSharing = 1,
  kSizes = 2,
  kZones = 4,
  kApart = 8,
  kMoveLimit = 16,
  kMoveCost = 32,
  kPairs = 64
};

ConstrainedInstance random_layout_problem(unsigned features, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto matrix = [&](int rows, int columns, int least) {
    Whole values(rows, columns);
    for (std::int64_t& value : values.values()) value = least + below(10);
    return values;
  };
  const int m = 5 + below(2);
  const int n = (features & kSharing) != 0 ? 3 + below(2) : m + below(2);
  ConstrainedInstance problem;
  Instance& base = problem.base;
  base.flow = matrix(m, m, -below(3));
  base.distance = matrix(n, n, 0);
  if (below(2) == 0) base.linear = matrix(m, n, -5);
  base.maximize = below(4) == 0;
  problem.sharing = (features & kSharing) != 0;
  for (int i = 0; i < m; ++i) {
    if ((features & kSizes) != 0) problem.sizes.push_back((1 + below(4)) / 10.0);
    if ((features & kMoveCost) != 0) problem.move_costs.push_back(below(40) / 2.0);
    if ((features & (kMoveCost | kMoveLimit)) != 0)
      problem.origin.push_back(problem.sharing ? below(n) : i);
    for (int l = 0; l < n && (features & kZones) != 0; ++l) {
      if (below(4) == 0) base.bans.push_back({i, l});
    }
  }
  for (int l = 0; l < n && (features & (kSharing | kSizes)) != 0; ++l)
    problem.capacities.push_back((features & kSizes) != 0 ? (2 + below(6)) / 10.0 : 1 + below(3));
  if ((features & kApart) != 0)
    problem.separations = {
        {0, 1, -HUGE_VAL, 3.0 + below(5)}, {1 + below(2), 3, 1.0 + below(4)}, {4, 2, 1, 8}};
  if ((features & kMoveLimit) != 0) problem.max_moves = 1 + below(4);
  if ((features & kPairs) != 0) {
    problem.weight = 2;
    problem.terms = {{matrix(m, m, 0), below(2) == 0 ? matrix(n, n, 0) : Whole(), 0.5}};
  }
  return problem;
}

double entry_of(const Values& values, int i, int j) {
  return static_cast<double>(std::get<Whole>(values)(i, j));
}

/// By the definitions, as a cost to minimise. Infinite if it breaks a constraint.
double plain_cost(const ConstrainedInstance& problem, const Assignment& at) {
  const Instance& base = problem.base;
  std::vector<double> load(base.locations());
  int moves = 0;
  double cost = 0;
  double moving = 0;
  for (int i = 0; i < base.facilities(); ++i) {
    load[at[i]] += problem.sizes.empty() ? 1 : problem.sizes[i];
    if (load[at[i]] > (problem.capacities.empty() ? 1 : problem.capacities[at[i]]) + 1e-9)
      return HUGE_VAL;
    if (!problem.sharing && std::ranges::count(at, at[i]) > 1) return HUGE_VAL;
    const bool moved = !problem.origin.empty() && problem.origin[i] != at[i];
    moves += moved ? 1 : 0;
    if (moved && !problem.move_costs.empty()) moving += problem.move_costs[i];
    if (base.has_linear()) cost += entry_of(base.linear, i, at[i]);
    for (int j = 0; j < base.facilities(); ++j) {
      cost += problem.weight * entry_of(base.flow, i, j) * entry_of(base.distance, at[i], at[j]);
      for (const auto& [flow, distance, weight] : problem.terms)
        cost += weight * entry_of(flow, i, j) *
                entry_of(rows(distance) > 0 ? distance : base.distance, at[i], at[j]);
    }
  }
  for (const auto [facility, location] : base.bans) {
    if (at[facility] == location) return HUGE_VAL;
  }
  for (const auto [i, j, least, most] : problem.separations) {
    for (const double far :
         {entry_of(base.distance, at[i], at[j]), entry_of(base.distance, at[j], at[i])}) {
      if (far < least || far > most) return HUGE_VAL;
    }
  }
  return moves > problem.max_moves.value_or(moves) ? HUGE_VAL
                                                   : (base.maximize ? -cost : cost) + moving;
}

/// All feasible layouts, cheapest first.
std::vector<std::pair<double, Assignment>> all_layouts(const ConstrainedInstance& problem) {
  std::vector<std::pair<double, Assignment>> layouts;
  Assignment at(problem.facilities());
  for (std::size_t carried = 0; carried < at.size();) {
    const bool repeats = !problem.sharing && std::ranges::any_of(at, [&](int l) {
      return std::ranges::count(at, l) > 1;
    });
    if (const double cost = repeats ? HUGE_VAL : plain_cost(problem, at); cost < HUGE_VAL)
      layouts.emplace_back(cost, at);
    for (carried = 0; carried < at.size() && ++at[carried] == problem.locations(); ++carried)
      at[carried] = 0;
  }
  std::ranges::sort(layouts);
  return layouts;
}

/// Each combination of features on one rank, and some on more.
void for_each_problem(unsigned salt, const auto& check) {
  const int ranks = testing::world->size();
  const Executor executor(*testing::world, *testing::devices);
  for (unsigned features = salt % 2 * (ranks - 1); features < 128;
       features += ranks == 1 ? 1 : 8 * ranks + 3) {
    SCOPED_TRACE(features);
    const ConstrainedInstance problem = random_layout_problem(features, 128 * salt + features);
    const auto layouts = all_layouts(problem);
    if (layouts.empty()) {
      EXPECT_INPUT_ERROR(solve(executor, problem), " exists");
    } else {
      check(executor, problem, layouts);
    }
  }
}

TEST(Constraints, TheSearchAloneFindsTheOptimum) {
  for_each_problem(
      0, [](const Executor& executor, const ConstrainedInstance& problem, const auto& layouts) {
        const Result result = solve(
            executor, problem, {.iterations = 1500, .seed = 1, .searches = 2, .bound_time = 0});
        EXPECT_EQ(plain_cost(problem, result.assignment), layouts[0].first);
        EXPECT_EQ(to_double(result.cost), (problem.base.maximize ? -1 : 1) * layouts[0].first);
      });
}

TEST(Constraints, AProofNeedsNoGoodStart) {
  for_each_problem(
      1, [](const Executor& executor, const ConstrainedInstance& problem, const auto& layouts) {
        const Result result =
            solve(executor, problem, {.iterations = 1, .seed = 1, .searches = 1, .exact = true});
        EXPECT_EQ(plain_cost(problem, result.assignment), layouts[0].first);
        EXPECT_TRUE(result.proven_optimal && result.bound == result.cost);
      });
}

TEST(Constraints, EachAlternativeIsTheBestThatIsFarEnoughFromThoseBefore) {
  for_each_problem(
      2, [](const Executor& executor, const ConstrainedInstance& problem, auto layouts) {
        const int apart = 1 + static_cast<int>(layouts.size() % 3);
        const bool exact = apart > 1 || layouts.size() % 2 == 0;
        const Result result = solve(executor, problem,
                                    {.iterations = exact ? 1 : 1000,
                                     .seed = 1,
                                     .searches = 2,
                                     .bound_time = 0,
                                     .exact = exact,
                                     .top = 4,
                                     .apart = apart});
        for (const auto& [cost, at, proven] : result.alternatives) {
          ASSERT_FALSE(layouts.empty());
          EXPECT_EQ(plain_cost(problem, at), layouts[0].first);
          EXPECT_TRUE(proven || !exact);
          EXPECT_EQ(std::ranges::count(layouts, at, &std::pair<double, Assignment>::second), 1);
          std::erase_if(layouts, [&, &taken = at](const auto& other) {
            return moves_between(other.second, taken) < apart;
          });
        }
        EXPECT_TRUE(result.alternatives.size() == 4 || layouts.empty());
      });
}

TEST(Constraints, TheAnswerDoesNotDependOnTheRanks) {
  constexpr int kSize = 40;
  std::mt19937 random(5);
  Whole flow(kSize, kSize);
  Whole distance(12, 12);
  for (Whole* values : {&flow, &distance})
    std::ranges::generate(values->values(), [&] { return random() % 50; });
  ConstrainedInstance problem{.capacities = std::vector(12, 8.0),
                              .separations = {{0, 1, 20}, {2, 3, 0, 25}}};
  problem.base.flow = flow;
  problem.base.distance = distance;
  for (int i = 0; i < kSize; ++i) problem.sizes.push_back(1 + i % 3);
  const Options options{.iterations = 150, .seed = 3, .searches = 3};
  const Result result = solve(Executor(*testing::world, *testing::devices), problem, options);
  const parallel::Communicator alone(MPI_COMM_NULL);
  if (!testing::world->is_root()) return;
  EXPECT_EQ(result.assignment,
            solve(Executor(alone, *testing::devices), problem, options).assignment);
  EXPECT_EQ(plain_cost(problem, result.assignment), to_double(result.cost));
}

}  // namespace
}  // namespace qapx::qap
