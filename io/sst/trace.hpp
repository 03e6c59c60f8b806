// What the run log keeps of a stream job, in bounded memory, and its section of a report.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "qapx/core/run_record.hpp"
#include "qapx/core/sst/alarms.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::io {

inline constexpr std::string_view kSstWorkload = "sst";

/// Keeps the first alarms of all channels and, for the first few channels, the range of the samples
/// and the highest score in each block of rows. The blocks double in length whenever there are too
/// many.
class StreamTrace {
 public:
  static constexpr std::size_t kMostChannels = 16;
  static constexpr std::size_t kMostAlarms = 10'000;

  /// `names` are those of the channels.
  explicit StreamTrace(std::vector<std::string> names);

  void add(const sst::Rows& rows, std::span<const sst::Channel> channels,
           std::span<const double> scores, std::span<const sst::Alarm> alarms);

  /// A segment of the channel's stream starts at `row`.
  void add_segment(int channel, std::int64_t row, std::string time);

  /// Sets the tables `series`, `alarms` and, if there are any, `segments`.
  void fill(RunRecord& run) const;

 private:
  struct Range {
    double low, high, score;
    void join(const Range& other);
  };

  std::vector<std::string> names_;
  std::vector<std::vector<Range>> ranges_;
  std::int64_t stride_ = 1;
  std::vector<std::pair<sst::Alarm, std::string>> alarms_;  ///< With their times.
  std::vector<std::tuple<int, std::int64_t, std::string>> segments_;
};

/// Marks `job` as one whose runs a StreamTrace fills.
void describe_streams(JobRecord& job);

/// Adds a section with each traced channel's series, scores, alarms and segments. Throws InputError
/// if the job is damaged or of a newer version.
void add_streams(Page& page, const LoggedJob& logged);

}  // namespace qapx::io
