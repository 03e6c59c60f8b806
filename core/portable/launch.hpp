// The one way in which kernels are launched.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

#include <Kokkos_Core.hpp>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/portable/team.hpp"

namespace qapx {

using Space = Kokkos::DefaultExecutionSpace;

inline constexpr bool kOnGpu = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

/// The lanes of a warp in the kernels, for host code too. A team's size is a multiple of it.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr int kDeviceWarpSize = 32;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int kDeviceWarpSize = Kokkos::Impl::HIPTraits::WarpSize;
#else
inline constexpr int kDeviceWarpSize = kWarpSize;
#endif

static_assert(kWarpSize == 1 || kWarpSize == kDeviceWarpSize,
              "the compiler and Kokkos are set up for different GPUs");

/// Whether teams have many threads, and scratch: on a GPU, and where tests emulate one.
inline constexpr bool kWideTeams = kOnGpu || kDeviceWarpSize > 1;

struct Device::Instance {
  static constexpr std::size_t kResultBytes = 256;

  Space space;
  std::shared_ptr<void> result = nullptr;  ///< Pinned memory, where a GPU's reductions end.
  bool one_core = false;                   ///< See Device::one_core.
};

namespace detail {

#if defined(KOKKOS_VERSION) && KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// A lock for sections that take less time than a sleeping thread needs to wake.
class SpinLock {
 public:
  void lock() {
    while (held_.load(std::memory_order_relaxed) || held_.exchange(true)) std::this_thread::yield();
  }

  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_ = false;
};

/// Hold this lock while queuing a kernel, but never while waiting for one. Kokkos keeps each
/// kernel's attributes in a map without a lock: a GPU's first launch writes it, and every launch
/// reads it. Kokkos and the driver queue one launch at a time anyway, under locks that put threads
/// to sleep.
[[nodiscard]] inline std::unique_lock<SpinLock> lock_launches() {
  static SpinLock lock;
  return kOnGpu ? std::unique_lock(lock) : std::unique_lock<SpinLock>();
}

/// The threads that a multiprocessor can hold.
#if defined(KOKKOS_ARCH_TURING75)
inline constexpr unsigned kMostUnitThreads = 1024;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_AMPERE87) || \
    defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
inline constexpr unsigned kMostUnitThreads = 1536;
#else
inline constexpr unsigned kMostUnitThreads = 2048;
#endif

/// The number of words that Team's reductions need. Without warp instructions each thread is a
/// warp.
QAPX_INLINE constexpr int slot_count(int threads) {
  return 2 * divide_up(threads, int{kDeviceWarpSize});
}

template <class Kernel, int MaxThreads>
struct TeamEntry {
  Kernel kernel;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    if constexpr (kOnGpu) {
      Arena arena(align_scratch(member.team_scratch(0).get_shmem(0)));
      Team team(member, arena.take<std::uint64_t>(slot_count(MaxThreads)));
      std::byte* const own = arena.take<std::byte>(0);
      kernel(team, member.league_rank(), own);
    } else {
      const Alone alone;
      Team team(alone, nullptr);
      kernel(team, member.league_rank(), nullptr);
    }
  }
};

}  // namespace detail

/// Queues kernel(team, index, scratch) for each index below `teams`. On a host back end a team is
/// one thread and has no scratch. `MaxThreads` x `MinTeams` threads share a multiprocessor's
/// registers. Kokkos refuses the launch unless `MinTeams` teams fit its scratch too: see
/// DeviceTraits::scratch_room.
template <unsigned MaxThreads, unsigned MinTeams, class Kernel>
void launch_teams(const Device& device, const char* label, int teams, TeamShape shape,
                  const Kernel& kernel) {
#if defined(QAPX_EMULATED_WARP)
  if (shape.threads > static_cast<int>(MaxThreads) ||
      shape.scratch > device.traits().scratch_room(shape.threads, MinTeams)) {
    Kokkos::abort(label);
  }
  std::uint64_t slots[detail::slot_count(MaxThreads)];
  emulation::run_teams(teams, shape.threads, kWarpSize, shape.scratch,
                       [&](int index, std::byte* scratch) {
                         const emulation::Member member;
                         Team team(member, slots);
                         kernel(team, index, scratch);
                       });
#else
  constexpr unsigned kTeams = least(MinTeams, detail::kMostUnitThreads / MaxThreads);
  Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<MaxThreads, kTeams>> policy(
      device.instance().space, teams, shape.threads);
  if constexpr (kOnGpu) {
    const std::size_t slots = detail::slot_count(MaxThreads) * sizeof(std::uint64_t);
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch + slots + 48));  // 48: alignment.
  }
  const auto lock = detail::lock_launches();
  // The hint passes the kernel as an argument. Constant memory would serialise launches.
  Kokkos::parallel_for(label,
                       Kokkos::Experimental::require(
                           policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       detail::TeamEntry<Kernel, MaxThreads>{kernel});
#endif
}

/// Reads a word that other teams change while the kernel runs.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t load_fresh(const std::int64_t* word) {
  return *static_cast<const volatile std::int64_t*>(word);
}

}  // namespace qapx
