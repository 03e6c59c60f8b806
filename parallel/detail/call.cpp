#include "qapx/parallel/detail/call.hpp"

#include <chrono>
#include <system_error>

namespace qapx::parallel::detail {

Call::Call(const Executor& executor, const char* label, const std::function<bool()>& stop,
           bool needs_kokkos)
    : stop_(stop) {
  static std::recursive_timed_mutex kokkos;  // A callback may make a call of its own.
  turn_ = {kokkos, std::defer_lock};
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
