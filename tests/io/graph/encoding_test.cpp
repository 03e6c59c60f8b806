// Every reader sees the same text in the same bytes, on any number of parts.
#include <zlib.h>

#include "qapx/io/text/line_feed.hpp"
#include "qapx/io/text/table.hpp"
#include "qapx/io/text/text.hpp"

#include "io/graph/graphs.hpp"

namespace qapx::testing {
namespace {

using Encodings = InFolder;

TEST_F(Encodings, TablesFeedsAndSharesAgreeOnStrayBytes) {
  // The first label that is not ASCII comes long after the head.
  const std::array<std::array<std::string, 2>, 4> labels{
      {{"plain", "plain"}, {"S\xC3\xA4ge", "Säge"}, {"\xC9t\xE9", "Été"}, {"\x80\xA0", "€"}}};
  std::string bytes = "from,to\n";
  Edges expected;
  for (int k = 0; k < 60'000; ++k) {
    const auto& [stored, label] = labels[k < 25'000 ? 0 : k % 4];
    bytes += fmt::format("{},v{}\n", stored, k);
    expected.emplace_back(label, fmt::format("v{}", k), 0);
  }
  const fs::path path = folder / "g.csv";
  store(path, bytes);
  EXPECT_TRUE(read_whole({.path = path}).edges == expected);

  const io::Table table = io::Table::read(path);
  io::LineFeed feed(path, 100);
  feed.next(0);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    ASSERT_EQ(table.row(k + 1)[0], std::get<0>(expected[k]));
    ASSERT_THAT(feed.next(0).value(), ::testing::StartsWith(std::get<0>(expected[k])));
  }
  store(path, bytes + "\xC9\n");
  expect_refusal({.path = path}, "g.csv:60002: 'É' lacks a target");
}

TEST_F(Encodings, TheLimitOfGzippedTextIsExact) {
  constexpr std::size_t kSize = 33 << 20;  // More than a reader takes on trust.
  const fs::path path = folder / "t.gz";
  gzFile file = gzopen(path.c_str(), "wb1");
  gzfwrite(std::string(kSize, '1').data(), 1, kSize, file);
  gzclose(file);
  EXPECT_EQ(io::read_text(path, kSize).size(), kSize);
  EXPECT_INPUT_ERROR(io::read_text(path, kSize - 1), "larger than the limit");
}

}  // namespace
}  // namespace qapx::testing
