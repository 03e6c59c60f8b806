// Rank 0's side of --view: it listens to the driver, makes frames when a browser asks for them, and
// holds the job while it is paused.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "qapx/app/graph/options.hpp"
#include "qapx/app/view.hpp"

namespace qapx::app {

class GraphView {
 public:
  /// Starts the server and prints its URL.
  GraphView(const Invocation& call, const GraphOptions& options);

  /// Adds the view to what the callbacks do.
  void attach(parallel::GraphCallbacks& callbacks);

  /// Serves the last frame briefly to an open page, and for --view-linger or until a signal.
  void linger(bool signalled);

 private:
  void note_iteration(std::int64_t iteration, double residual);
  void note_batch(const parallel::BatchReport& batch);
  void hold_run();
  graph::UpdateBatch next_batch(const std::function<graph::UpdateBatch()>& read);
  void publish(bool last = false);
  [[nodiscard]] Json figures() const;
  [[nodiscard]] Json charts() const;

  const Invocation& call_;
  const GraphOptions& options_;
  io::ViewServer server_;
  Ration frames_;
  Ration excerpts_;
  std::optional<graph::Counts> counts_;
  std::optional<parallel::GraphExcerpt> excerpt_;
  graph::Figures figures_;  ///< The figures of the latest run or batch.
  std::int64_t excerpt_batch_ = 0;
  std::int64_t batches_ = 0;
  io::Datum iteration_;               ///< The latest iteration and its residual.
  std::vector<io::Datum> residuals_;  ///< Of every `stride_`th iteration of the latest run.
  std::int64_t stride_ = 1;
  std::deque<io::Datum> latencies_;  ///< Of the latest batches, in milliseconds.
};

}  // namespace qapx::app
