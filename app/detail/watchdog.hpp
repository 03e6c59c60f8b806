// Answers a signal even while a step runs that cannot be cut short, such as a kernel.
#pragma once

#include <chrono>
#include <functional>
#include <thread>
#include <vector>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

/// A thread that calls `act`, if it still lives `delay` after one of `signals` has been trapped.
/// `act` must not call MPI.
[[nodiscard]] std::jthread watchdog(std::vector<int> signals, std::chrono::milliseconds delay,
                                    std::function<void()> act);

/// Acts on rank 0 if a command has not ended soon after Ctrl-C. While the work is being set up,
/// there is nothing to lose, and it ends the process. Later the results are worth the wait, so it
/// says so, and lets a second Ctrl-C end the process.
[[nodiscard]] std::jthread watch_for_interrupt(const Invocation& call);

}  // namespace qapx::app::detail
