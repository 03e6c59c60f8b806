// The shim's checks of kernels.
//
// An argument's bytes do not tell a pointer from padding that an earlier call has left on the
// stack. So a word that points into another card is made invalid, and the kernel runs: as on real
// cards, it faults only if it uses that word. Pointers that a kernel reads from memory go
// unchecked.
#if defined(QAPX_BUILDS_SHIM)  // The linters also read it where CUDA is missing.

#include <memory>
#include <utility>
#include <vector>

#include <cxxabi.h>

#include "runtime.hpp"

using namespace qapx::shim;

namespace {

using Bytes = std::vector<std::byte>;

struct Kernel {
  std::string name;
  std::vector<std::size_t> argument_sizes;
};

/// Kokkos copies a large kernel's state to constant memory just before the launch. The cards share
/// that memory, so one thread has it until its kernel has ended.
struct Constants {
  std::unique_lock<std::mutex> turn;
  Bytes bytes;
  std::string suspects;
};

std::mutex constant_memory;
thread_local Constants pending;

Kernel describe(const void* function) {
  const char* symbol = "a kernel";
  QAPX_REAL(cudaFuncGetName)(&symbol, function);
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  Kernel kernel{plain ? plain.get() : symbol, {}};
  for (std::size_t index = 0;; ++index) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const cudaError_t status = QAPX_REAL(cudaFuncGetParamInfo)(function, index, &offset, &size);
    if (status == cudaErrorInvalidValue) break;
    if (status != cudaSuccess) {
      require(kernel.name, "cudaFuncGetParamInfo fails with error " + std::to_string(status));
    }
    kernel.argument_sizes.push_back(size);
  }
  QAPX_REAL(cudaGetLastError)();  // The program must not find the error that ended the list.
  return kernel;
}

const Kernel& kernel_of(const void* function) {
  static std::mutex mutex;
  static auto* const known = new std::map<const void*, Kernel>;
  const std::scoped_lock lock(mutex);
  const auto found = known->find(function);
  return (found != known->end() ? found : known->emplace(function, describe(function)).first)
      ->second;
}

Bytes copy_of(const void* start, std::size_t size) {
  const auto* const first = static_cast<const std::byte*>(start);
  return {first, first + size};
}

}  // namespace

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  require(__func__, ledger().check_stream(stream, current));
  if (kind == cudaMemcpyHostToDevice) {
    if (!pending.turn) pending.turn = std::unique_lock(constant_memory);
    pending.bytes = copy_of(from, bytes);
    pending.suspects += ledger().poison(pending.bytes, "constant memory", current);
    from = pending.bytes.data();
  }
  return QAPX_REAL(cudaMemcpyToSymbolAsync)(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t scratch, cudaStream_t stream) {
  const Kernel& kernel = kernel_of(function);
  require(kernel.name, ledger().check_stream(stream, current));
  const Constants constants = std::exchange(pending, {});
  std::string suspects = constants.suspects;
  std::vector<Bytes> copies;
  std::vector<void*> poisoned;
  for (const std::size_t size : kernel.argument_sizes) {
    const std::size_t index = copies.size();
    Bytes& copy = copies.emplace_back(copy_of(arguments[index], size));
    suspects += ledger().poison(copy, "argument " + std::to_string(index), current);
    poisoned.push_back(copy.data());
  }
  const auto launch = QAPX_REAL(cudaLaunchKernel);
  const auto finish = QAPX_REAL(cudaStreamSynchronize);
  if (suspects.empty()) {
    const cudaError_t status = launch(function, grid, block, arguments, scratch, stream);
    return status == cudaSuccess && constants.turn ? finish(stream) : status;
  }

  const std::scoped_lock lock(trial);
  cudaError_t status = finish(stream);  // An earlier fault is not this kernel's.
  if (status == cudaSuccess)
    status = launch(function, grid, block, poisoned.data(), scratch, stream);
  if (status == cudaSuccess && finish(stream) != cudaSuccess) {
    require(kernel.name,
            "on " + Ledger::name(current) + " it uses memory without peer access:" + suspects);
  }
  return status;
}

#endif
