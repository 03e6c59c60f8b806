// The sparse problem and its kernels, against the objective's definition and brute force.
#include <gmock/gmock.h>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"
#include "qapx/core/qap/sparse/detail/replicas.hpp"
#include "qapx/core/qap/sparse/detail/soft_matrix.hpp"

#include "support/random_sparse.hpp"

namespace qapx::qap::detail {
namespace {

using testing::plain_objective;
using testing::random_sparse;

void for_each_kind(int n, const std::function<void(const SparseInstance&, Random&)>& check) {
  for (int kind = 0; kind < testing::kDistanceKinds; ++kind) {
    for (unsigned seed = 0; seed < 16; ++seed) {
      SCOPED_TRACE(::testing::Message() << "kind " << kind << ", seed " << seed);
      const SparseInstance instance = random_sparse(kind, n, seed);
      validate(instance);
      Random random(seed);
      check(instance, random);
    }
  }
}

double plain_cost(const SparseInstance& instance, const Permutation& p) {
  return (instance.maximize ? -1 : 1) * plain_objective(instance, p);
}

void expect_true_deltas(const SparseInstance& instance, Random& random, int swaps) {
  const SparseProblem problem(instance);
  Permutation p = complete(problem, {}, random);
  const double before = plain_cost(instance, p);
  EXPECT_NEAR(problem.cost(p), before, 1e-6);
  for (int swap = 0; swap < swaps; ++swap) {
    const int i = random.below(problem.facilities());
    const int k = swap % 2 == 0 && problem.flows.degree(i) > 0
                      ? problem.flows[i][0]
                      : random.other_than(i, problem.size());
    const float delta = with_geometry(problem.geometry, [&]<class Tag>(Tag) {
      return problem.host.swap_delta<Tag::kKind>(p.data(), i, k);
    });
    std::swap(p[i], p[k]);
    if (testing::is_allowed(instance, p)) {
      EXPECT_NEAR(delta, plain_cost(instance, p) - before, 2e-3);
    } else {
      EXPECT_EQ(delta, HUGE_VALF);
    }
    std::swap(p[i], p[k]);
  }
}

TEST(Sparse, ASwapCostsWhatTheDefinitionSays) {
  for_each_kind(12, [](const SparseInstance& instance, Random& random) {
    expect_true_deltas(instance, random, 40);
  });
}

TEST(Sparse, SoDoesOneAmongHashedLinks) {
  for (const int kind : {5, 6}) {
    Random random(kind);
    SparseInstance instance = random_sparse(kind, 40, 5);
    auto& links = std::get<SparseMatrix>(instance.distance);
    links.rows = links.columns = instance.linear.columns = 3000;
    for (int l = 0; l < 3000; ++l) instance.location_groups.push_back(l < 40 ? 0 : 1);
    instance.facility_groups.assign(40, 0);
    ASSERT_EQ(SparseProblem(instance).geometry, Geometry::graph);
    expect_true_deltas(instance, random, 200);
  }
}

TEST(Sparse, TheDenseFormAndTheBoundAgreeWithBruteForce) {
  for_each_kind(6, [](const SparseInstance& instance, Random& random) {
    const SparseProblem problem(instance);
    EXPECT_LE(problem.lower_bound(),
              (instance.maximize ? -1 : 1) * *testing::best_objective(instance) + 1e-9);
    Assignment assignment = complete(problem, {}, random);
    const double expected = plain_objective(instance, assignment);
    assignment.resize(instance.facilities());
    EXPECT_NEAR(to_double(objective(instance, assignment)), expected, 1e-9);
    const SparseInstance back = to_sparse(to_dense(instance));
    EXPECT_NEAR(to_double(objective(back, assignment)), expected, 1e-9);
    EXPECT_NO_THROW(require_feasible(back, assignment));
  });
}

TEST(Sparse, CompletionFailsOnlyWhereBruteForceDoes) {
  int failures = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    SparseInstance instance = random_sparse(0, 6, seed % 4);
    for (int k = 0; k < 36; ++k)
      instance.bans.push_back({random.below(instance.facilities()), random.below(6)});
    const SparseProblem problem(instance);
    const Partial wish{2, 2, kNobody, 5};
    if (!testing::best_objective(instance)) {
      EXPECT_THROW(complete(problem, wish, random), InputError) << seed;
      ++failures;
      continue;
    }
    const Permutation p = complete(problem, wish, random);
    EXPECT_TRUE(is_permutation(p) && testing::is_allowed(instance, p)) << seed;
  }
  EXPECT_THAT(failures, ::testing::AllOf(::testing::Gt(30), ::testing::Lt(270)));
}

TEST(Sparse, RecombinationTakesTheBetterOfEachPiece) {
  int better = 0;
  for_each_kind(150, [&](const SparseInstance& instance, Random& random) {
    const SparseProblem problem(instance);
    const Permutation one = complete(problem, {}, random);
    Partial loosened = one;
    for (int k = 0; k < 8; ++k) loosened[random.below(150)] = kNobody;
    const Permutation other = complete(problem, loosened, random);
    const Permutation child = recombine(problem, one, other);
    ASSERT_TRUE(is_permutation(child) && testing::is_allowed(instance, child));
    const double parents = std::min(problem.cost(one), problem.cost(other));
    EXPECT_LE(problem.cost(child), parents + 1e-3);
    better += problem.cost(child) < parents - 1e-3 ? 1 : 0;
  });
  EXPECT_GT(better, 5);
}

TEST(Sparse, TheNearestLocationsAreThoseOfAFullSort) {
  for (const int kind : {0, 1, 4}) {
    SparseInstance instance = random_sparse(kind, 300, 0);
    const SparseProblem problem(instance);
    for (int l = 0; l < 300; ++l) {
      std::vector<double> all;
      for (int other = 0; other < 300; ++other) {
        if (other != l) all.push_back(testing::plain_distance(instance.distance, l, other));
      }
      std::ranges::sort(all);
      ASSERT_EQ(problem.near.degree(l), 8);
      for (int k = 0; k < 8; ++k) {
        ASSERT_NEAR(testing::plain_distance(instance.distance, l, problem.near[l][k]), all[k],
                    1e-5);
      }
    }
  }
}

/// The replicas after some hot and some cold sweeps. Each one's gain must be its true one.
std::vector<Permutation> swept(const SparseInstance& instance, Sweep sweep) {
  const Device device;
  const SparseProblem problem(instance);
  std::vector<std::shared_ptr<void>> arrays;
  Replicas replicas(device, problem.view(device, arrays), {sweep, 3}, 0x1p-20);
  Random random(1);
  const Permutation start = complete(problem, {}, random);
  replicas.load(start);
  replicas.advance(5 * problem.facilities(), 20, 7);
  replicas.adopt({0, 1, 1});
  replicas.advance(20 * problem.facilities(), 0, 7);
  std::vector<Permutation> all;
  for (int r = 0; r < 3; ++r) {
    const Permutation& p = all.emplace_back(replicas.permutation(r));
    EXPECT_TRUE(is_permutation(p) && testing::is_allowed(instance, p));
    EXPECT_NEAR(replicas.gains()[r], problem.cost(start) - problem.cost(p), 0.05);
    EXPECT_GT(replicas.gains()[r], 0);
  }
  EXPECT_NE(all[1], all[2]);
  return all;
}

TEST(Sparse, SwapsInTurnGainWhatTheySay) {
  for_each_kind(70,
                [](const SparseInstance& instance, Random&) { swept(instance, Sweep::in_turn); });
}

TEST(SparseTeams, SwapsAtOnceAddUpAndDependOnNoThreads) {
  for (int kind = 0; kind < testing::kDistanceKinds; ++kind) {
    for (const unsigned seed : {0, 15}) {
      SCOPED_TRACE(::testing::Message() << "kind " << kind << ", seed " << seed);
      const SparseInstance instance = random_sparse(kind, kind == 6 ? 2100 : 70, seed);
      if (kind == 6 && seed == 0) continue;  // Large, for its hashed links.
      EXPECT_EQ(swept(instance, Sweep::by_team), swept(instance, Sweep::by_device));
    }
  }
}

/// One step from the even matrix, on dense matrices in double precision.
Matrix<double> plain_softassign_step(const SparseInstance& instance, double beta) {
  const int n = instance.locations();
  Matrix<double> shares(n, n);
  for (const auto [i, j, flow] : instance.flow.entries) {
    for (const auto [a, b, link] : std::get<SparseMatrix>(instance.distance).entries) {
      if ((i == j) != (a == b)) continue;
      shares(i, a) += flow * link / (i == j ? 1 : n);
      if (i != j) shares(j, b) += flow * link / n;
    }
  }
  for (const auto [i, location, reward] : instance.linear.entries) shares(i, location) += reward;
  for (double& share : shares.values()) share = std::exp(beta * share);
  for (int round = 0; round < 9; ++round) {
    for (int k = 0; k < n; ++k) {
      const auto entry = [&](int other) -> double& {
        return round % 2 == 0 ? shares(k, other) : shares(other, k);
      };
      double sum = 0;
      for (int other = 0; other < n; ++other) sum += entry(other);
      for (int other = 0; other < n; ++other) entry(other) /= sum;
    }
  }
  return shares;
}

TEST(SparseTeams, SoftassignStepsLikeDenseArithmetic) {
  constexpr int kSize = 150;
  constexpr float kBeta = 0.03F;
  for (const int kind : {5, 6}) {
    const SparseInstance instance = random_sparse(kind, kSize, 5);
    const SparseProblem problem(instance);
    const Device device;
    std::vector<std::shared_ptr<void>> arrays;
    SoftMatrix matrix(device, problem, problem.view(device, arrays), 0, 1);
    Meter meter;
    matrix.iterate(2 * kBeta, 0.5F, meter);
    const Matrix<double> expected = plain_softassign_step(instance, kBeta);
    for (const int l : {0, 77, kSize - 1}) {
      std::vector<float> vacant(kSize);
      vacant[l] = 1;
      const std::vector<SoftMatrix::Choice> column = matrix.choices(vacant);
      for (int i = 0; i < kSize; ++i) {
        ASSERT_EQ(column[i].location, l);
        ASSERT_NEAR(column[i].share / expected(i, l), 1, 0.04) << kind << ' ' << i << ' ' << l;
      }
    }
  }
}

}  // namespace
}  // namespace qapx::qap::detail
