// Rank 0's output: scores and events as they come, and the summary at the end.
#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "qapx/app/outputs.hpp"
#include "qapx/app/sst/detail/recording.hpp"
#include "qapx/app/sst/feed.hpp"
#include "qapx/app/sst/options.hpp"
#include "qapx/core/sst/latencies.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/sst/trace.hpp"

namespace qapx::app {

/// Channels whose scores come together, and go to one file.
struct Track {
  std::vector<sst::Channel> channels;
  std::vector<std::string> names;
  double limit;  ///< The limit of latency in seconds, or 0.
  sst::Detector detector;
  sst::Latencies latencies;
  io::StreamTrace trace;
  std::optional<io::Output> output = {};
  std::string text = {};
  std::int64_t rows = 0;
  std::int64_t alarms = 0;
  bool overwhelmed = false;
};

class SstOutcome {
 public:
  SstOutcome(const Invocation& call, const SstOptions& options, const parallel::DeviceSet& devices,
             Feed& feed);
  ~SstOutcome();

  /// Writes the header of `output`. A channel's name is its stream's, and then `suffix` or, if
  /// the stream has several, its window.
  Track& add_track(std::vector<sst::Channel> channels, const std::optional<std::string>& output,
                   double limit = 0, const std::string& suffix = "");

  void report_plan(const sst::WindowPlan& plan, bool on_gpu);

  /// Starts the clock of the work, once all tracks are there.
  void begin();

  // Each track may call these two from a thread of its own. A failed write stops the feed.
  void deliver(Track& track, const sst::Rows& rows, std::vector<double>& scores);
  void adapt(Track& track, const sst::Settings& settings, bool overwhelmed);

  /// The rows so far, if they are kept for segments and nothing has failed.
  [[nodiscard]] const detail::Recording* recording() const {
    return recording_ && !failure_ ? &*recording_ : nullptr;
  }
  void deliver_segments(std::vector<std::vector<std::int64_t>> starts);

  Exit finish(bool signalled);

 private:
  /// Calls `work`, and returns false after a failure. That stops the feed.
  bool attempt(const std::function<void()>& work);
  void write(std::optional<io::Output>& output, const std::string& text);
  void announce(const Track& track, const sst::Rows& rows, const std::vector<sst::Alarm>& alarms);
  void write_log(bool signalled, double seconds);
  void warn_of_doubts() const;
  [[nodiscard]] Json json() const;

  const Invocation& call_;
  const SstOptions& options_;
  Feed& feed_;
  JobRecord job_;
  std::optional<io::RunLog> log_;
  std::deque<Track> tracks_;
  std::optional<sst::WindowPlan> plan_;
  Stopwatch work_;
  std::optional<detail::Recording> recording_;
  std::optional<std::vector<std::vector<std::int64_t>>> segments_;

  std::mutex failure_mutex_;
  std::exception_ptr failure_;  ///< Of a write, or of the recording.

  std::mutex mutex_;  ///< For the members below.
  Progress progress_;
  std::optional<io::Output> events_;
  std::vector<Json> first_alarms_;
};

/// The result of a job that a signal stopped before its first row.
void print_no_rows(const Invocation& call);

}  // namespace qapx::app
