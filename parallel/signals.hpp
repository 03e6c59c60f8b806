#pragma once

#include <csignal>
#include <initializer_list>
#include <utility>
#include <vector>

namespace qapx::parallel {

/// While it lives, the given signals do nothing but set a flag, which the stop vote spreads.
class SignalTrap {
 public:
  SignalTrap(std::initializer_list<int> signals);
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
  ~SignalTrap();

  /// Whether a trap of this process has caught a signal. It stays true after the last trap has
  /// gone, until the next one is made.
  static bool caught();

  /// Like `caught`, but for work that has no result yet: calling it does not make `heeded` true.
  static bool caught_in_set_up();

  /// Whether this particular signal has been caught.
  static bool has_caught(int signal);

  /// Whether `caught` has been asked since SIGINT was first trapped. Until then, the work is still
  /// being set up.
  static bool heeded();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_;
};

}  // namespace qapx::parallel
