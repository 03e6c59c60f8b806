#include "qapx/parallel/detail/call.hpp"

#include <chrono>
#include <memory>
#include <system_error>

#include <pthread.h>

namespace qapx::parallel::detail {
namespace {

/// It is recursive, since a callback may make a call of its own.
std::recursive_timed_mutex& kokkos_mutex() {
  static std::recursive_timed_mutex mutex;
  // The thread that holds it does not exist in a forked child.
  [[maybe_unused]] static const int registered =
      ::pthread_atfork(nullptr, nullptr, [] { std::construct_at(&mutex); });
  return mutex;
}

}  // namespace

Call::Call(const Executor& executor, const char* label, const std::function<bool()>& stop,
           bool needs_kokkos)
    : stop_(stop) {
  turn_ = {kokkos_mutex(), std::defer_lock};
  while (needs_kokkos && !turn_.try_lock_for(std::chrono::milliseconds(20))) {
    if (!stopped() || executor.ranks().size() > 1) continue;
    finish();
    throw std::system_error(std::make_error_code(std::errc::operation_canceled),
                            "stopped while another call had the device");
  }
  region_.emplace(label);
}

bool Call::stopped() {
  if (stopped_ || !stop_ || std::this_thread::get_id() != caller_) return stopped_;
  try {
    if (stop_()) stopped_ = true;
  } catch (...) {
    fail();
  }
  return stopped_;
}

void Call::fail() {
  failure_ = std::current_exception();
  stopped_ = true;
}

}  // namespace qapx::parallel::detail
