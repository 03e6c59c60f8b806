#include "qapx/core/portable/fold.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "support/fibre_member.hpp"

namespace qapx {
namespace {

template <int WarpSize>
void expect_folds(int threads) {
  for (const bool backwards : {false, true}) {
    std::vector<double> slots(kFoldSlots + threads, -1);
    testing::on_fibres<WarpSize>(threads, backwards, [&](const auto& team) {
      const double own = team.rank() + 1;
      EXPECT_EQ(team_fold(team, slots.data(), own, Plus()), threads * (threads + 1) / 2);
      EXPECT_EQ(team_fold(team, slots.data(), own, Greatest()), threads);
    });
    EXPECT_EQ(std::count(slots.begin() + kFoldSlots, slots.end(), -1), threads) << WarpSize;
  }
}

TEST(TeamFold, StaysWithinItsSlotsAtEveryWidth) {
  for (const int threads : {1, 2, 16, 17, 512}) expect_folds<1>(threads);
  for (const int threads : {32, 96, 512}) expect_folds<32>(threads);
  for (const int threads : {64, 192, 1024}) expect_folds<64>(threads);
}

}  // namespace
}  // namespace qapx
