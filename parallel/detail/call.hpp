// What every library call does around its work.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "qapx/core/option_name.hpp"
#include "qapx/executor.hpp"

namespace qapx::parallel::detail {

/// Opens a profiling region, holds the lock on Kokkos, and keeps the caller's callbacks from
/// breaking a collective: an exception stops the job on all ranks, and is rethrown by `finish`.
class Call {
 public:
  /// Waits for the lock if the call `needs_kokkos`. A process without other ranks throws
  /// std::system_error if `stop` returns true during that wait.
  Call(const Executor& executor, const char* label, const std::function<bool()>& stop,
       bool needs_kokkos = true);

  /// Whether the job should stop. Any thread may ask, but `stop` is called only on the caller's
  /// thread.
  bool stopped();

  /// Calls one of the caller's callbacks, unless it is empty or one has thrown.
  template <class Callback, class... Args>
  void tell(const Callback& callback, const Args&... args) {
    if (!callback || failure_) return;
    try {
      callback(args...);
    } catch (...) {
      fail();
    }
  }

  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void fail();

  const std::function<bool()>& stop_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
  std::unique_lock<std::recursive_timed_mutex> turn_;
  std::optional<Region> region_;
};

/// With a Serial Kokkos, the QAP searches run on Device::one_core and need no lock, unless a
/// profiling tool is listening.
inline bool searches_need_kokkos() { return backend() != "Serial" || Region::observed(); }

/// Throws InputError unless `holds`, saying what the option should be.
template <class Value>
void require_option(bool holds, const char* name, const Value& value, std::string_view wanted) {
  if (!holds) throw InputError("{} {}: give {}", option_name(name), value, wanted);
}

}  // namespace qapx::parallel::detail
