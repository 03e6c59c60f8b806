// Windows from limits of latency, in one process: the long one on its device, and the short one on
// a thread of its own.
#pragma once

#include <functional>
#include <memory>

#include "qapx/core/sst/windows.hpp"
#include "qapx/parallel/sst/driver.hpp"

namespace qapx::parallel {

struct PacedJob {
  sst::Choices choices;
  int streams = 1;
  sst::Both<double> limits;  ///< In seconds. If `brief` is 0, there is one window.
  double rate = 0;           ///< Rows a second, or 0 if unknown.
  int most_window = 0;
  bool sparse = false;  ///< NaN in a row is no sample.
  sst::Detection detection = sst::Detection::score_alone();

  [[nodiscard]] int least_window() const;
};

/// Times trials on the devices, for a few seconds.
sst::WindowPlan measure_windows(const DeviceSlot& slot, const PacedJob& job);

/// One window, which shrinks while it is late and grows back when there is time.
class PacedTrack {
 public:
  /// Takes rows, their scores, the settings that gave them, and whether even the least window is
  /// too slow.
  using Deliver = std::function<void(const sst::Rows&, std::vector<double>& scores,
                                     const sst::Settings&, bool overwhelmed)>;

  PacedTrack(const DeviceSlot& slot, sst::Engine engine, const PacedJob& job, double limit,
             int window);

  [[nodiscard]] RowQueue& queue() { return queue_; }

  /// Scores the rows of the queue until it is closed.
  void follow(const Deliver& deliver);

 private:
  sst::Choices choices_;
  sst::ScorerShape shape_;
  sst::Governor governor_;
  RowQueue queue_;
  bool sparse_;
  std::unique_ptr<sst::Scorer> scorer_;
  std::unique_ptr<sst::detail::Monitors> monitors_;
};

}  // namespace qapx::parallel
