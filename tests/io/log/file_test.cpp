#include "qapx/io/file.hpp"

#include <array>

#include <unistd.h>

#include "qapx/io/output.hpp"

#include "io/log/samples.hpp"

namespace qapx::testing {
namespace {

using FileTest = InFolder;

TEST_F(FileTest, AFailedReplacementLeavesOnlyTheOldFile) {
  const fs::path path = folder / "best.sln";
  io::write_file(path, "old");
  const auto fail_halfway = [](const fs::path& draft) {
    store(draft, "ne");
    throw std::length_error("halfway");
  };
  EXPECT_THROW(io::replace_file(path, fail_halfway), std::length_error);
  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_THAT(files(), ::testing::ElementsAre(path));
}

TEST_F(FileTest, WritesThroughALinkWhetherOrNotItsTargetExists) {
  const fs::path link = folder / "latest.sln";
  fs::create_symlink("best.sln", link);
  for (const char* content : {"first", "second"}) {
    io::write_file(link, content);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(bytes_of(folder / "best.sln"), content);
  }
}

TEST_F(FileTest, WritesIntoAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const fs::path path = fmt::format("/dev/fd/{}", ends[1]);
  io::require_writable(path);
  io::write_file(path, "answer");
  ::close(ends[1]);
  EXPECT_EQ(bytes_of(fmt::format("/dev/fd/{}", ends[0])), "answer");
  ::close(ends[0]);
}

}  // namespace
}  // namespace qapx::testing
