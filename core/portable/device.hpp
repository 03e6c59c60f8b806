// Kokkos's start-up, an execution-space instance and its memory, behind a header without Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qapx {

/// The name of Kokkos's default execution space, such as "Serial", "OpenMP" or "Cuda".
std::string_view backend();

bool backend_is_gpu();

/// The lanes of a warp in the kernels: 32 or 64, or 1 without warp instructions.
int backend_warp_size();

/// The version of Kokkos, such as "4.6".
std::string kokkos_version();

/// The GPUs that this process can see.
int visible_gpus();

/// Keeps Kokkos initialised. It leaves Kokkos alone if the caller has initialised it.
class Runtime {
 public:
  /// `gpu` is Kokkos's default device. `threads` applies unless the environment names a number.
  Runtime(int gpu, int threads);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

 private:
  bool owner_;
};

/// A phase of the work, as Kokkos's profiling tools see it.
class Region {
 public:
  explicit Region(const char* label);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  /// Whether a tool is loaded.
  static bool observed();
};

class Recycler;

struct DeviceTraits {
  int index = -1;  ///< The GPU's index on its host; -1 for a CPU.
  std::string name;
  std::uint64_t identity = 0;    ///< Equal for one GPU, whatever index a process sees it under.
  int units = 1;                 ///< Multiprocessors of a GPU, threads of a CPU.
  std::size_t memory = 0;        ///< Bytes that were free at the start.
  std::size_t unit_scratch = 0;  ///< Bytes of level-0 scratch that a unit's teams share.
  std::size_t team_scratch = 0;  ///< Bytes of it that one team can ask for.

  [[nodiscard]] bool is_gpu() const { return index >= 0; }

  /// The most scratch that a team of `threads` can have if `teams` of them must fit a
  /// multiprocessor.
  [[nodiscard]] std::size_t scratch_room(int threads, int teams) const;
};

/// An execution-space instance: a stream on one GPU, or the process's host threads.
class Device {
 public:
  struct Instance;  // Defined in launch.hpp, for the files that hold kernels.

  /// `gpu` is ignored by host back ends. Make the first Device of each GPU before other threads
  /// launch kernels. Afterwards any number of threads may each use their own.
  explicit Device(int gpu = 0);

  /// Wraps an execution-space instance that the caller has made.
  static Device adopt(const Instance& instance);

  /// A device that runs kernels directly on the calling thread. It bypasses Kokkos, whose host back
  /// ends allow only one caller at a time. It exists only in host builds, and runs only the QAP
  /// searches.
  static Device one_core();

  [[nodiscard]] const DeviceTraits& traits() const { return traits_; }
  [[nodiscard]] const Instance& instance() const { return *instance_; }

  /// Whether work is still queued. Some back ends always say no, so `fence` before reading.
  [[nodiscard]] bool busy() const;
  void fence() const;

  /// Makes this the calling thread's current GPU, for libraries that assume one. Any use of another
  /// Device, and any allocation or freeing, may change that again.
  void make_current() const;

  /// Memory for kernels or, if `pinned`, host memory that copies reach without blocking. Before a
  /// block is freed, any other device that uses it must have finished.
  [[nodiscard]] std::shared_ptr<void> allocate(const char* label, std::size_t bytes,
                                               bool pinned = false) const;

  // These three are queued behind earlier work.
  void copy_to_device(void* to, const void* from, std::size_t bytes) const;
  void copy_to_host(void* to, const void* from, std::size_t bytes) const;
  void zero(void* memory, std::size_t bytes) const;

 private:
  Device(const Instance& instance, DeviceTraits traits);

  std::shared_ptr<const Instance> instance_;
  std::shared_ptr<const Recycler> recycler_;  ///< Null on a CPU.
  DeviceTraits traits_;
};

/// An array in a device's memory, not initialised. Copies share it.
template <class T>
class Buffer {
 public:
  /// An empty buffer.
  explicit Buffer(const Device& device) : Buffer(device, "", 0) {}

  Buffer(const Device& device, const char* label, std::size_t size)
      : device_(device), memory_(device.allocate(label, size * sizeof(T))), size_(size) {}

  Buffer(const Device& device, const char* label, const std::vector<T>& values)
      : Buffer(device, label, values.size()) {
    write(values);
  }

  /// Wraps the caller's array in device memory without owning it. The array must outlive all copies
  /// of the buffer.
  static Buffer borrow(const Device& device, T* values, std::size_t size) {
    Buffer buffer(device);
    buffer.memory_ = {std::shared_ptr<void>(), size > 0 ? values : nullptr};
    buffer.size_ = size;
    return buffer;
  }

  /// Null if the size is 0.
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  /// The first `count` values, in the same memory.
  [[nodiscard]] Buffer first(std::size_t count) const {
    Buffer part = *this;
    part.size_ = count;
    return part;
  }

  void zero() const { device_.zero(data(), bytes()); }

  void write(std::span<const T> values, std::size_t offset = 0) const {
    device_.copy_to_device(data() + offset, values.data(), values.size_bytes());
    device_.fence();  // The caller's values may not outlive the call.
  }

  [[nodiscard]] std::vector<T> read(std::size_t offset, std::size_t count) const {
    std::vector<T> values(count);
    device_.copy_to_host(values.data(), data() + offset, count * sizeof(T));
    device_.fence();
    return values;
  }

  [[nodiscard]] std::vector<T> read() const { return read(0, size_); }

 private:
  Device device_;
  std::shared_ptr<void> memory_;
  std::size_t size_;
};

/// The size of a kernel's teams, and the scratch that each needs.
struct TeamShape {
  int threads = 1;
  std::size_t scratch = 0;  ///< Bytes of level-0 scratch.

  /// The number of teams that run at once, if a GPU's multiprocessor has registers for
  /// `unit_threads` threads.
  [[nodiscard]] int resident(const DeviceTraits& device, int unit_threads) const;
};

}  // namespace qapx
