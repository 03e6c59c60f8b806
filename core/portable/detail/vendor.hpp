// The calls of the CUDA and HIP runtimes, under one set of names. QAPX_HAS_VENDOR_RUNTIME says
// whether there is such a runtime. A call that fails throws std::runtime_error.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "qapx/core/portable/launch.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#define QAPX_HAS_VENDOR_RUNTIME
#define QAPX_VENDOR(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define QAPX_HAS_VENDOR_RUNTIME
#define QAPX_VENDOR(name) hip##name
#endif

namespace qapx::vendor {

/// Whether Kokkos allocates from a stream's memory pool. Other processes cannot map such memory,
/// nor does enable_peer_access open it to other GPUs.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool kAllocatesAsynchronously = true;
#else
inline constexpr bool kAllocatesAsynchronously = false;
#endif

#if defined(QAPX_HAS_VENDOR_RUNTIME)

using Status = QAPX_VENDOR(Error_t);
using Stream = QAPX_VENDOR(Stream_t);

#if defined(KOKKOS_ENABLE_CUDA)
using Properties = cudaDeviceProp;
inline Stream stream_of(const Space& space) { return space.cuda_stream(); }
inline int device_of(const Space& space) { return space.cuda_device(); }
inline std::size_t unit_scratch(const Properties& gpu) { return gpu.sharedMemPerMultiprocessor; }
#else
using Properties = hipDeviceProp_t;
inline Stream stream_of(const Space& space) { return space.hip_stream(); }
inline int device_of(const Space& space) { return space.hip_device(); }
inline std::size_t unit_scratch(const Properties& gpu) {
  return gpu.maxSharedMemoryPerMultiProcessor;
}
#endif

inline void check(Status status) {
  if (status != QAPX_VENDOR(Success)) throw std::runtime_error(QAPX_VENDOR(GetErrorString)(status));
}

/// The number of visible GPUs, or 0 if there is no driver.
inline int device_count() {
  int count = 0;
  return QAPX_VENDOR(GetDeviceCount)(&count) == QAPX_VENDOR(Success) ? count : 0;
}

/// Makes `gpu` the calling thread's current device. Any call into Kokkos may change that again.
inline void set_device(int gpu) { check(QAPX_VENDOR(SetDevice)(gpu)); }

inline Properties properties_of(int gpu) {
  Properties properties{};
  check(QAPX_VENDOR(GetDeviceProperties)(&properties, gpu));
  return properties;
}

/// The free bytes of the current device.
inline std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(QAPX_VENDOR(MemGetInfo)(&free, &total));
  return free;
}

/// Whether kernels on `from` could use the memory of `to`. A GPU is not its own peer.
inline bool can_access_peer(int from, int to) {
  int can = 0;
  if (from != to) check(QAPX_VENDOR(DeviceCanAccessPeer)(&can, from, to));
  return can != 0;
}

/// Lets kernels on the current device use the memory of `peer`. It may be called again, and fails
/// if the device has all the peers that it can have.
inline bool enable_peer_access(int peer) {
  const Status status = QAPX_VENDOR(DeviceEnablePeerAccess)(peer, 0);
  if (status == QAPX_VENDOR(Success)) return true;
  static_cast<void>(QAPX_VENDOR(GetLastError)());  // A later check would find the error.
  return status == QAPX_VENDOR(ErrorPeerAccessAlreadyEnabled);
}

/// Creates a stream on the current device that does not synchronise with the default stream.
inline Stream create_stream() {
  Stream stream = nullptr;
  check(QAPX_VENDOR(StreamCreateWithFlags)(&stream, QAPX_VENDOR(StreamNonBlocking)));
  return stream;
}

inline bool is_busy(Stream stream) {
  return QAPX_VENDOR(StreamQuery)(stream) == QAPX_VENDOR(ErrorNotReady);
}

inline void synchronize(Stream stream) { check(QAPX_VENDOR(StreamSynchronize)(stream)); }

/// Queues a copy between any two memories, with or without peer access.
inline void copy_async(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(QAPX_VENDOR(MemcpyAsync)(to, from, bytes, QAPX_VENDOR(MemcpyDefault), stream));
}

/// Pins host memory for all GPUs, and says whether that worked.
inline bool try_pin(void* memory, std::size_t bytes) {
  const Status status = QAPX_VENDOR(HostRegister)(memory, bytes, QAPX_VENDOR(HostRegisterPortable));
  static_cast<void>(QAPX_VENDOR(GetLastError)());  // A later check would find the error.
  return status == QAPX_VENDOR(Success);
}

/// It ignores failures, since destructors call it.
inline void unpin(void* memory) noexcept { static_cast<void>(QAPX_VENDOR(HostUnregister)(memory)); }

#endif

}  // namespace qapx::vendor
