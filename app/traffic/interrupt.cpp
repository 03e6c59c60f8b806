#include "qapx/app/traffic/interrupt.hpp"

#include <atomic>
#include <string_view>
#include <tuple>

#include <sys/time.h>
#include <unistd.h>

namespace qapx::app {
namespace {

constexpr itimerval kGrace{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 900'000}};

std::atomic<bool> may_give_up = false;
std::atomic<bool> has_grace = false;
std::atomic<bool> counting_down = false;
std::atomic<bool> speaks_for_job = false;

void give_up(int) {
  if (!may_give_up) return;
  constexpr std::string_view kMessage =
      "qapx: warning: stopped by a signal before there was a result\n";
  if (speaks_for_job) std::ignore = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
  ::_exit(static_cast<int>(Exit::signalled));
}

void count_down(int signal) {
  if (!has_grace) give_up(signal);
  std::ignore = std::raise(SIGUSR1);  // The trap takes note of it.
  if (!counting_down.exchange(true)) ::setitimer(ITIMER_REAL, &kGrace, nullptr);
}

struct sigaction handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  struct sigaction old {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, &old);
  return old;
}

}  // namespace

Interrupts::Interrupts(const Invocation& call) {
  speaks_for_job = call.world.is_root();
  may_give_up = true;
  has_grace = false;
  counting_down = false;
  handle(SIGALRM, give_up);
  handle(SIGTERM, count_down);
  trapping_ = handle(SIGINT, count_down);
}

void Interrupts::allow_grace() { has_grace = true; }

void Interrupts::protect_result() {
  if (!may_give_up.exchange(false)) return;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &trapping_, nullptr);
}

}  // namespace qapx::app
