#include "ledger.hpp"

#include <gtest/gtest.h>

namespace qapx::shim {
namespace {

/// Cards 0 to 2 have a block and a stream each.
class Cards : public ::testing::Test {
 protected:
  Cards() {
    for (int card = 0; card < 3; ++card) {
      ledger.add_block(memory[card], 32, card);
      ledger.add_handle(&streams[card], card);
    }
  }

  Ledger ledger;
  char memory[3][64] = {};
  char streams[3] = {};
  char host = 0;
};

TEST_F(Cards, OwnTheirBlocksUntilFreed) {
  EXPECT_EQ(ledger.owner_of(&memory[1][31]), 1);
  EXPECT_EQ(ledger.owner_of(&memory[1][32]), std::nullopt);
  EXPECT_EQ(ledger.owner_of(nullptr), std::nullopt);
  ledger.forget(memory[1]);
  EXPECT_EQ(ledger.owner_of(memory[1]), std::nullopt);
}

TEST_F(Cards, UseOnlyTheirOwnStreamsAndEvents) {
  EXPECT_EQ(ledger.check_stream(&streams[1], 1), "");
  EXPECT_EQ(ledger.check_stream(nullptr, 3), "");
  EXPECT_EQ(ledger.check_stream(&streams[1], 0), "the stream is card 1's, but card 0 is current");
  const char event = 0;
  ledger.add_handle(&event, 2);
  EXPECT_EQ(ledger.check_record(&event, &streams[2], 0), "");
  EXPECT_NE(ledger.check_record(&event, &streams[0], 2), "");
  EXPECT_NE(ledger.check_record(&event, nullptr, 0), "");
}

TEST_F(Cards, CopyOnlyToOrFromThemselves) {
  EXPECT_EQ(ledger.check_copy(memory[0], memory[1], 0), "");
  EXPECT_EQ(ledger.check_copy(memory[0], memory[1], 1), "");
  EXPECT_EQ(ledger.check_copy(&host, &host, 1), "");
  EXPECT_NE(ledger.check_copy(memory[0], memory[1], 2), "");
  EXPECT_EQ(ledger.check_copy(memory[0], &host, 1),
            "a stream of card 1 copies from the host to card 0");
}

TEST_F(Cards, ReachAPeerOneWayAndNotItsPool) {
  EXPECT_NE(ledger.check_fill(memory[1], 0), "");
  EXPECT_TRUE(ledger.enable_peer(0, 1));
  EXPECT_FALSE(ledger.enable_peer(0, 1));
  EXPECT_EQ(ledger.check_fill(memory[1], 0), "");
  EXPECT_NE(ledger.check_fill(memory[0], 1), "");
  ledger.add_block(memory[1], 32, 1, true);
  EXPECT_NE(ledger.check_fill(memory[1], 0), "");
}

TEST_F(Cards, GetOnlyUnreachablePointersPoisoned) {
  ledger.enable_peer(0, 1);
  const auto word = [](const void* at) { return reinterpret_cast<std::uintptr_t>(at); };
  std::vector<std::uint64_t> words{word(memory[0]), word(memory[1]), word(&memory[2][5]), 7};
  std::vector<std::uint64_t> expected = words;
  expected[2] |= Ledger::kPoison;
  EXPECT_EQ(ledger.poison(std::as_writable_bytes(std::span(words)), "argument 0", 0),
            "\n  argument 0, offset 16, points into card 2");
  EXPECT_EQ(words, expected);
}

}  // namespace
}  // namespace qapx::shim
