// The rows between the thread that reads and one that scores.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "qapx/core/sst/rows.hpp"

namespace qapx::parallel {

/// A batch is whatever has arrived, so a slow stream gets low latency and a fast one long batches.
/// A full queue holds the reader up, and through it the writer of a pipe.
class RowQueue {
 public:
  RowQueue(int batch_rows, int most_batches) : rows_(batch_rows), most_(most_batches) {}

  /// Waits for room, unless the queue is closed.
  void push(const sst::Record& record) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] {
      return !batches_.empty() && batches_.back().count() < rows_ &&
             batches_.back().day == record.day;
    };
    changed_.wait(lock, [&] { return closed_ || has_room() || std::ssize(batches_) < most_; });
    if (closed_) return;
    const bool awaited = batches_.empty();
    if (!has_room()) batches_.emplace_back().first = pushed_;
    sst::Rows& rows = batches_.back();
    rows.times.push_back(record.time);
    rows.values.insert(rows.values.end(), record.values.begin(), record.values.end());
    rows.arrivals.push_back(record.arrival);
    rows.day = record.day;
    ++pushed_;
    lock.unlock();
    if (awaited) changed_.notify_all();
  }

  /// Ends the stream after the rows that it holds.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Has no rows if none came within `seconds`.
  sst::Rows take(double seconds) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                      [&] { return closed_ || !batches_.empty(); });
    sst::Rows rows;
    if (!batches_.empty()) {
      rows = std::move(batches_.front());
      batches_.pop_front();
      changed_.notify_all();
    }
    rows.last = closed_ && batches_.empty();
    return rows;
  }

 private:
  int rows_;
  int most_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<sst::Rows> batches_;
  std::int64_t pushed_ = 0;
  bool closed_ = false;
};

}  // namespace qapx::parallel
