#include "qapx/io/log/checkpoint.hpp"

#include "qapx/io/log/detail/checkpoint_pieces.hpp"

#include "io/log/samples.hpp"

namespace qapx::testing {
namespace {

using io::Checkpoint;
using io::read_checkpoint;
using io::write_checkpoint;
using io::detail::CheckpointReader;
using io::detail::CheckpointWriter;

Checkpoint sample() {
  using Limits = std::numeric_limits<std::int64_t>;
  return {"qap",
          0xfedcba9876543210,
          {{"algorithm", "tabu"}, {"blank", ""}, {"binary", std::string("a\0b", 3)}},
          {{"empty", {}}, {"edges", {0, -1, 63, 64, -64, -65, Limits::max(), Limits::min()}}}};
}

class CheckpointTest : public InFolder {
 protected:
  void expect_refusal(const std::string& bytes, const std::string& reason) const {
    store(path, bytes);
    EXPECT_THAT([&] { read_checkpoint(path); }, refuses(reason));
  }

  const fs::path path = folder / "state.ckpt";
};

TEST_F(CheckpointTest, ReplacesTheOldFileAndReadsBack) {
  write_checkpoint(path, {"other", 1, {}, {{"long", std::vector<std::int64_t>(999)}}});
  write_checkpoint(path, sample());
  EXPECT_EQ(read_checkpoint(path), sample());
  EXPECT_THAT(files(), ::testing::ElementsAre(path));
}

TEST_F(CheckpointTest, SmallNumbersTakeOneByte) {
  constexpr int kCount = 3'000'000;
  Checkpoint large;
  std::vector<std::int64_t>& values = large.arrays["values"];
  for (int i = 0; i < kCount; ++i) values.push_back(i % 128 - 64);
  write_checkpoint(path, large);
  EXPECT_LT(fs::file_size(path), kCount + 100);
  EXPECT_TRUE(read_checkpoint(path) == large);
}

TEST_F(CheckpointTest, RefusesEveryTruncationAndEveryChangedByte) {
  write_checkpoint(path, sample());
  const std::string sound = bytes_of(path);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] = static_cast<char>(changed[at] ^ 0x41);
    expect_refusal(changed, path);
    expect_refusal(sound.substr(0, at), path);
  }
  expect_refusal(sound + '\n', "damaged");
}

TEST_F(CheckpointTest, SaysWhyItRefuses) {
  EXPECT_THAT([&] { read_checkpoint(path); }, refuses("cannot open"));
  EXPECT_THAT([&] { read_checkpoint(folder); }, refuses("not a qapx checkpoint"));
  write_checkpoint(path, sample());
  std::string newer = bytes_of(path);
  newer[8] = 2;
  expect_refusal(newer, "format version 2 is newer");
  expect_refusal("12\n0 1 2 3 4 5 6 7 8 9\n", "not a qapx checkpoint");
}

/// Elements of every length in bytes, which fill the reader's buffer several times.
Checkpoint with_long_array() {
  Checkpoint whole = sample();
  std::vector<std::int64_t>& values = whole.arrays["values"];
  for (std::uint64_t i = 0; i < 600'000; ++i) {
    values.push_back(static_cast<std::int64_t>(i * 0x9e3779b97f4a7c15) >> (i % 64));
  }
  return whole;
}

TEST_F(CheckpointTest, PiecesMakeTheSameFileAndReadItBack) {
  constexpr std::size_t kPiece = 40'000;
  const Checkpoint whole = with_long_array();
  const std::vector<std::int64_t>& values = whole.arrays.at("values");
  CheckpointWriter writer(path, sample(), "values", values.size());
  for (std::size_t at = 0; at < values.size(); at += kPiece) writer.append({&values[at], kPiece});
  EXPECT_FALSE(fs::exists(path));
  writer.close();
  write_checkpoint(folder / "whole", whole);
  EXPECT_TRUE(bytes_of(path) == bytes_of(folder / "whole"));

  CheckpointReader reader(path, "values");
  EXPECT_EQ(reader.head(), sample());
  for (int pass = 0; pass < 2; ++pass, reader.rewind()) {
    std::vector<std::int64_t> read(reader.length());
    for (std::size_t at = 0; at < read.size(); at += kPiece) reader.read({&read[at], kPiece});
    EXPECT_TRUE(read == values);
  }
}

TEST_F(CheckpointTest, DamageInTheLongArrayIsFoundBeforeAndWhileItIsRead) {
  write_checkpoint(path, with_long_array());
  CheckpointReader reader(path, "values");
  std::string bytes = bytes_of(path);
  bytes[bytes.size() - 100] ^= 1;
  store(path, bytes);
  EXPECT_THAT([&] { return CheckpointReader(path, "values").length(); }, refuses("damaged"));
  std::vector<std::int64_t> values(reader.length());
  EXPECT_THAT([&] { reader.read(values); }, refuses("damaged"));
}

TEST_F(CheckpointTest, ReadsFormatVersion1) {
  EXPECT_EQ(read_checkpoint(QAPX_SOURCE_DIR "/tests/fixtures/container_v1.ckpt"), sample());
}

}  // namespace
}  // namespace qapx::testing
