#include "qapx/core/stats/rank_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/stats/distribution.hpp"

namespace qapx::stats {
namespace {

double sum_of(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

double squares_about(std::span<const double> values, double centre) {
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

/// Twice the smaller tail at `observed`, where `ways[s]` draws have the sum of ranks s / 2.
double both_tails(std::span<const double> ways, double observed) {
  const auto at = static_cast<std::size_t>(2 * observed);
  return std::min(
      1.0, 2 * std::min(sum_of(ways.first(at + 1)), sum_of(ways.subspan(at))) / sum_of(ways));
}

/// The two-sided p-value of the normal approximation, with a correction for continuity.
double normal_tails(double distance, double variance) {
  return std::erfc(std::max(0.0, std::abs(distance) - 0.5) / std::sqrt(variance) /
                   std::numbers::sqrt2);
}

}  // namespace

std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, end] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (end - sorted.begin()) + 1) / 2);
  }
  return ranks;
}

RankTest mann_whitney(std::span<const double> first, std::span<const double> second) {
  constexpr std::size_t kMostExact = 60;
  std::vector<double> pooled(first.begin(), first.end());
  pooled.insert(pooled.end(), second.begin(), second.end());
  const std::vector<double> ranks = ranks_of(pooled);
  const auto own = static_cast<double>(first.size());
  const auto all = static_cast<double>(ranks.size());
  const double observed = sum_of(std::span(ranks).first(first.size()));
  RankTest test{observed - own * (own + 1) / 2};
  const double spread = squares_about(ranks, (all + 1) / 2);
  if (spread == 0) return test;
  if (ranks.size() > kMostExact) {
    test.p_value = normal_tails(observed - own * (all + 1) / 2,
                                own * (all - own) * spread / (all * (all - 1)));
    return test;
  }
  // Row k counts the ways to draw k of the ranks, by twice their sum.
  Matrix<double> ways(static_cast<int>(own) + 1, static_cast<int>(all * (all + 1)) + 1);
  ways(0, 0) = 1;
  for (const double rank : ranks) {
    const auto step = static_cast<int>(2 * rank);
    for (int k = ways.rows() - 1; k > 0; --k) {
      for (int sum = step; sum < ways.columns(); ++sum) ways(k, sum) += ways(k - 1, sum - step);
    }
  }
  test.p_value = both_tails(ways.row(ways.rows() - 1), observed);
  return test;
}

RankTest wilcoxon(std::span<const double> differences) {
  constexpr std::size_t kMostExact = 200;
  std::vector<double> signs;
  std::ranges::copy_if(differences, std::back_inserter(signs), [](double d) { return d != 0; });
  std::vector<double> sizes(signs.size());
  std::ranges::transform(signs, sizes.begin(), [](double d) { return std::abs(d); });
  const std::vector<double> ranks = ranks_of(sizes);
  RankTest test;
  for (std::size_t k = 0; k < ranks.size(); ++k) test.statistic += signs[k] > 0 ? ranks[k] : 0;
  if (ranks.empty()) return test;
  if (ranks.size() > kMostExact) {
    test.p_value = normal_tails(test.statistic - sum_of(ranks) / 2, squares_about(ranks, 0) / 4);
    return test;
  }
  std::vector<double> ways(ranks.size() * (ranks.size() + 1) + 1);
  ways[0] = 1;
  for (const double rank : ranks) {
    const auto step = static_cast<std::size_t>(2 * rank);
    for (std::size_t sum = ways.size() - 1; sum >= step; --sum) ways[sum] += ways[sum - step];
  }
  test.p_value = both_tails(ways, test.statistic);
  return test;
}

RankTest friedman(const Matrix<double>& values) {
  constexpr int kFewBlocks = 9;
  constexpr int kShuffles = 50'000;
  const double middle = (values.columns() + 1) / 2.0;
  std::vector<std::vector<double>> blocks;
  double spread = 0;
  for (int block = 0; block < values.rows(); ++block)
    spread += squares_about(blocks.emplace_back(ranks_of(values.row(block))), middle);
  if (spread == 0) return {};
  const double freedom = values.columns() - 1;
  const auto statistic = [&] {
    std::vector<double> sums(values.columns());
    for (const std::vector<double>& ranks : blocks)
      std::ranges::transform(sums, ranks, sums.begin(), std::plus());
    return freedom * squares_about(sums, static_cast<double>(blocks.size()) * middle) / spread;
  };
  const double observed = statistic();
  // A block in which all tie tells nothing.
  std::erase_if(blocks, [&](const auto& ranks) { return squares_about(ranks, middle) == 0; });
  if (blocks.size() > kFewBlocks)
    return {
        observed,
        Distribution{.family = Family::gamma, .scale = 2, .shape = freedom / 2}.survival(observed)};
  Random random(0);
  int as_great = 1;
  for (int shuffle = 0; shuffle < kShuffles; ++shuffle) {
    for (std::vector<double>& ranks : blocks) {
      for (int k = 1; k < values.columns(); ++k) std::swap(ranks[k], ranks[random.below(k + 1)]);
    }
    as_great += statistic() >= observed ? 1 : 0;
  }
  return {observed, as_great / (kShuffles + 1.0)};
}

}  // namespace qapx::stats
