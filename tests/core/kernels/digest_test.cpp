#include "qapx/core/graph/digest.hpp"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"

namespace qapx::graph {
namespace {

TEST(Digest, IsThatOfAPlainScanWithTiesAndGaps) {
  const Device device;
  Random random(5);
  for (const int size : {0, 3, 4096, 4097, 70'000}) {
    for (const int levels : {1, 50, 9000, 1 << 20}) {
      std::vector<double> values(size);
      Reach expected;
      std::vector<std::pair<double, std::size_t>> order;
      for (int i = 0; i < size; ++i) {
        const int draw = random.below(20'000);
        values[i] = draw == 0 ? HUGE_VAL : draw < 5000 ? std::nan("") : random.below(levels);
        if (!std::isnan(values[i])) order.emplace_back(-values[i], i);
        if (!std::isfinite(values[i])) continue;
        expected = {expected.count + 1, std::max(expected.greatest, values[i]),
                    expected.sum + values[i]};
      }
      std::ranges::sort(order);
      order.resize(std::min<std::size_t>(order.size(), 10));

      const Buffer<double> column(device, "column", values);
      const Reach reach = reach_of(device, column);
      EXPECT_EQ(std::tie(reach.count, reach.greatest, reach.sum),
                std::tie(expected.count, expected.greatest, expected.sum));
      std::vector<std::pair<double, std::size_t>> found;
      for (const Leader& leader : leaders_of(device, column, 10))
        found.emplace_back(-leader.score, leader.position);
      EXPECT_EQ(found, order) << size << " values on " << levels << " levels";
    }
  }
}

}  // namespace
}  // namespace qapx::graph
