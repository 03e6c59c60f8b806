// Change scores, alarms and segments for series, each in one call.
//
// The samples and the options are rank 0's, and only rank 0 gets the result. Bad input throws
// InputError, on all ranks.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "qapx/core/sst/alarms.hpp"
#include "qapx/core/sst/suggest.hpp"
#include "qapx/executor.hpp"

namespace qapx::sst {

struct Options {
  std::vector<int> windows{};  ///< A stream gets a channel for each. By default one is suggested.
  std::map<int, std::vector<int>> stream_windows{};  ///< For the streams that have their own.
  Choices choices{};
  double threshold = kUsualDeviations;  ///< For kind `sst`: deviations above the usual score.
  std::function<bool()> stop{};         ///< Asked before each batch of rows.
  /// By default all kinds are reported, or the score's alone if `threshold` was changed.
  std::optional<Detection> detection{};
  int day = 0;  ///< The rows in a day, if that is known.
};

struct Result {
  std::vector<Channel> channels;
  /// Row by row, with a column for each channel. They are NaN until its window has filled.
  std::vector<double> scores;
  std::vector<Alarm> alarms;
  std::int64_t missing_values = 0;
  bool stopped = false;  ///< The scores then end early.
  double seconds = 0;
  std::vector<double> periods{};  ///< Each stream's period at the end, in rows, or 0.
};

/// `samples` are row by row, with a column for each stream. One that is not finite repeats the
/// last of its stream.
Result score(const Executor& executor, std::span<const double> samples, int streams,
             const Options& options = {});

/// In this process alone, without MPI.
inline Result score(std::span<const double> samples, int streams = 1, const Options& options = {}) {
  return score(Executor(), samples, streams, options);
}

/// For each stream of a recorded series, the rows after the first at which a segment starts. A
/// sample that is not finite is passed over. `day` is as in Options.
std::vector<std::vector<std::int64_t>> segment(const Executor& executor,
                                               std::span<const double> samples, int streams,
                                               int day = 0);

/// The channels that the options ask for. `suggest` is called once if some stream has no window.
std::vector<Channel> choose_channels(const Options& options, int streams,
                                     const std::function<Suggestion()>& suggest);

/// A source of rows that are still arriving, and the receiver of their scores. Only
/// `between_batches` is used on ranks other than 0.
struct Stream {
  /// Called once at the start, with the most rows that a batch may have.
  std::function<void(int batch_rows)> open;
  /// Returns the next batch, or an empty one if no row came within `seconds`. It must not throw.
  std::function<Rows(double seconds)> take;
  /// Takes a batch and its scores, laid out as in Result. It must not throw.
  std::function<void(const Rows&, std::vector<double>& scores)> deliver;
  /// Whether NaN means that a stream has no sample in a row. It is then scored on its own samples.
  bool sparse = false;
  /// If it is set, all ranks call it equally often, so it may be collective.
  std::function<void()> between_batches{};
  /// If it is monitored, the rows are delivered with their findings, for a Detector.
  Detection detection = Detection::score_alone();
};

/// Scores the batches as they come, until one is the last.
void follow(const Executor& executor, std::vector<Channel> channels, const Stream& stream);

}  // namespace qapx::sst
