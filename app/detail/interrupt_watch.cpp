#include "qapx/app/detail/interrupt_watch.hpp"

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include <unistd.h>

#include "qapx/parallel/signals.hpp"

namespace qapx::app::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenLooks = 50ms;
constexpr auto kTimeToStop = 1300ms;

/// Returns false, at once, if the command ends meanwhile.
bool outlasts(const std::stop_token& ended, std::chrono::milliseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, ended, time, [] { return false; });
  return !ended.stop_requested();
}

}  // namespace

std::jthread watch_for_interrupt(const Invocation& call) {
  if (!call.world.is_root()) return {};
  return std::jthread([&call](const std::stop_token& ended) {
    while (!parallel::SignalTrap::interrupted()) {
      if (!outlasts(ended, kBetweenLooks)) return;
    }
    if (!outlasts(ended, kTimeToStop)) return;
    std::signal(SIGINT, SIG_DFL);
    if (parallel::SignalTrap::heeded()) {
      call.warn("finishing the step under way; a second Ctrl-C quits without the results");
    } else {
      call.warn("stopped while setting up, so there is no result");
      ::kill(::getpid(), SIGINT);
    }
  });
}

}  // namespace qapx::app::detail
