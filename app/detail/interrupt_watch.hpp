// Answers Ctrl-C even while a step runs that cannot be cut short.
#pragma once

#include <thread>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

/// Acts on rank 0 if the command has not ended soon after Ctrl-C. While the work is being set up,
/// there is nothing to lose, and it ends the process. Later the results are worth the wait, so it
/// says so, and lets a second Ctrl-C end the process. A scheduler's signals always wait.
[[nodiscard]] std::jthread watch_for_interrupt(const Invocation& call);

}  // namespace qapx::app::detail
