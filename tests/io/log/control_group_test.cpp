#include "qapx/io/control_group.hpp"

#include <fstream>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace qapx::io {
namespace {

TEST(ControlGroups, TheTightestLimitsTheMemory) {
  const auto root =
      std::filesystem::temp_directory_path() / fmt::format("qapx-groups-{}", ::getpid());
  const auto write = [&](const char* name, const char* text) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  EXPECT_EQ(group_memory_limit(root), SIZE_MAX);
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  EXPECT_EQ(group_memory_limit(root), 5000);
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(group_memory_limit(root), 7000);
  remove_all(root);
}

}  // namespace
}  // namespace qapx::io
