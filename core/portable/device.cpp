#include "qapx/core/portable/device.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <cstring>
#include <new>

#include "qapx/core/detail/host_memory.hpp"
#include "qapx/core/detail/huge_pages.hpp"
#include "qapx/core/portable/detail/vendor.hpp"
#include "qapx/core/portable/launch.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/portable/recycler.hpp"

#ifndef KOKKOS_VERSION
#define KOKKOS_VERSION 30400
#endif

namespace qapx {
namespace {

template <class Memory>
using Bytes = Kokkos::View<unsigned char*, Memory, Kokkos::MemoryUnmanaged>;

template <class Memory>
Bytes<Memory> bytes_at(const void* memory, std::size_t count) {
  return Bytes<Memory>(static_cast<unsigned char*>(const_cast<void*>(memory)), count);
}

/// A block keeps its instance alive, since it may be freed on the instance's stream.
template <class Memory>
std::shared_ptr<void> new_block(const Space& space, const Memory& memory, const std::string& label,
                                std::size_t bytes) {
  using Block = std::pair<Space, Kokkos::View<unsigned char*, Memory>>;
  const auto block = std::make_shared<Block>(
      space, typename Block::second_type(
                 Kokkos::view_alloc(space, memory, label, Kokkos::WithoutInitializing), bytes));
  return {block, block->second.data()};
}

/// Allocates whole cache lines, so that no two threads share one.
std::shared_ptr<void> new_lines(std::size_t bytes) {
  constexpr std::size_t kLine = 128;
  return {::operator new (round_up(bytes, kLine), std::align_val_t{kLine}),
          [](void* memory) { ::operator delete (memory, std::align_val_t{kLine}); }};
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

/// Kokkos frees a block through the memory space that it was given, by default the first GPU's.
template <class Memory = Space::memory_space>
Memory memory_of([[maybe_unused]] const Space& space, [[maybe_unused]] int gpu) {
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  if constexpr (requires(vendor::Stream stream) { Memory::impl_create(0, stream); }) {
    return Memory::impl_create(gpu, vendor::stream_of(space));
  }
#endif
  return Memory();
}

#if defined(QAPX_HAS_VENDOR_RUNTIME)

/// Tells cards apart, and also the MIG slices of one card, which share its PCI address.
std::uint64_t identity_of(const vendor::Properties& gpu) {
  std::uint64_t identity = 0;
#if defined(KOKKOS_ENABLE_CUDA) || HIP_VERSION_MAJOR >= 6
  for (const char byte : gpu.uuid.bytes) identity = subkey(identity, byte);
#endif
  for (const int part : {gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID}) {
    identity = subkey(identity, part);
  }
  return identity;
}

struct Nothing {
  QAPX_INLINE void operator()(int /*index*/) const {}
};

/// Kokkos sends large kernels through constant memory, under a lock for each GPU. It adds that lock
/// to an unguarded map on the first such launch, which must therefore precede the threads.
void prepare_constant_memory(const Space& space) {
  const auto lock = detail::lock_launches();
  Kokkos::parallel_for(
      "qapx::prepare",
      Kokkos::Experimental::require(Kokkos::RangePolicy<Space>(space, 0, 1),
                                    Kokkos::Experimental::WorkItemProperty::HintHeavyWeight),
      Nothing());
}

Space open_instance(int gpu) {
  static std::mutex mutex;  // Kokkos also lists its GPUs without a lock.
  static std::set<int> opened;
  const std::scoped_lock lock(mutex);
  vendor::set_device(gpu);
  const Space space(vendor::create_stream(), Kokkos::Impl::ManageStream::yes);
  if (vendor::device_of(space) != gpu) {
    throw std::runtime_error(
        "this Kokkos drives one GPU in a process; start one rank for each GPU");
  }
  vendor::synchronize(nullptr);  // Kokkos clears the instance's flags on the default stream.
  if (opened.insert(gpu).second) prepare_constant_memory(space);
  return space;
}

DeviceTraits traits_of(const Space& space) {
  DeviceTraits traits;
  traits.index = vendor::device_of(space);
  vendor::set_device(traits.index);
  // Kokkos has only the first GPU's properties, whichever instance is asked.
  const vendor::Properties properties = vendor::properties_of(traits.index);
  traits.name = properties.name;
  traits.identity = identity_of(properties);
  traits.units = properties.multiProcessorCount;
  traits.unit_scratch = vendor::unit_scratch(properties);
  traits.memory = vendor::free_memory();
  return traits;
}

#elif defined(KOKKOS_ENABLE_SYCL)

Space open_instance(int gpu) {
  if (gpu != Kokkos::device_id()) {
    throw std::runtime_error("SYCL drives one GPU in a process; start one rank for each GPU");
  }
  return {};
}

DeviceTraits traits_of(const Space& space) {
  const sycl::device device = space.sycl_queue().get_device();
  DeviceTraits traits;
  traits.index = Kokkos::device_id();
  traits.name = device.get_info<sycl::info::device::name>();
  // Standard SYCL has no card identifier that is the same in all processes, so each rank is assumed
  // to have a card of its own.
  traits.identity = subkey(::getpid(), traits.index);
  traits.units = static_cast<int>(device.get_info<sycl::info::device::max_compute_units>());
  traits.unit_scratch = device.get_info<sycl::info::device::local_mem_size>();
  traits.memory = device.get_info<sycl::info::device::global_mem_size>();
  return traits;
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

Space open_instance(int /*gpu*/) { return {}; }

DeviceTraits traits_of(const Space& space) {
  if (kOnGpu) throw std::runtime_error("qapx cannot ask this back end about its GPUs");
  static const std::string name = processor_name();  // Asking takes long in a virtual machine.
  DeviceTraits traits;
  traits.name = name;
  traits.units = space.concurrency();
  traits.memory = detail::installed_memory();
  return traits;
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

int backend_warp_size() { return kDeviceWarpSize; }

int visible_gpus() {
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  return vendor::device_count();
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

Region::Region(const char* label) { Kokkos::Profiling::pushRegion(label); }

Region::~Region() { Kokkos::Profiling::popRegion(); }

bool Region::observed() { return Kokkos::Profiling::profileLibraryLoaded(); }

Device::Device(int gpu) : Device(adopt({open_instance(gpu)})) {}

Device Device::adopt(const Instance& instance) { return {instance, traits_of(instance.space)}; }

Device Device::one_core() {
  if (kOnGpu) throw std::logic_error("a GPU build has no kernels for a core");
  Device core = adopt({Space(), nullptr, true});
  core.traits_.units = 1;
  return core;
}

Device::Device(const Instance& instance, DeviceTraits traits) : traits_(std::move(traits)) {
  const auto own = std::make_shared<Instance>(instance);
  instance_ = own;
  if (kOnGpu) {
    own->result = allocate("qapx::result", Instance::kResultBytes, true);
    const std::size_t kept = detail::slot_count(1024) * sizeof(std::uint64_t) + 64;
    const Kokkos::TeamPolicy<Space> policy(instance_->space, 1, 1);
    traits_.team_scratch = policy.scratch_size_max(0) - kept;
    if (std::getenv("QAPX_EXACT_BLOCKS") == nullptr) recycler_ = std::make_shared<Recycler>();
  } else if (kWideTeams) {
    // Emulated teams get about as much as those of a desktop's GPU.
    traits_.team_scratch = std::size_t{40} << 10;
    traits_.unit_scratch = std::size_t{100} << 10;
  }
}

bool Device::busy() const {
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  return vendor::is_busy(vendor::stream_of(instance_->space));
#else
  return false;
#endif
}

void Device::fence() const {
  if (!instance_->one_core) instance_->space.fence();
}

void Device::make_current() const {
#if defined(QAPX_HAS_VENDOR_RUNTIME)
  vendor::set_device(traits_.index);
#endif
}

std::shared_ptr<void> Device::allocate(const char* label, std::size_t bytes, bool pinned) const
    try {
  if (bytes == 0) return nullptr;
  const std::string name(label);
  const Space& space = instance_->space;
  if (pinned && !instance_->one_core)
    return new_block(space, memory_of<detail::PinnedSpace>(space, traits_.index), name, bytes);
  const auto fresh = [&](std::size_t size) {
    if (instance_->one_core) return new_lines(size);
    return new_block(space, memory_of(space, traits_.index), name, size);
  };
  std::shared_ptr<void> memory = recycler_ ? recycler_->take(bytes, fresh) : fresh(bytes);
  if (!kOnGpu) detail::prefer_huge_pages(memory.get(), bytes);
  return memory;
} catch (const std::exception& error) {
  // Kokkos has no exception type for a failed allocation, and an earlier kernel's fault may also
  // show here.
  const std::string_view cause = error.what();
  std::string message = pinned || !kOnGpu ? "no host memory for " : "no GPU memory for ";
  message.append(std::to_string(bytes >> 20))
      .append(" MiB more (")
      .append(cause.substr(0, cause.find('\n')))
      .append(")");
  throw std::runtime_error(message);
}

void Device::copy_to_device(void* to, const void* from, std::size_t bytes) const {
  if (instance_->one_core) return copy_bytes(to, from, bytes);
  Kokkos::deep_copy(instance_->space, bytes_at<Space::memory_space>(to, bytes),
                    bytes_at<Kokkos::HostSpace>(from, bytes));
}

void Device::copy_to_host(void* to, const void* from, std::size_t bytes) const {
  if (instance_->one_core) return copy_bytes(to, from, bytes);
  Kokkos::deep_copy(instance_->space, bytes_at<Kokkos::HostSpace>(to, bytes),
                    bytes_at<Space::memory_space>(from, bytes));
}

void Device::zero(void* memory, std::size_t bytes) const {
  if (instance_->one_core) {
    std::fill_n(static_cast<std::byte*>(memory), bytes, std::byte{0});
    return;
  }
  Kokkos::deep_copy(instance_->space, bytes_at<Space::memory_space>(memory, bytes), 0);
}

/// The driver and the reductions keep some scratch for each team, and Kokkos for each thread.
static std::size_t kept_scratch(int threads) { return 1640 + std::size_t{9} * threads; }

std::size_t DeviceTraits::scratch_room(int threads, int teams) const {
  const std::size_t share = unit_scratch / teams;
  return std::min(team_scratch, share - std::min(share, kept_scratch(threads)));
}

int TeamShape::resident(const DeviceTraits& device, int unit_threads) const {
  if (!device.is_gpu()) return device.units;
  constexpr std::size_t kMostTeams = 32;
  const std::size_t scratch_each = scratch + kept_scratch(threads);
  const std::size_t teams = std::min({kMostTeams, static_cast<std::size_t>(unit_threads / threads),
                                      device.unit_scratch / scratch_each});
  return device.units * std::max(1, static_cast<int>(teams));
}

}  // namespace qapx
