#include "qapx/core/portable/device.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

#include <sys/mman.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "qapx/core/portable/launch.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/portable/recycler.hpp"

#ifndef KOKKOS_VERSION
#define KOKKOS_VERSION 30400
#endif

namespace qapx {
namespace {

#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Memory>
using Bytes = Kokkos::View<unsigned char*, Memory, Kokkos::MemoryUnmanaged>;

template <class Memory>
Bytes<Memory> bytes_at(const void* memory, std::size_t count) {
  return Bytes<Memory>(static_cast<unsigned char*>(const_cast<void*>(memory)), count);
}

template <class View>
std::shared_ptr<void> hold(const View& view) {
  return {std::make_shared<View>(view), view.data()};
}

/// Scattered reads of a large array otherwise wait for the page table. It is only advice.
void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  ::madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

#if defined(KOKKOS_ENABLE_CUDA)

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

Space open_instance(int gpu, DeviceTraits& traits) {
  check(cudaSetDevice(gpu));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  Space space(stream, Kokkos::Impl::ManageStream::yes);
  const cudaDeviceProp& properties = space.cuda_device_prop();
  traits.index = gpu;
  traits.name = properties.name;
  for (const char byte : properties.uuid.bytes) traits.identity = subkey(traits.identity, byte);
  traits.units = properties.multiProcessorCount;
  traits.unit_scratch = properties.sharedMemPerMultiprocessor;
  std::size_t total = 0;
  check(cudaMemGetInfo(&traits.memory, &total));
  return space;
}

#else

std::string processor_name() {
#if defined(__x86_64__)
  std::array<unsigned, 13> words{};  // The last one ends the text.
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* const w = &words.at(std::size_t{4} * part);
    __get_cpuid(0x80000002 + part, w, w + 1, w + 2, w + 3);
  }
  const std::string name(reinterpret_cast<const char*>(words.data()));
  const std::size_t first = name.find_first_not_of(' ');
  if (first != std::string::npos) return name.substr(first, name.find_last_not_of(' ') + 1 - first);
#endif
  return "CPU";
}

Space open_instance(int gpu, DeviceTraits& traits) {
  const Space space;
  traits.name = kOnGpu ? Space::name() : processor_name();
  traits.units = space.concurrency();
  traits.memory = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  if (kOnGpu) {  // Kokkos cannot tell these portably; they hold for current HIP and SYCL devices.
    traits.index = gpu;
    traits.identity = gpu;
    traits.units = std::max(1, space.concurrency() / 2048);
    traits.unit_scratch = std::size_t{64} << 10;
    traits.memory = std::size_t{16} << 30;
  }
  return space;
}

#endif

}  // namespace

std::string_view backend() { return Space::name(); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000)
      .append(".")
      .append(std::to_string(KOKKOS_VERSION / 100 % 100));
}

bool backend_is_gpu() { return kOnGpu; }

int visible_gpus() {
#if defined(KOKKOS_ENABLE_CUDA)
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
#elif KOKKOS_VERSION >= 40300
  return kOnGpu ? Kokkos::num_devices() : 0;
#else
  return kOnGpu ? 1 : 0;
#endif
}

Runtime::Runtime(int gpu, int threads) : owner_(!Kokkos::is_initialized()) {
  if (!owner_) return;
  const bool threads_named =
      std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr;
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);  // The device map gives them once, not once a rank.
  if (kOnGpu) settings.set_device_id(gpu);
  if (!threads_named) settings.set_num_threads(threads);
#else
  Kokkos::InitArguments settings;
  settings.disable_warnings = true;
  if (kOnGpu) settings.device_id = gpu;
  if (!threads_named) settings.num_threads = threads;
#endif
  Kokkos::initialize(settings);
}

Runtime::~Runtime() {
  if (owner_) Kokkos::finalize();
}

Device::Device(int gpu) {
  instance_ = std::make_shared<const Instance>(Instance{open_instance(gpu, traits_)});
  if (kOnGpu) {
    const std::size_t kept = detail::slot_count(1024) * sizeof(std::uint64_t) + 64;
    const Kokkos::TeamPolicy<Space> policy(instance_->space, 1, 1);
    traits_.team_scratch = policy.scratch_size_max(0) - kept;
    if (std::getenv("QAPX_EXACT_BLOCKS") == nullptr) recycler_ = std::make_shared<Recycler>();
  }
}

bool Device::busy() const {
#if defined(KOKKOS_ENABLE_CUDA)
  return cudaStreamQuery(instance_->space.cuda_stream()) == cudaErrorNotReady;
#else
  return false;
#endif
}

void Device::fence() const { instance_->space.fence(); }

std::shared_ptr<void> Device::allocate(const char* label, std::size_t bytes, bool pinned) const
    try {
  if (bytes == 0) return nullptr;
  const std::string name(label);
  if (pinned) {
    return hold(Kokkos::View<unsigned char*, PinnedSpace>(
        Kokkos::view_alloc(name, Kokkos::WithoutInitializing), bytes));
  }
  const auto fresh = [&](std::size_t size) {
    return hold(Kokkos::View<unsigned char*, Space>(
        Kokkos::view_alloc(instance_->space, name, Kokkos::WithoutInitializing), size));
  };
  std::shared_ptr<void> memory = recycler_ ? recycler_->take(bytes, fresh) : fresh(bytes);
  if (!kOnGpu) prefer_huge_pages(memory.get(), bytes);
  return memory;
} catch (const std::exception& error) {
  // Kokkos has no type of its own for this, and an earlier kernel's fault may also show here.
  const std::string_view cause = error.what();
  std::string message = pinned || !kOnGpu ? "no host memory for " : "no GPU memory for ";
  message.append(std::to_string(bytes >> 20))
      .append(" MiB more (")
      .append(cause.substr(0, cause.find('\n')))
      .append(")");
  throw std::runtime_error(message);
}

void Device::copy_to_device(void* to, const void* from, std::size_t bytes) const {
  Kokkos::deep_copy(instance_->space, bytes_at<Space::memory_space>(to, bytes),
                    bytes_at<Kokkos::HostSpace>(from, bytes));
}

void Device::copy_to_host(void* to, const void* from, std::size_t bytes) const {
  Kokkos::deep_copy(instance_->space, bytes_at<Kokkos::HostSpace>(to, bytes),
                    bytes_at<Space::memory_space>(from, bytes));
}

void Device::zero(void* memory, std::size_t bytes) const {
  Kokkos::deep_copy(instance_->space, bytes_at<Space::memory_space>(memory, bytes), 0);
}

int TeamShape::resident(const DeviceTraits& device, int unit_threads) const {
  if (!device.is_gpu()) return device.units;
  constexpr std::size_t kMostTeams = 32;
  // The driver and the reductions keep some scratch for each team, and Kokkos for each thread.
  const std::size_t scratch_each = scratch + 1640 + std::size_t{9} * threads;
  const std::size_t teams = std::min({kMostTeams, static_cast<std::size_t>(unit_threads / threads),
                                      device.unit_scratch / scratch_each});
  return device.units * std::max(1, static_cast<int>(teams));
}

}  // namespace qapx
