#include "qapx/app/detail/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include <unistd.h>

#include "qapx/parallel/signals.hpp"

namespace qapx::app::detail {
namespace {

using namespace std::chrono_literals;

/// Sleeps for `time` and returns true, or returns false as soon as the thread is asked to stop.
bool outlasts(const std::stop_token& dismissed, std::chrono::milliseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, dismissed, time, [] { return false; });
  return !dismissed.stop_requested();
}

}  // namespace

std::jthread watchdog(std::vector<int> signals, std::chrono::milliseconds delay,
                      std::function<void()> act) {
  return std::jthread([signals = std::move(signals), delay,
                       act = std::move(act)](const std::stop_token& dismissed) {
    while (std::ranges::none_of(signals, parallel::SignalTrap::has_caught)) {
      if (!outlasts(dismissed, 50ms)) return;
    }
    if (outlasts(dismissed, delay)) act();
  });
}

std::jthread watch_for_interrupt(const Invocation& call) {
  if (!call.world.is_root()) return {};
  return watchdog({SIGINT}, 1300ms, [&call] {
    std::signal(SIGINT, SIG_DFL);
    if (parallel::SignalTrap::heeded())
      return call.warn("finishing the step under way; a second Ctrl-C quits without the results");
    call.warn("stopped while setting up, so there is no result");
    ::kill(::getpid(), SIGINT);
  });
}

}  // namespace qapx::app::detail
