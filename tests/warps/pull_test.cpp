// The product of rows with a vector, for each number of lanes that a row can have.
#include "qapx/core/graph/plans/pull.hpp"

#include <numeric>

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"

namespace qapx::graph {
namespace {

struct Summing {
  using Value = double;
  static constexpr Traits kTraits{};
  static double identity() { return 0; }
  static double combine2(double weight, double message) { return weight * message; }
  static double combineAll(double a, double b) { return a + b; }
};

struct StoreAndTotal {
  static constexpr int kSums = 1;
  double* out;

  void operator()(Index row, double message, double* sums) const {
    out[row] = message;
    sums[0] += message;
  }
};

TEST(Pull, SumsEachRowWithAnyNumberOfLanes) {
  constexpr Index kRows = 37;
  Random random(3);
  std::vector<double> messages(500);
  std::iota(messages.begin(), messages.end(), 1);
  std::vector<Offset> offsets{0};
  std::vector<Index> columns;
  std::vector<double> expected(kRows);
  for (double& sum : expected) {
    for (int arcs = random.below(random.below(2) == 0 ? 5 : 1500); arcs > 0; --arcs) {
      sum += messages[columns.emplace_back(random.below(500))];
    }
    offsets.push_back(columns.size());
  }
  const Device device;
  for (const int lanes : {1, 2, 4, 8, 16, 32, kTeamSize}) {
    const std::vector<Task> tasks{{0, 20, lanes}, {20, kRows, lanes}};
    const Block block{{offsets.data(), offsets.data() + 1, columns.data()},
                      Buffer<Task>(device, "tasks", tasks),
                      kRows};
    std::vector<double> sums(kRows, -1);
    double subtotals[2] = {};
    detail::pull(device, Summing(), block, messages.data(), StoreAndTotal{sums.data()}, subtotals);
    EXPECT_EQ(sums, expected) << lanes;
    EXPECT_EQ(subtotals[0] + subtotals[1], std::reduce(expected.begin(), expected.end())) << lanes;
  }
}

}  // namespace
}  // namespace qapx::graph
