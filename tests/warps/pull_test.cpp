// The product of rows with a vector, for each number of lanes that a row can have.
#include "qapx/core/graph/plans/pull.hpp"

#include <numeric>
#include <set>

#include <gtest/gtest.h>

#include "qapx/core/graph/plans/detail/tile_pull.hpp"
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

/// Rows whose columns rise, and the sum of messages[v] = v + 1 over each.
struct Sample {
  std::vector<Offset> offsets{0};
  std::vector<Index> columns;
  std::vector<double> sums;

  void add(const std::set<Index>& row) {
    columns.insert(columns.end(), row.begin(), row.end());
    offsets.push_back(columns.size());
    sums.push_back(std::accumulate(row.begin(), row.end(), static_cast<double>(row.size())));
  }
  [[nodiscard]] Rows rows() const { return {offsets.data(), offsets.data() + 1, columns.data()}; }
};

TEST(Pull, GoesOnWhereTheTilesEnd) {
  constexpr Index kSize = 700;
  constexpr Index kFirst = 33;  // As in a block of ghosts.
  Random random(4);
  Sample sample;
  for (Index row = 0; row < kSize; ++row) {
    std::set<Index> columns;
    for (int draws = row % 9 == 8 ? 0 : 12000 / (row + 3); draws > 0; --draws) {
      // The first columns are the hubs, but the last have enough arcs for a tile too.
      columns.insert(kFirst + random.below(draws % 2 == 0 ? kSize : 1 + random.below(kSize)));
    }
    sample.add(columns);
  }
  std::vector<double> messages(kFirst + kSize);
  std::iota(messages.begin(), messages.end(), 1);
  const Device device;
  const Block block{sample.rows(), {device, "tasks", std::vector<Task>{{0, kSize, 2}}}, kSize};
  for (const Index width : {60, 600}) {  // The last tile is short.
    const auto tiles =
        detail::cut_tiles(device, block.rows, kSize, {kFirst, kFirst + kSize}, width);
    ASSERT_TRUE(tiles);
    EXPECT_GT((tiles->firsts.size() - 1) * width, kSize);
    const detail::TilePull<Summing> tiled(device, tiles);
    std::vector<double> sums(kSize, -1);
    double subtotal = 0;
    detail::pull(device, Summing(), block, messages.data(), StoreAndTotal{sums.data()}, &subtotal,
                 tiled.begin(Summing(), messages.data()));
    EXPECT_EQ(sums, sample.sums) << width;
  }
}

TEST(Pull, HasNoTilesForShortRowsOrABand) {
  constexpr Index kSize = 1000;
  for (const Index length : {0, 2, 80}) {
    Sample sample;
    for (Index row = 0; row < kSize; ++row) {
      std::set<Index> columns;
      for (Index k = 0; k < length; ++k) columns.insert((row + k) % kSize);
      sample.add(columns);
    }
    EXPECT_FALSE(detail::cut_tiles(Device(), sample.rows(), kSize, {0, kSize}, 100)) << length;
  }
}

}  // namespace
}  // namespace qapx::graph
