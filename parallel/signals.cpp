#include "qapx/parallel/signals.hpp"

#include <atomic>

namespace qapx::parallel {
namespace {

std::atomic<bool> signal_caught = false;
std::atomic<bool> interrupt_caught = false;
std::atomic<bool> was_asked = false;
int living_traps = 0;

}  // namespace

SignalTrap::SignalTrap(std::initializer_list<int> signals) {
  if (living_traps++ == 0) signal_caught = interrupt_caught = false;
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    signal_caught = true;
    if (signal == SIGINT) interrupt_caught = true;
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : signals) {
    struct sigaction old {};
    ::sigaction(signal, &action, &old);
    if (signal == SIGINT && old.sa_handler != action.sa_handler) was_asked = false;
    previous_.emplace_back(signal, old);
  }
}

SignalTrap::~SignalTrap() {
  --living_traps;
  // After one signal more are likely, as the launcher passes it on. They must not cut the exit
  // short, so the handler then stays.
  if (signal_caught) return;
  for (const auto& [signal, old] : previous_) ::sigaction(signal, &old, nullptr);
}

bool SignalTrap::caught() {
  if (!was_asked) was_asked = true;  // Threads that only read do not contend.
  return signal_caught;
}

bool SignalTrap::caught_in_set_up() { return signal_caught; }

bool SignalTrap::interrupted() { return interrupt_caught; }

bool SignalTrap::heeded() { return was_asked; }

}  // namespace qapx::parallel
