// Rank 0's input: a thread that reads, mends and queues rows while others are scored.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "qapx/core/sst/suggest.hpp"
#include "qapx/io/sst/detail/day_length.hpp"
#include "qapx/io/sst/mender.hpp"
#include "qapx/io/sst/series.hpp"
#include "qapx/parallel/sst/row_queue.hpp"

namespace qapx::app {

class Feed {
 public:
  /// Waits for the first row, or for a signal. A file is replayed at `rate` rows a second, unless
  /// that is 0.
  Feed(io::SeriesSource source, double rate);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() { finish(); }

  [[nodiscard]] const io::SeriesLayout& layout() const { return reader_->layout(); }

  /// Reads ahead to suggest a window. Those rows are still scored.
  sst::Suggestion suggest_window();

  /// Sends every row to each queue, and closes them at the end of the input, at a bad line, at a
  /// signal, or once `stop` is called. They must outlive `finish`.
  void start(std::vector<parallel::RowQueue*> queues);
  void stop() { stopped_ = true; }

  /// Ends the reading thread. Any other thread may call it. Call the two below only afterwards.
  void finish();

  [[nodiscard]] const io::Irregularities& irregularities() const { return found_; }
  /// Throws what ended the input early, if anything did.
  void confirm() const;

 private:
  /// Returns false at the end.
  bool read(sst::Record& record);
  void pump();
  [[nodiscard]] bool interrupted() const;

  double replay_rate_;
  std::unique_ptr<io::SeriesReader> reader_;
  io::Mender mender_;
  io::detail::DayLength day_;
  io::Irregularities found_;
  std::vector<sst::Record> ahead_;
  std::vector<parallel::RowQueue*> queues_;
  std::exception_ptr fault_;
  std::atomic<bool> stopped_ = false;
  std::mutex finishing_;
  std::thread thread_;
};

}  // namespace qapx::app
