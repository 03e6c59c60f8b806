#include "qapx/core/portable/recycler.hpp"

#include <vector>

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"

namespace qapx {
namespace {

TEST(Recycler, NeverSharesABlockAndKeepsLittleIdle) {
  std::size_t held = 0;
  int made = 0;
  // A block stands for its size.
  const auto allocate = [&](std::size_t size) {
    held += size;
    ++made;
    return std::shared_ptr<void>(new std::size_t(size), [&](const std::size_t* block) {
      held -= *block;
      delete block;
    });
  };
  {
    const Recycler recycler;
    Random random(1);
    std::vector<std::shared_ptr<void>> live(6);
    for (int step = 0; step < 5000; ++step) {
      const std::size_t bytes = 1 + random.below(1 << random.below(29));
      const std::shared_ptr<void> block = recycler.take(bytes, allocate);
      ASSERT_EQ(std::ranges::count(live, block), 0);
      ASSERT_GE(*static_cast<std::size_t*>(block.get()), bytes);
      ASSERT_LE(*static_cast<std::size_t*>(block.get()), bytes + bytes / 8 + 4096);
      live[random.below(6)] = block;
      std::size_t used = 0;
      for (const auto& one : live) used += one ? *static_cast<std::size_t*>(one.get()) : 0;
      ASSERT_LE(held, used + Recycler::kMostIdleBytes);
    }
    made = 0;
    for (int step = 0; step < 100; ++step) recycler.take(5000 + step, allocate);
    EXPECT_LE(made, 2);
  }
  EXPECT_EQ(held, 0U);
}

}  // namespace
}  // namespace qapx
