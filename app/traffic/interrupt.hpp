#pragma once

#include <csignal>

#include "qapx/app/command.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {

/// Makes SIGINT, SIGTERM and SIGUSR1 stop a job. Reading and preparing a large network cannot be
/// cut short, so until there is a result to lose, the first two end a process that is slow to stop.
class Interrupts {
 public:
  explicit Interrupts(const Invocation& call);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts() { protect_result(); }

  /// From now on the job has a moment to stop by itself. Before, it is ended at once.
  static void allow_grace();

  /// From now on the job has all the time that it needs to stop and write.
  void protect_result();

 private:
  parallel::SignalTrap trap_{SIGINT, SIGTERM, SIGUSR1};
  struct sigaction trapping_ {};
};

}  // namespace qapx::app
