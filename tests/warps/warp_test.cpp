// The warp functions and a team's reductions, against plain loops.
#include "qapx/core/portable/warp.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "qapx/core/portable/launch.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx {
namespace {

template <class Body>
void on_team(int threads, const Body& body) {
  launch_teams<1024, 1>(Device(), "test", 2, {threads, 0},
                        [&](auto& team, int, std::byte*) { body(team); });
}

std::vector<std::uint64_t> random_words(int count) {
  std::vector<std::uint64_t> words(count);
  for (int i = 0; i < count; ++i) words[i] = subkey(count, i);
  return words;
}

TEST(Warps, ExchangeValuesBetweenAllTheirLanes) {
  const std::vector<std::uint64_t> words = random_words(2 * kWarpSize);
  on_team(2 * kWarpSize, [&](auto& team) {
    const int lane = team.rank() % kWarpSize;
    const auto first = words.begin() + (team.rank() - lane);
    const std::uint64_t own = first[lane];
    const std::uint64_t sum = std::accumulate(first, first + kWarpSize, std::uint64_t{0});
    EXPECT_EQ(warp_min(own), *std::min_element(first, first + kWarpSize));
    EXPECT_EQ(warp_sum(own), sum);
    EXPECT_EQ(warp_sum(static_cast<std::uint32_t>(own)), static_cast<std::uint32_t>(sum));
    EXPECT_EQ(warp_prefix(own, lane), std::accumulate(first, first + lane, own));
    EXPECT_EQ(warp_read(own, lane - 1), first[(lane + kWarpSize - 1) % kWarpSize]);
  });
}

TEST(Warps, HaveABitOfTheBallotForEachLane) {
  on_team(kWarpSize, [](auto& team) {
    for (int from = 0; from < kWarpSize; ++from) {
      const LaneMask mask = warp_ballot(team.rank() >= from);
      EXPECT_EQ(lowest_bit(mask), from);
      EXPECT_EQ(popcount(mask), kWarpSize - from);
    }
  });
}

TEST(Teams, ReduceOverAnyNumberOfWarps) {
  for (const int threads : {kWarpSize, 3 * kWarpSize, 1024}) {
    const std::vector<std::uint64_t> words = random_words(threads);
    const std::uint64_t sum = std::accumulate(words.begin(), words.end(), std::uint64_t{0});
    const std::uint64_t lowest = std::ranges::min(words);
    on_team(threads, [&](auto& team) {
      EXPECT_EQ(team.min(words[team.rank()]), lowest);
      EXPECT_EQ(team.sum(words[team.rank()]), sum);
      EXPECT_EQ(team.min(std::int64_t{-team.rank()}), 1 - threads);
    });
  }
}

TEST(Emulation, RefusesPartialWarpsDivergenceAndOverruns) {
  EXPECT_THROW(on_team(kWarpSize / 2, [](auto&) {}), std::logic_error);
  const auto diverge = [](auto& team) { return team.leads() && warp_ballot(true) != 0; };
  EXPECT_THROW(on_team(kWarpSize, diverge), std::logic_error);
  const auto overrun = [](auto&, int, std::byte* scratch) { scratch[16] = {}; };
  EXPECT_THROW((launch_teams<64, 1>(Device(), "test", 1, {64, 16}, overrun)), std::logic_error);
}

}  // namespace
}  // namespace qapx
