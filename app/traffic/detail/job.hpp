// What the actions of `qapx traffic` share on rank 0: the job's record, its files and its result.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "qapx/app/outputs.hpp"
#include "qapx/app/traffic/options.hpp"
#include "qapx/io/traffic/results.hpp"

namespace qapx::app::detail {

inline constexpr const char* kSignal = "signal";

using Sheets = std::vector<std::pair<std::string, io::Sheet>>;

class TrafficJob {
 public:
  /// Starts the clock. `demand` is a hash of the demand. The references must outlive it.
  TrafficJob(const Invocation& call, const TrafficOptions& options, const io::NamedScenario& named,
             const parallel::DeviceSet& devices, double trips, std::uint64_t demand);

  /// Prints a line on standard error, above the progress bar.
  void say(std::string_view line);

  /// Writes `output` to -o, `links` to --links, and both `links` and `logged` to the log. Then it
  /// prints `text` or, with --json, the common keys and those of `own`.
  Exit deliver(RunRecord run, const io::Sheet& output, const io::Sheet& links, Sheets logged,
               const std::string& text, const Json& own);

  JobRecord record;
  Progress progress;
  Writes writes;
  Stopwatch work;

 private:
  const Invocation& call_;
  const TrafficOptions& options_;
  const io::NamedScenario& named_;
};

}  // namespace qapx::app::detail
