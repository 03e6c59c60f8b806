#include "qapx/parallel/sst/paced.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "qapx/core/sst/detail/hold.hpp"
#include "qapx/core/sst/detail/sparse_scorer.hpp"
#include "qapx/core/sst/synthetic.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::parallel {
namespace {

/// The rows of a trial: those that arrive in half the limit, or in a twentieth of a second.
int trial_rows(const PacedJob& job, double limit) {
  constexpr double kMostScores = 1 << 17;
  const double rows = std::min(job.rate * std::min(limit / 2, 0.05), kMostScores / job.streams);
  return std::max(1, static_cast<int>(rows));
}

/// The seconds that a row may take. It may wait for one batch before its own starts, both must
/// end well before the governor would step in, and the batches must keep ahead of the input.
double row_budget(const PacedJob& job, double limit) {
  const double budget = limit / 3 / trial_rows(job, limit);
  return job.rate > 0 ? std::min(budget, 0.7 / job.rate) : budget;
}

/// A scorer with a full window, to be timed on the same rows again and again.
class Bench {
 public:
  Bench(const DeviceSlot& slot, sst::Engine engine, const PacedJob& job, double limit, int window)
      : rows_(trial_rows(job, limit)), settings_(job.choices.with_window(window)) {
    const sst::ScorerShape shape{job.streams, rows_, settings_};
    require_memory(2 * shape.bytes(), slot.memory);
    scorer_ = sst::Scorer::make(slot.device, engine, shape);
    samples_ = sst::Synthetic{.streams = 1}.block(0, kPeriod + job.streams * rows_);
    for (int row = 0; row + 1 < settings_.span(); row += rows_) seconds_a_row();
  }

  /// Returns the median seconds for a row over some batches. It then keeps running, as a load on
  /// the machine, until the `unfinished` other benches have their times too.
  double measure(std::atomic<int>& unfinished) {
    constexpr std::size_t kBatches = 5;
    constexpr double kEnoughSeconds = 0.05;
    std::vector<double> times;
    const Stopwatch spent;
    try {
      do {
        times.push_back(seconds_a_row());
      } while (times.size() < kBatches && spent.seconds() < kEnoughSeconds);
    } catch (...) {
      --unfinished;
      throw;
    }
    for (--unfinished; unfinished > 0;) times.push_back(seconds_a_row());
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

 private:
  static constexpr int kPeriod = 10'007;

  /// The streams are one series, each from another start.
  double seconds_a_row() {
    const Stopwatch batch;
    scorer_->submit(std::span(samples_).subspan(offset_, samples_.size() - kPeriod), settings_);
    scorer_->collect();
    offset_ = (offset_ + rows_) % kPeriod;
    return batch.seconds() / rows_;
  }

  int rows_;
  sst::Settings settings_;
  std::unique_ptr<sst::Scorer> scorer_;
  std::vector<double> samples_;
  int offset_ = 0;
};

sst::Both<double> run_trial(const DeviceSlot& slot, const PacedJob& job, sst::Both<int> windows) {
  std::optional<Bench> brief;
  std::optional<Bench> lengthy;
  if (windows.brief > 0) {
    brief.emplace(slot, sst::Engine::core, job, job.limits.brief, windows.brief);
  }
  if (windows.lengthy > 0) {
    lengthy.emplace(slot, sst::Engine::device, job, job.limits.lengthy, windows.lengthy);
  }
  std::atomic<int> unfinished = brief && lengthy ? 2 : 1;
  auto other =
      std::async(std::launch::async, [&] { return brief ? brief->measure(unfinished) : 0; });
  const double seconds = lengthy ? lengthy->measure(unfinished) : 0;
  return {other.get(), seconds};
}

/// Room for the rows that wait while a slow window is within its limit, so that they hold up
/// neither the reader nor the other window.
int queued_batches(const sst::ScorerShape& shape) {
  constexpr int kMostValues = 1 << 23;
  constexpr int kRowOverhead = 8;
  return std::max(2, kMostValues / (shape.most_rows * (shape.streams + kRowOverhead)));
}

}  // namespace

int PacedJob::least_window() const { return std::min(most_window, std::max(8, choices.rank + 1)); }

sst::WindowPlan measure_windows(const DeviceSlot& slot, const PacedJob& job) {
  int most = job.most_window;
  const auto bytes = [&] {
    const int rows = trial_rows(job, job.limits.lengthy);
    return sst::ScorerShape{job.streams, rows, job.choices.with_window(most)}.bytes();
  };
  while (most / 2 >= job.least_window() && bytes() > slot.memory / 8) most /= 2;
  return sst::plan_windows(
      {[&](sst::Both<int> windows) { return run_trial(slot, job, windows); },
       {row_budget(job, job.limits.brief), row_budget(job, job.limits.lengthy)},
       job.least_window(),
       most,
       slot.device.traits().is_gpu()});
}

PacedTrack::PacedTrack(const DeviceSlot& slot, sst::Engine engine, const PacedJob& job,
                       double limit, int window)
    : choices_(job.choices),
      shape_{job.streams, std::max(2 * trial_rows(job, limit), divide_up(64, job.streams)),
             job.choices.with_window(window)},
      governor_(limit, window, job.least_window()),
      queue_(shape_.most_rows, queued_batches(shape_)),
      sparse_(job.sparse) {
  const sst::detail::MonitorShape monitored{job.streams, shape_.most_rows, job.streams};
  require_memory(2 * (shape_.bytes() + (job.detection.monitored() ? monitored.bytes() : 0)),
                 slot.memory);
  if (job.detection.monitored()) {
    monitors_ =
        sst::detail::Monitors::make(slot.device, engine, monitored, job.detection.false_alarms);
  }
  const auto make = sparse_ ? sst::detail::make_sparse_scorer : sst::Scorer::make;
  scorer_ = make(slot.device, engine, shape_);
}

void PacedTrack::follow(const Deliver& deliver) {
  for (sst::Rows rows; !rows.last;) {
    rows = queue_.take(1);
    if (rows.count() == 0) continue;
    const sst::Settings settings = choices_.with_window(governor_.window());
    if (monitors_) monitors_->submit(rows.values, rows.first, rows.day);
    std::vector<double> samples = rows.values;
    if (!sparse_) sst::detail::zero_missing(samples);
    scorer_->submit(samples, settings);
    std::vector<double> scores = scorer_->collect();
    if (monitors_) rows.findings = monitors_->collect();
    sst::detail::sort_findings(rows.findings);
    deliver(rows, scores, settings, governor_.overwhelmed());
    governor_.observe(sst::now() - rows.arrivals.front());
  }
}

}  // namespace qapx::parallel
