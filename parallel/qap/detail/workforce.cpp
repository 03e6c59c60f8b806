#include "qapx/parallel/qap/detail/workforce.hpp"

#include <thread>

#include "qapx/core/qap/exact/detail/root_bound.hpp"
#include "qapx/parallel/environment.hpp"

namespace qapx::qap::detail {

int cores_of(const parallel::DeviceSlot& slot) {
  return backend() == "Serial" ? slot.threads : slot.device.traits().units;
}

std::optional<std::string> dnn_obstacle(const parallel::DeviceSet& devices, int size,
                                        double seconds) {
  // OpenBLAS reserves this much for each core, and waits for ever if it cannot.
  constexpr std::size_t kAddressSpaceEach = std::size_t{320} << 20;
  if (parallel::process_memory_limit() / kAddressSpaceEach <= std::thread::hardware_concurrency())
    return "needs more address space than ulimit allows";
  const parallel::DeviceSlot& slot = devices.slots().front();
  return dnn_obstacle(slot.device.traits(), slot.memory * slot.sharing_ranks / 2, size, seconds);
}

std::vector<WorkerSetup> plan_workers(const parallel::DeviceSet& devices, const Root& root,
                                      bool with_dnn) {
  constexpr int kStreams = 3;
  // The time of a batch's iteration. In a shorter one, the overhead of launches would matter.
  constexpr double kBatchSeconds = 2e-3;
  constexpr int kLargestBatch = 64;
  std::vector<WorkerSetup> setups;
  for (const parallel::DeviceSlot& slot : devices.slots()) {
    const DeviceTraits& traits = slot.device.traits();
    if (!slot.first_rank) continue;
    const std::size_t fitting =
        slot.memory * slot.sharing_ranks / 2 / DnnSolver::bytes_each(root.size(), Regions::kMost);
    const bool relaxes = with_dnn && fitting > 0;
    const int wanted = traits.is_gpu() ? kStreams : cores_of(slot);
    const int count = relaxes ? static_cast<int>(std::min<std::size_t>(wanted, fitting)) : wanted;
    const double batch = kBatchSeconds / DnnSolver::iteration_seconds(traits, root.size());
    const std::size_t most = traits.is_gpu() ? std::clamp<double>(batch, 2, kLargestBatch) : 1;
    const int capacity = relaxes ? static_cast<int>(std::min(most, fitting / count)) : 0;
    for (int k = 0; k < count; ++k) {
      if (traits.is_gpu()) {
        setups.push_back({k == 0 ? slot.device : Device(traits.index), capacity, 1.0 / count});
      } else {
        setups.push_back({Device::one_core(), capacity});
      }
    }
  }
  return setups;
}

Workforce::Workforce(const Root& root, Frontier& frontier, const std::vector<WorkerSetup>& setups) {
  const auto work = [this, &root, &frontier](const WorkerSetup& setup) {
    try {
      Worker worker(root, frontier, setup);
      while (!stopping_) worker.step([this] { return stopping_.load(); });
      return worker.handicap();
    } catch (...) {
      failed_ = true;
      throw;
    }
  };
  try {
    for (const WorkerSetup& setup : setups)
      threads_.push_back(std::async(std::launch::async, work, setup));
  } catch (...) {
    stopping_ = true;
    throw;
  }
}

std::string Workforce::stop() {
  stopping_ = true;
  std::string handicap;
  for (std::future<std::string>& thread : threads_) handicap = std::max(handicap, thread.get());
  return handicap;
}

}  // namespace qapx::qap::detail
