// Streams with samples in different rows, on vectors and on teams.
#include "qapx/core/sst/detail/sparse_scorer.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "qapx/core/sst/synthetic.hpp"

namespace qapx::sst {
namespace {

TEST(SparseScorer, GivesEachStreamTheScoresThatItGetsAlone) {
  constexpr int kSamples = 24;
  constexpr int kRows = 3 * kSamples;
  constexpr int kBatchRows = 9;
  const Settings settings{4, 4, 1, 2};
  const std::vector<double> samples = Synthetic{kSamples, 1, 1}.block(0, kSamples);
  // The first stream ends early, and the second has a sample in every third row.
  std::vector<double> rows(2 * kRows, std::nan(""));
  for (int k = 0; k < kSamples; ++k) rows[2 * k] = rows[6 * k + 1] = samples[k];

  for (const Engine engine : {Engine::core, Engine::teams}) {
    const auto dense = Scorer::make(Device(), engine, {1, kSamples, settings});
    dense->submit(samples, settings);
    const std::vector<double> alone = dense->collect();

    const auto sparse = detail::make_sparse_scorer(Device(), engine, {2, kBatchRows, settings});
    std::vector<double> scores;
    for (int row = 0; row < kRows; row += kBatchRows) {
      sparse->submit(std::span(rows).subspan(2 * row, 2 * kBatchRows), settings);
      for (const double score : sparse->collect()) scores.push_back(score);
    }
    for (int k = settings.span() - 1; k < kSamples; ++k) {
      EXPECT_EQ(scores[2 * k], alone[k]);
      EXPECT_EQ(scores[6 * k + 1], alone[k]);
    }
    const auto count =
        std::ranges::count_if(scores, [](double score) { return !std::isnan(score); });
    EXPECT_EQ(count, 2 * (kSamples - settings.span() + 1));
  }
}

}  // namespace
}  // namespace qapx::sst
