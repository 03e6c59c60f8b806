// A monitor is sequential, so each stream gets one thread.
#include "qapx/core/sst/detail/monitors.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <thread>

#include "qapx/core/portable/loops.hpp"
#include "qapx/core/sst/detail/monitor/monitor.hpp"

namespace qapx::sst::detail {
namespace {

struct MonitorKernel {
  MonitorSettings settings;
  int streams = 0;
  int kept = 0;
  Monitor* monitors = nullptr;
  double* memory = nullptr;
  std::size_t stream_stride = 0;  ///< Both strides count entries of `memory`.
  unsigned entry_stride = 0;
  Finding* findings = nullptr;
  int* found = nullptr;
  const double* samples = nullptr;
  std::int64_t first_row = 0;
  int rows = 0;

  QAPX_INLINE void operator()(std::size_t stream) const {
    const History history({memory + stream * stream_stride, entry_stride}, kept);
    const auto report = [&](Finding finding) {
      finding.channel = static_cast<int>(stream);
      findings[atomic::add(found, 1)] = finding;
    };
    Monitor monitor = monitors[stream];
    for (int row = 0; row < rows; ++row) {
      const double sample = samples[static_cast<std::size_t>(row) * streams + stream];
      if (!std::isnan(sample)) monitor.add(sample, first_row + row, history, settings, report);
    }
    monitors[stream] = monitor;
  }

  void take(std::size_t sample_count, std::int64_t first, int day) {
    rows = static_cast<int>(sample_count / streams);
    first_row = first;
    settings.day = day;
  }
};

std::size_t entries_of(const MonitorShape& shape) { return shape.kept() + History::kOtherEntries; }

/// In any kLeastGap samples, a stream reports at most one novel value, one lasting change, one
/// suspicion and two periods.
std::size_t most_findings(const MonitorShape& shape) {
  return std::size_t{5} * shape.streams * (shape.most_rows / kLeastGap + 1);
}

MonitorKernel kernel_for(const MonitorShape& shape, double false_alarms) {
  return {{-std::log(false_alarms)}, shape.streams, shape.kept()};
}

class HostMonitors final : public Monitors {
 public:
  HostMonitors(std::optional<Device> threads, const MonitorShape& shape, double false_alarms)
      : threads_(std::move(threads)),
        monitors_(shape.streams),
        memory_(std::make_unique_for_overwrite<double[]>(entries_of(shape) * shape.streams)),
        findings_(most_findings(shape)),
        kernel_(kernel_for(shape, false_alarms)) {
    kernel_.monitors = monitors_.data();
    kernel_.memory = memory_.get();
    kernel_.stream_stride = entries_of(shape);
    kernel_.entry_stride = 1;
    kernel_.findings = findings_.data();
    kernel_.found = &found_;
  }

  void submit(std::span<const double> samples, std::int64_t first_row, int day) override {
    found_ = 0;
    kernel_.samples = samples.data();
    kernel_.take(samples.size(), first_row, day);
    if (threads_) {
      for_each(*threads_, "qapx::sst::monitors", monitors_.size(), kernel_);
      threads_->fence();
    } else {
      for (std::size_t stream = 0; stream < monitors_.size(); ++stream) kernel_(stream);
    }
    done_.emplace_back(findings_.begin(), findings_.begin() + found_);
  }

  std::vector<Finding> collect() override {
    std::vector<Finding> findings = std::move(done_.front());
    done_.pop_front();
    return findings;
  }

 private:
  std::optional<Device> threads_;
  std::vector<Monitor> monitors_;
  std::unique_ptr<double[]> memory_;  ///< Its pages are not touched until they are needed.
  std::vector<Finding> findings_;
  int found_ = 0;
  MonitorKernel kernel_;
  std::deque<std::vector<Finding>> done_;
};

/// It has a queue of its own, beside those of the scores. Findings are few, so the kernel writes
/// them straight to the host.
class DeviceMonitors final : public Monitors {
 public:
  DeviceMonitors(const Device& device, const MonitorShape& shape, double false_alarms)
      : queue_(device.traits().index),
        monitors_(queue_, "qapx::sst::monitors", std::vector<Monitor>(shape.streams)),
        memory_(queue_, "qapx::sst::histories", entries_of(shape) * shape.streams),
        samples_(queue_, "qapx::sst::samples", std::size_t{1} * shape.most_rows * shape.streams),
        count_(queue_, "qapx::sst::count", 1),
        kernel_(kernel_for(shape, false_alarms)) {
    kernel_.monitors = monitors_.data();
    kernel_.memory = memory_.data();
    kernel_.stream_stride = 1;
    kernel_.entry_stride = shape.streams;
    kernel_.found = count_.data();
    kernel_.samples = samples_.data();
    for (Slot& slot : slots_) {
      slot = {pinned<double>(samples_.size()), pinned<Finding>(most_findings(shape)),
              pinned<int>(1)};
    }
    launch(slots_.front());  // Without rows, it loads the kernel before any sample is waiting.
    queue_.fence();
  }

  ~DeviceMonitors() override { queue_.fence(); }

  void submit(std::span<const double> samples, std::int64_t first_row, int day) override {
    const Slot& slot = slots_[submitted_++ % Scorer::kDepth];
    std::ranges::copy(samples, slot.samples.get());
    queue_.copy_to_device(samples_.data(), slot.samples.get(), samples.size_bytes());
    kernel_.take(samples.size(), first_row, day);
    launch(slot);
  }

  /// A fence would wait for the next batch too, so it watches for this one's count to arrive.
  std::vector<Finding> collect() override {
    const Slot& slot = slots_[collected_++ % Scorer::kDepth];
    const std::atomic_ref found(*slot.found);
    while (found == kPending && queue_.busy()) std::this_thread::yield();
    if (found == kPending) queue_.fence();
    return {slot.findings.get(), slot.findings.get() + found};
  }

 private:
  static constexpr int kPending = -1;

  /// The pinned memory of one batch.
  struct Slot {
    std::shared_ptr<double> samples;
    std::shared_ptr<Finding> findings;
    std::shared_ptr<int> found;
  };

  template <class T>
  [[nodiscard]] std::shared_ptr<T> pinned(std::size_t count) const {
    return std::static_pointer_cast<T>(
        queue_.allocate("qapx::sst::staged", count * sizeof(T), true));
  }

  void launch(const Slot& slot) {
    *slot.found = kPending;
    kernel_.findings = slot.findings.get();
    count_.zero();
    for_each(queue_, "qapx::sst::monitors", monitors_.size(), kernel_);
    queue_.copy_to_host(slot.found.get(), count_.data(), sizeof(int));
  }

  Device queue_;
  Buffer<Monitor> monitors_;
  Buffer<double> memory_;
  Buffer<double> samples_;
  Buffer<int> count_;
  MonitorKernel kernel_;
  std::array<Slot, Scorer::kDepth> slots_;
  std::size_t submitted_ = 0;
  std::size_t collected_ = 0;
};

}  // namespace

int MonitorShape::kept() const {
  constexpr std::int64_t kMostSamples = 1 << 27;
  int samples = 8192;
  while (std::int64_t{samples} * job_streams > kMostSamples) samples /= 2;
  return samples;
}

std::size_t MonitorShape::bytes() const {
  return streams * ((entries_of(*this) + most_rows) * sizeof(double) + sizeof(Monitor));
}

std::unique_ptr<Monitors> Monitors::make(const Device& device, Engine engine,
                                         const MonitorShape& shape, double false_alarms) {
  // A host's core is faster than so few of a GPU's threads.
  constexpr int kLeastGpuStreams = 48;
  const bool on_gpu = device.traits().is_gpu();
  if (engine == Engine::teams ||
      (engine == Engine::device && on_gpu && shape.job_streams >= kLeastGpuStreams)) {
    return std::make_unique<DeviceMonitors>(device, shape, false_alarms);
  }
  const bool threaded = engine == Engine::device && !on_gpu;
  return std::make_unique<HostMonitors>(threaded ? std::optional(device) : std::nullopt, shape,
                                        false_alarms);
}

}  // namespace qapx::sst::detail
