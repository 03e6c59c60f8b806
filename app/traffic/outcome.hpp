// Rank 0's side of a traffic job: its progress, its files, its log and its result.
#pragma once

#include <vector>

#include "qapx/app/outputs.hpp"
#include "qapx/app/traffic/detail/job.hpp"
#include "qapx/app/traffic/options.hpp"
#include "qapx/io/traffic/results.hpp"
#include "qapx/parallel/traffic/driver.hpp"

namespace qapx::app {

class TrafficOutcome {
 public:
  /// Starts the clock. The references must outlive it.
  TrafficOutcome(const Invocation& call, const TrafficOptions& options,
                 const io::NamedScenario& named, const parallel::DeviceSet& devices);

  void note(double share_routed);
  void note(const traffic::Census& census);
  void note(const std::vector<traffic::Day>& days);

  /// Lets the work go on if `write` fails. `finish` then throws.
  void attempt(const std::function<void()>& write) { job_.writes.attempt(write); }

  // These write and print the result.
  Exit finish(const traffic::Assignment& assignment);
  Exit finish(const parallel::SimulationResult& simulated);
  Exit finish(const parallel::LearningResult& learnt);

 private:
  Exit finish(const parallel::SimulationResult& simulated, const std::vector<traffic::Day>& days);

  const TrafficOptions& options_;
  const io::NamedScenario& named_;
  detail::TrafficJob job_;
  std::vector<traffic::Census> timeline_;
  std::vector<traffic::Census> last_timeline_;  ///< Of the last day of learning that has ended.
};

}  // namespace qapx::app
