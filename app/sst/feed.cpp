#include "qapx/app/sst/feed.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/io/file.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {

Feed::Feed(io::SeriesSource source, double rate)
    : replay_rate_(io::is_pipe(source.path) ? 0 : rate) {
  source.interrupted = parallel::SignalTrap::caught;
  reader_ = io::SeriesReader::open(source);
}

bool Feed::interrupted() const { return stopped_ || parallel::SignalTrap::caught(); }

bool Feed::read(sst::Record& record) {
  using Read = io::SeriesReader::Read;
  Read outcome = Read::waiting;
  try {
    while (outcome == Read::waiting && !fault_ && !interrupted()) outcome = reader_->next(record);
  } catch (...) {
    fault_ = std::current_exception();
  }
  if (outcome != Read::row) return false;
  if (!layout().sparse) mender_.mend(record);
  // Sparse streams may each have times of their own, so the first stream's give the day's length.
  if (!layout().sparse || !std::isnan(record.values.front())) day_.add(record.time);
  record.day = day_.rows();
  return true;
}

sst::Suggestion Feed::suggest_window() {
  if (!layout().sparse) {
    for (sst::Record record; ahead_.size() < sst::kSuggestionRows && read(record);) {
      ahead_.push_back(record);
    }
    return sst::suggest_window(ahead_);
  }
  // The suggestion needs rows without gaps, so each sparse stream's samples are packed together.
  constexpr std::size_t kMostValues = 1 << 25;
  const std::size_t width = layout().streams.size();
  std::vector<sst::Record> packed;
  std::vector<std::size_t> counts(width);
  for (sst::Record record; packed.size() < sst::kSuggestionRows &&
                           ahead_.size() * width < kMostValues && read(record);) {
    ahead_.push_back(record);
    for (std::size_t k = 0; k < width; ++k) {
      if (std::isnan(record.values[k])) continue;
      if (counts[k] == packed.size()) packed.push_back({{}, std::vector(width, std::nan(""))});
      packed[counts[k]++].values[k] = record.values[k];
    }
  }
  return sst::suggest_window(packed);
}

void Feed::pump() {
  const double start = sst::now();
  sst::Record record;
  for (std::size_t row = 0;; ++row) {
    // A replayed row arrives when it is due, however late it is read.
    const double due = replay_rate_ > 0 ? start + static_cast<double>(row) / replay_rate_ : 0;
    while (due > 0 && sst::now() < due && !interrupted()) {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(0.1, due - sst::now())));
    }
    if (row < ahead_.size()) {
      record = std::move(ahead_[row]);
      record.arrival = start;
    } else if (!read(record)) {
      return;
    }
    if (due > 0) record.arrival = due;
    for (parallel::RowQueue* queue : queues_) queue->push(record);
  }
}

void Feed::start(std::vector<parallel::RowQueue*> queues) {
  queues_ = std::move(queues);
  thread_ = std::thread([this] {
    try {
      pump();
    } catch (...) {
      fault_ = std::current_exception();
    }
    for (parallel::RowQueue* queue : queues_) queue->close();
  });
}

void Feed::finish() {
  const std::scoped_lock lock(finishing_);
  if (!thread_.joinable()) return;
  stop();
  for (parallel::RowQueue* queue : queues_) queue->close();
  thread_.join();
  found_ = reader_->irregularities().value_or(mender_.found());
}

void Feed::confirm() const {
  if (fault_) std::rethrow_exception(fault_);
}

}  // namespace qapx::app
