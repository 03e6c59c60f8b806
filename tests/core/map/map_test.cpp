#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>

#include "qapx/core/error.hpp"
#include "qapx/core/map/machine.hpp"
#include "qapx/core/map/mapper.hpp"
#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"

#include "support/random_sparse.hpp"

namespace qapx::map {
namespace {

using qap::Cost;
using ::testing::ElementsAre;

Matrix<Cost> distances_of(const Machine& machine) {
  const qap::Values values = machine.distances({});
  return qap::Formulation({values, values, {}, {}, {}, {}, {}}).problem().distance;
}

/// Hosts of two sockets, in pairs on a switch.
Machine cluster(int hosts, int slots) {
  std::vector<Host> all;
  all.reserve(hosts);
  for (int host = 0; host < hosts; ++host) all.push_back({"", host / 2, 2, slots});
  return Machine(all);
}

Adjacency adjacency_of(const Matrix<Cost>& weights) {
  Adjacency graph;
  for (int i = 0; i < weights.rows(); ++i) {
    for (int j = 0; j < weights.rows(); ++j) {
      if (weights(i, j) != 0) graph.add(j, static_cast<double>(weights(i, j)));
    }
    graph.end_vertex();
  }
  return graph;
}

Matrix<Cost> random_weights(int n, Random& random) {
  Matrix<Cost> weights(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) weights(i, j) = weights(j, i) = std::max(0, random.below(14) - 6);
  }
  return weights;
}

double cost_of(const Bisection& task, const Sides& sides) {
  double cost = 0;
  for (int v = 0; v < task.graph.size(); ++v) {
    if (sides[v] == 0) continue;
    cost += task.tolls[v];
    for (const Edge& edge : task.graph[v]) cost += sides[edge.to] == 0 ? edge.weight : 0;
  }
  return cost;
}

qap::Permutation identity(int n) {
  qap::Permutation p(n);
  std::iota(p.begin(), p.end(), 0);
  return p;
}

TEST(Machine, ALinkCostsWhatTheSmallestCommonPartDoes) {
  const auto distances = cluster(3, 4).distances({1, 2, 10, 20});
  std::visit(
      [](const auto& matrix) {
        EXPECT_THAT(std::vector(matrix.row(0).begin(), matrix.row(0).end()),
                    ElementsAre(0, 1, 2, 2, 10, 10, 10, 10, 20, 20, 20, 20));
      },
      distances);
}

TEST(Machine, TheUsualPlacementsPassOverFullHosts) {
  const Machine machine({{"a", 0, 1, 1}, {"b", 0, 1, 3}, {"c", 0, 1, 2}});
  EXPECT_THAT(machine.block(5), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(machine.round_robin(6), ElementsAre(0, 1, 4, 2, 5, 3));
  EXPECT_THROW(cluster(qap::kMaxSparseSize / 4096 + 1, 4096), InputError);
}

TEST(Domains, TheHierarchyComesBackFromTheDistances) {
  const Matrix<Cost> distance = distances_of(cluster(4, 6));
  const Domains domains(distance);
  ASSERT_EQ(domains.leaves().size(), 8);
  for (const Leaf& leaf : domains.leaves()) {
    EXPECT_EQ(leaf.slots, 3);
    // From a socket up: its host, its switch and the machine.
    int domain = leaf.domain;
    for (const Cost apart : {2, 10, 20}) {
      domain = domains[domain].parent;
      EXPECT_DOUBLE_EQ(domains.mean_distance(domains[domain].halves[0], domains[domain].halves[1]),
                       static_cast<double>(2 * apart * distance(0, 1)));  // There and back.
    }
    EXPECT_EQ(domain, Domains::kRoot);
  }
  EXPECT_EQ(domains.slots(Domains::kRoot), 24);
}

TEST(Bisect, SmallGraphsGetTheBestSplitWithinTheBounds) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const int n = 4 + random.below(7);
    Bisection task{adjacency_of(random_weights(n, random)), {}, n / 2 - random.below(2), n / 2};
    for (int v = 0; v < n; ++v) task.tolls.push_back(random.below(9) - 4);
    const auto fits = [&](const Sides& sides) {
      const auto count = std::ranges::count(sides, 0);
      return count >= task.least && count <= task.most;
    };
    double best = 1e9;
    for (int bits = 0; bits < 1 << n; ++bits) {
      Sides sides(n);
      for (int v = 0; v < n; ++v) sides[v] = bits >> v & 1;
      if (fits(sides)) best = std::min(best, cost_of(task, sides));
    }
    const Sides found = bisect(task, 30, Sides(n, 1), random);
    EXPECT_TRUE(fits(found));
    EXPECT_EQ(cost_of(task, found), best) << "trial " << trial;
  }
}

TEST(Bisect, ALongGridIsCutAcrossItsMiddle) {
  constexpr int kWidth = 8;
  constexpr int kCount = kWidth * 60;
  Matrix<Cost> weights(kCount, kCount);
  for (int v = 0; v < kCount; ++v) {
    if (v % kWidth > 0) weights(v, v - 1) = weights(v - 1, v) = 1;
    if (v >= kWidth) weights(v, v - kWidth) = weights(v - kWidth, v) = 1;
  }
  const Bisection task{adjacency_of(weights), std::vector<double>(kCount), kCount / 2, kCount / 2};
  Random random(2);
  EXPECT_EQ(cost_of(task, bisect(task, 8, {}, random)), kWidth);
}

TEST(Domains, AHierarchysMeansAreThoseOfItsTable) {
  for (const int kind : {2, 3}) {
    Random random(kind);
    const qap::Distances distances = testing::random_distances(kind, 40, random);
    const Domains domains(distances);
    const auto locations = [&](int domain) {
      std::vector<int> all(domains.slots(domain));
      int slot = domains.leaves()[domains[domain].first].first_slot;
      for (int& location : all) location = domains.location(slot++);
      return all;
    };
    ASSERT_TRUE(qap::is_permutation(locations(Domains::kRoot)));
    for (int one = 0; one < domains.size(); ++one) {
      for (int other = 0; other < domains.size(); ++other) {
        // With a table, domains of several parts weigh those alike.
        if (kind == 3 && !(domains[one].is_leaf() && domains[other].is_leaf())) continue;
        double sum = 0;
        for (const int a : locations(one)) {
          for (const int b : locations(other)) {
            sum += a == b ? 2
                          : testing::plain_distance(distances, a, b) +
                                testing::plain_distance(distances, b, a);
          }
        }
        EXPECT_NEAR(domains.mean_distance(one, other),
                    sum / domains.slots(one) / domains.slots(other), 1e-9);
      }
    }
  }
}

TEST(Mapper, SmallJobsGetTheOptimumEvenWithSpareSlots) {
  Random random(3);
  for (const int ranks : {8, 8, 8, 6, 5}) {
    qap::Problem problem{Matrix<Cost>(8, 8), distances_of(cluster(2, 4)), {}};
    const Matrix<Cost> weights = random_weights(ranks, random);
    for (int i = 0; i < ranks; ++i) std::ranges::copy(weights.row(i), &problem.flow(i, 0));
    const qap::Permutation found =
        Mapper(problem, ranks).improve(identity(8), 1, 500, [] { return false; });
    ASSERT_TRUE(qap::is_permutation(found));
    EXPECT_EQ(qap::cost(problem, found), qap::exhaustive_minimum(problem));
  }
}

TEST(Mapper, ShuffledGroupsGoBackToAHostEachAndAStopLosesNothing) {
  constexpr int kRanks = 64;
  Random random(4);
  qap::Permutation hidden(kRanks);
  random.permute(hidden, kRanks);
  qap::Problem problem{Matrix<Cost>(kRanks, kRanks), distances_of(cluster(8, 8)), {}};
  for (int i = 0; i < kRanks; ++i) {
    for (int j = 0; j < kRanks; ++j) problem.flow(i, j) = i != j && hidden[i] / 8 == hidden[j] / 8;
  }
  const Mapper mapper(problem, kRanks);
  const Cost optimum = qap::cost(problem, hidden);
  EXPECT_EQ(qap::cost(problem, mapper.improve(identity(kRanks), 1, 50, [] { return false; })),
            optimum);
  EXPECT_EQ(qap::cost(problem, mapper.improve(hidden, 1, 50, [] { return true; })), optimum);
}

}  // namespace
}  // namespace qapx::map
