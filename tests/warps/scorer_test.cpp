// The launches of scores, with teams as a GPU cuts them.
#include "qapx/core/sst/scorer.hpp"

#include <gtest/gtest.h>

#include "qapx/core/sst/synthetic.hpp"

namespace qapx::sst {
namespace {

double first_score(const Settings& settings, Engine engine) {
  const auto scorer = Scorer::make(Device(), engine, {1, settings.span(), settings});
  scorer->submit(Synthetic{2 * settings.length(), 1, 1}.block(0, settings.span()), settings);
  return scorer->collect().back();
}

TEST(TeamScorer, AgreesWithTheVectorLoopsWhereThreadsFillNoWholeWarp) {
  for (const Settings settings :
       {Settings{14, 11, 5, 3}, Settings{300, 40, 20, 2}, Settings{9, 5, 3, 2, Method::exact},
        Settings{20, 17, 3, 2, Method::exact}}) {
    const double expected = first_score(settings, Engine::core);
    EXPECT_NEAR(first_score(settings, Engine::teams), expected, 1e-2 * expected) << settings.window;
  }
}

}  // namespace
}  // namespace qapx::sst
