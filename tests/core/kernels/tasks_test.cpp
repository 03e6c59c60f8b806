#include "qapx/core/graph/tasks.hpp"

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"

namespace qapx::graph {
namespace {

TEST(Tasks, CoverTheRowsInOrder) {
  Random random(1);
  for (const int length : {3, 20, 100, 1500, 50000}) {
    std::vector<Offset> offsets{0};
    while (offsets.size() < 20000) {
      offsets.push_back(offsets.back() + length + random.below(length / 4 + 2));
    }
    const std::vector<Task> tasks = cut_tasks(offsets);
    ASSERT_GT(tasks.size(), 2);
    Index next = 0;
    for (const Task& task : tasks) {
      ASSERT_EQ(task.first, std::exchange(next, task.end));
      ASSERT_GT(task.end, task.first) << length;
    }
    EXPECT_EQ(next, offsets.size() - 1);
  }
}

}  // namespace
}  // namespace qapx::graph
