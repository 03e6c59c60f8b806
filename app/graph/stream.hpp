// Rank 0's side of a stream of updates: the reader, and a JSON line for each batch.
#pragma once

#include <optional>

#include "qapx/app/graph/checkpoint.hpp"
#include "qapx/io/output.hpp"

namespace qapx::app {

void add_summary(Json& result, graph::Algorithm::Yields yields,
                 const parallel::GraphSummary& summary);

class GraphStream {
 public:
  /// Opens the updates.
  GraphStream(const Invocation& call, const GraphOptions& options,
              const GraphCheckpoint& checkpoint);

  /// Adds the stream's settings to `job`.
  void begin(const parallel::BuiltGraph& built, JobRecord& job);
  graph::UpdateBatch next();
  void report(const parallel::BatchReport& batch, Writes& writes);

  /// Closes the events and saves a checkpoint. If there is no result, it throws the reader's error.
  void finish(bool has_result, Writes& writes);

  /// Throws if a bad line ended the stream.
  void confirm() const;

  [[nodiscard]] std::int64_t batches() const { return batches_; }
  [[nodiscard]] Columns columns(const parallel::BatchReport& batch) const;
  void add_totals(Json& result) const;

 private:
  void save(Writes& writes);

  const Invocation& call_;
  const GraphOptions& options_;
  const GraphCheckpoint& checkpoint_;
  io::UpdateReader reader_;
  std::optional<io::Output> events_;
  std::int64_t batches_;
  std::int64_t missing_;
  bool unheard_ = false;  ///< Set once writing a batch's line has failed, which ends the stream.
  Stopwatch since_saved_;
};

}  // namespace qapx::app
