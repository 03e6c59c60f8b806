#include "qapx/parallel/signals.hpp"

#include <atomic>
#include <cstdint>

namespace qapx::parallel {
namespace {

std::atomic<std::uint64_t> caught_signals = 0;
std::atomic<bool> was_asked = false;
int living_traps = 0;

std::uint64_t bit_of(int signal) { return std::uint64_t{1} << (signal - 1); }

}  // namespace

SignalTrap::SignalTrap(std::initializer_list<int> signals) {
  if (living_traps++ == 0) caught_signals = 0;
  struct sigaction action {};
  action.sa_handler = [](int signal) { caught_signals |= bit_of(signal); };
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
  if (caught_signals != 0) return;
  for (const auto& [signal, old] : previous_) ::sigaction(signal, &old, nullptr);
}

bool SignalTrap::caught() {
  if (!was_asked) was_asked = true;  // Threads that only read do not contend.
  return caught_signals != 0;
}

bool SignalTrap::caught_in_set_up() { return caught_signals != 0; }

bool SignalTrap::has_caught(int signal) { return (caught_signals & bit_of(signal)) != 0; }

bool SignalTrap::heeded() { return was_asked; }

}  // namespace qapx::parallel
