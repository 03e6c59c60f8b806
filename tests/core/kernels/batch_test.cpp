// A batch's kernels must take the course of the usual search, which pool_test.cpp checks.
#include "qapx/core/qap/search/detail/batch.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include <gtest/gtest.h>

#include "qapx/core/qap/search/defaults.hpp"
#include "qapx/core/qap/search/detail/coarse.hpp"
#include "qapx/core/qap/search/pool.hpp"

namespace qapx::qap {
namespace {

/// By turns symmetric, asymmetric with a linear term, and sparse with twins.
Problem batch_problem(int n, int kind, Cost largest, Random& random) {
  Problem problem{Matrix<Cost>(n, n), Matrix<Cost>(n, n), {}};
  if (kind % 3 == 1) problem.linear = Matrix<Cost>(n, n);
  for (Matrix<Cost>* matrix : {&problem.flow, &problem.distance, &problem.linear}) {
    for (Cost& entry : matrix->values()) entry = random.below(static_cast<int>(largest)) - 2;
  }
  for (int i = 0; i < n && kind % 3 != 1; ++i) {
    for (int j = 0; j <= i; ++j) {
      if (kind % 3 == 2 && i >= n - 2) problem.flow(j, i) = 0;
      problem.flow(i, j) = problem.flow(j, i);
      problem.distance(i, j) = problem.distance(j, i);
    }
  }
  return problem;
}

Permutation best_of_pool(const Device& device, const Model& model, std::int64_t first, int searches,
                         std::int64_t iterations) {
  Pool pool(device, model, batch_params(model.features), first, searches);
  pool.start({7, kNoTarget, iterations, Race::earliest, {}});
  while (!pool.finished()) {
    pool.launch();
    pool.wait();
  }
  const std::vector<Finding> findings = pool.findings();
  return pool.permutation(*std::ranges::min_element(findings, {}, &Finding::cost));
}

TEST(Batch, EachProblemGetsTheSearchesThatItWouldAlone) {
  struct Case {
    int n;
    int searches;
    Cost largest;
  };
  const Device device;
  Random random(1);
  constexpr std::int64_t kIterations = 100;
  const int warp = std::max(32, backend_warp_size());
  for (const auto [n, searches, largest] :
       {Case{5, warp, 9}, Case{12, warp, 100}, Case{17, warp, 100}, Case{20, warp, 1000},
        Case{20, 3, 100}, Case{28, 2, 100}, Case{28, 2, 1 << 20}, Case{19, 2, 1 << 20},
        Case{45, 1, 100}, Case{43, 1, 1 << 20}}) {
    std::deque<Model> models;
    std::vector<const Model*> pointers(3);
    const std::vector<std::int64_t> numbers{4, 0, 9};
    for (int kind = 0; kind < 3; ++kind)
      pointers[kind] = &models.emplace_back(batch_problem(n, kind, largest, random));
    const auto batch =
        detail::make_batch_search(device, {pointers, numbers, 7, searches, kIterations, 2});
    int launches = 1;
    while (batch->advance(37)) ++launches;
    EXPECT_GT(launches, 1);
    const std::vector<Permutation> found = batch->best();
    for (int k = 0; k < 3; ++k) {
      EXPECT_EQ(found[k],
                best_of_pool(device, models[k], numbers[k] * searches, searches, kIterations))
          << "n " << n << ", searches " << searches << ", kind " << k;
    }
  }
}

/// The cost of a model, by its definition.
Cost model_cost(const Model& model, const Permutation& p) {
  Cost sum = 0;
  for (int i = 0; i < model.size(); ++i) {
    if (!model.linear.empty()) sum += model.linear(i, p[i]);
    for (int j = model.terms == 1 ? i + 1 : 0; j < model.size(); ++j)
      sum += model.flow(i, j) * model.distance(p[i], p[j]);
  }
  return sum;
}

TEST(Batch, ACoarseModelIsNarrowAndHasNearlyTheSameCosts) {
  Random random(2);
  for (int kind = 0; kind < 30; ++kind) {
    const int n = 4 + kind / 2;
    const Model fine(batch_problem(n, kind, 1 << 24, random));
    Model coarse = fine;
    detail::coarsen(coarse);
    ASSERT_TRUE(coarse.narrow && !fine.narrow) << kind;
    const double largest = fine.flow_span.magnitude() * fine.distance_span.magnitude();
    const double factor = largest / coarse.flow_span.magnitude() / coarse.distance_span.magnitude();
    Permutation p(n);
    std::iota(p.begin(), p.end(), 0);
    for (int swap = 0; swap < 100; ++swap) {
      const Cost before = model_cost(coarse, p);
      std::swap(p[swap % n], p[random.below(n)]);
      const Cost after = model_cost(coarse, p);
      EXPECT_LT(std::abs(after - before), 1 << 30);
      EXPECT_NEAR(factor * after, model_cost(fine, p), 1e-3 * n * largest) << kind;
    }
  }
}

TEST(Batch, AModelStaysFineWhereRoundingWouldHideItsEntries) {
  Random random(3);
  Problem outlier = batch_problem(10, 1, 1 << 16, random);
  Problem offset = outlier;
  Problem penalty = outlier;
  outlier.flow(1, 2) = Cost{1} << 30;
  for (Cost& entry : offset.distance.values()) entry += Cost{1} << 30;
  penalty.linear(1, 2) = Cost{1} << 55;
  for (const Problem& problem : {outlier, offset, penalty}) {
    Model model(problem);
    detail::coarsen(model);
    EXPECT_FALSE(model.narrow);
    EXPECT_TRUE(std::ranges::equal(model.flow.values(), Model(problem).flow.values()));
  }
}

}  // namespace
}  // namespace qapx::qap
