// Answers a signal even while a step runs that cannot be cut short, such as a kernel.
#pragma once

#include <chrono>
#include <functional>
#include <thread>
#include <vector>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

/// Starts a thread that calls `act` once `delay` has passed since one of `signals` was trapped,
/// unless the thread is destroyed first. `act` must not call MPI.
[[nodiscard]] std::jthread watchdog(std::vector<int> signals, std::chrono::milliseconds delay,
                                    std::function<void()> act);

/// Steps in on rank 0 if a command has not ended soon after Ctrl-C. During set-up there is nothing
/// to lose, so it ends the process. Later it tells the user that results are on their way, and lets
/// a second Ctrl-C end the process.
[[nodiscard]] std::jthread watch_for_interrupt(const Invocation& call);

}  // namespace qapx::app::detail
