#pragma once

#include <functional>
#include <future>
#include <thread>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/io/graph/read_graph.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app::detail {

/// A rank's shares of a graph's file, one for each of its devices.
class GraphReading {
 public:
  GraphReading(const Invocation& call, io::GraphSource source, int threads);

  /// Starts reading on a thread of its own where that pays: opening a GPU takes as long as reading
  /// a large file. `wanted` is as for `open_devices`. Collective.
  void start_early(const std::vector<int>& wanted);

  /// Reads, or waits for the reading. Collective.
  std::vector<graph::EdgeList> finish(const parallel::DeviceSet& devices);

  /// The time that the reading took, whatever went on beside it.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void read(const std::vector<std::size_t>& limits);

  const Invocation& call_;
  io::GraphSource source_;
  int slot_ = 0;
  std::vector<graph::EdgeList> lists_;
  std::vector<io::PartSummary> summaries_;
  double seconds_ = 0;
  std::future<void> early_;
  std::jthread thread_;  // It is declared last, so that it is stopped and joined first.
};

}  // namespace qapx::app::detail
