// What the shim's entry points share: the real runtime, the ledger and the way to fail.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "ledger.hpp"

// The real function. The name passes through two macros, as CUDA's headers rename some.
#define QAPX_REAL(function) QAPX_NEXT(function)
#define QAPX_NEXT(symbol) qapx::shim::next<&symbol>(#symbol)

namespace qapx::shim {

inline constexpr int kMisuseExit = 86;

inline thread_local int current = 0;

/// Held while a kernel runs with poisoned arguments.
inline std::recursive_mutex trial;

/// It is never destroyed, since programs free memory while they exit.
inline Ledger& ledger() {
  static auto* const one = new Ledger;
  return *one;
}

/// Ends the process, unless the complaint is empty.
inline void require(const std::string& call, const std::string& complaint) {
  if (complaint.empty()) return;
  std::fprintf(stderr, "CUDA shim: %s: %s\n", call.c_str(), complaint.c_str());
  std::_Exit(kMisuseExit);
}

/// A kernel's fault fails the calls of all threads. They wait for the one that can explain it.
template <auto Function>
auto next(const char* symbol) {
  static const auto real = reinterpret_cast<decltype(Function)>(::dlsym(RTLD_NEXT, symbol));
  if (real == nullptr) require(symbol, "the CUDA library lacks this function");
  return [](auto... arguments) {
    const auto status = real(arguments...);
    if (status != decltype(status){}) {
      const std::scoped_lock wait(trial);
    }
    return status;
  };
}

}  // namespace qapx::shim
