// Where a fibre goes on.
#pragma once

#include <cstddef>

#include <ucontext.h>

namespace qapx::testing {

class Context {
 public:
  /// The next switch to this context calls `enter`, which must not return.
  void start(char* stack, std::size_t bytes, void (*enter)()) {
    getcontext(&state_);
    state_.uc_stack = {stack, 0, bytes};
    makecontext(&state_, enter, 0);
    fresh_ = true;
  }

  // switch_to returns when another context switches back. swapcontext makes a system call, which
  // would take most of a test's time, but it is portable, and the address sanitizer knows it.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
  [[gnu::noinline]] void switch_to(Context& next) {
    fresh_ = false;
    if (__builtin_setjmp(registers_) == 0) next.resume();
  }

 private:
  [[gnu::noinline]] void resume() {
    if (fresh_) setcontext(&state_);
    __builtin_longjmp(registers_, 1);
  }

  void* registers_[5] = {};
#else
  void switch_to(Context& next) { swapcontext(&state_, &next.state_); }

 private:
#endif

  ucontext_t state_{};
  bool fresh_ = false;
};

}  // namespace qapx::testing
