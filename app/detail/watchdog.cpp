#include "qapx/app/detail/watchdog.hpp"

#include <cstdio>
#include <cstdlib>

#include "qapx/core/error.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app::detail {

Watchdog::Watchdog(double seconds, std::function<Exit()> save)
    : thread_([this, seconds, save = std::move(save)] {
        constexpr double kPollSeconds = 0.05;
        while (!parallel::SignalTrap::caught()) {
          if (sleep(kPollSeconds)) return;
        }
        if (sleep(seconds)) return;
        Exit exit = Exit::fault;
        try {
          exit = save();
        } catch (const std::exception& error) {
          if (dynamic_cast<const InputError*>(&error) != nullptr) exit = Exit::bad_input;
          std::fprintf(stderr, "qapx: error: %s\n", error.what());
        }
        std::_Exit(static_cast<int>(exit));  // An orderly exit would wait for the device.
      }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

bool Watchdog::sleep(double seconds) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                           [&] { return dismissed_; });
}

}  // namespace qapx::app::detail
