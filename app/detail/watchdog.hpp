// Ends the process when work that cannot be interrupted, such as a kernel, outlasts a signal.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

class Watchdog {
 public:
  /// If it still lives `seconds` after a SignalTrap has caught a signal, its thread calls `save`
  /// and ends the process with the code that this returns. `save` must not call MPI.
  Watchdog(double seconds, std::function<Exit()> save);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  /// It does not return once `save` has been called.
  ~Watchdog();

 private:
  /// Returns whether it was dismissed meanwhile.
  bool sleep(double seconds);

  std::mutex mutex_;
  std::condition_variable changed_;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace qapx::app::detail
