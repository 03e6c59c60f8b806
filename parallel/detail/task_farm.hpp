// Independent tasks over the ranks. Rank 0 hands each to the next rank that is free, and works too.
// With fewer tasks than ranks, teams of one size take a task each.
#pragma once

#include <functional>
#include <string>

#include "qapx/executor.hpp"

namespace qapx::parallel::detail {

struct Tasks {
  std::size_t count = 0;
  /// On rank 0: what the task's team needs to know.
  std::function<std::string(std::size_t task)> input;
  /// Runs on all ranks of a team. Only the team's first rank gets the input and returns the output.
  /// It must call `stop` often and on this thread, since that is when rank 0 serves the other
  /// teams.
  std::function<std::string(const Executor& team, std::size_t task, const std::string& input,
                            const std::function<bool()>& stop)>
      work;
  /// On rank 0, between its own tasks. `team` has the ranks that did the task.
  std::function<void(std::size_t task, const std::string& output, const std::vector<int>& team)>
      collect;
  /// On rank 0, as often as `stop` is asked.
  std::function<void()> tick;
};

/// Returns whether a signal on any rank has stopped the work. Tasks that had not begun are then
/// never collected. Of the ranks that share a GPU, only the first works. Collective.
bool farm_out(const Executor& executor, const Tasks& tasks);

}  // namespace qapx::parallel::detail
