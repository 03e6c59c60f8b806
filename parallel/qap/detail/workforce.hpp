// A rank's workers on a proof, each on a thread of its own.
#pragma once

#include <future>

#include "qapx/core/qap/exact/detail/worker.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::qap::detail {

/// The threads that a slot has on a CPU.
int cores_of(const parallel::DeviceSlot& slot);

/// Why this rank's first device cannot have the DNN bound within `seconds`, or nothing if it can.
std::optional<std::string> dnn_obstacle(const parallel::DeviceSet& devices, int size,
                                        double seconds);

/// Whether the DNN bound could be had, but not within the `seconds`.
inline bool dnn_lacks_time(const parallel::DeviceSet& devices, int size, double seconds) {
  return dnn_obstacle(devices, size, seconds) && !dnn_obstacle(devices, size, HUGE_VAL);
}

/// Plans one worker for each core, or a few for each GPU so that their kernels overlap. They take
/// at most half the memory.
std::vector<WorkerSetup> plan_workers(const parallel::DeviceSet& devices, const Root& root,
                                      bool with_dnn);

/// Runs the workers from construction until `stop`.
class Workforce {
 public:
  Workforce(const Root& root, Frontier& frontier, const std::vector<WorkerSetup>& setups);
  Workforce(const Workforce&) = delete;
  Workforce& operator=(const Workforce&) = delete;
  ~Workforce() { stopping_ = true; }

  [[nodiscard]] bool has_failed() const { return failed_; }

  /// Joins the workers and rethrows any exception. Returns a worker's `handicap`, if one has any.
  std::string stop();

 private:
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;
  std::vector<std::future<std::string>> threads_;  // Last, so that they are joined first.
};

}  // namespace qapx::qap::detail
