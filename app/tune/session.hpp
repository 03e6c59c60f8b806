// What rank 0 does in a tuning job: a search for each kind of machine, their log and their result.
#pragma once

#include <map>

#include "qapx/app/outputs.hpp"
#include "qapx/app/tune/options.hpp"
#include "qapx/core/tune/replay.hpp"
#include "qapx/core/tune/search.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/tune/detail/cost_check.hpp"
#include "qapx/parallel/tune/driver.hpp"

namespace qapx::app {

/// What is tuned.
struct TuneSubject {
  const tune::Task& task;
  std::string name;
  std::string identity;  ///< A text that changes whenever old trials would no longer hold.
  double seconds_per_cost = 1;
  bool abortable = false;  ///< Whether the cost is known to grow with the time that a trial takes.
  const tune::MeasuredSpace* truth = nullptr;
  std::string unit = {};  ///< Of the cost, if it is known and `seconds_per_cost` does not name it.
  bool maximize = false;
};

class TuneSession {
 public:
  /// `machines` names each rank's kind. The references must outlive the session.
  TuneSession(const Invocation& call, const TuneOptions& options, const TuneSubject& subject,
              const parallel::DeviceSet& devices, std::vector<std::string> machines);

  [[nodiscard]] parallel::TrialCallbacks callbacks();

  /// The verdict for rank 0's kind of machine.
  [[nodiscard]] tune::Verdict verdict() const { return searches_.at(machines_.front()).verdict(); }

  /// Writes and prints the result. Throws InputError if no setting worked.
  Exit finish(bool signalled, double seconds);

 private:
  void take_up_log(JobRecord& job, std::string& search);
  void settle_target(const std::string& unit);
  void start_searches();
  void keep(const RunRecord& run);
  void record(tune::Trial trial);
  /// Adds the subject's name to the InputError that `work` may throw.
  void naming_subject(const std::function<void()>& work) const;

  const Invocation& call_;
  const TuneOptions& options_;
  const TuneSubject& subject_;
  std::vector<std::string> machines_;
  tune::Goal goal_;
  std::map<std::string, tune::Search> searches_;
  std::vector<LoggedJob> jobs_;  ///< Of this search. The last is this job.
  std::optional<io::RunLog> log_;
  Progress progress_;
  Writes writes_;
  double slowest_choice_ = 0;
  int failures_shown_ = 0;
  io::detail::CostCheck costs_;
};

}  // namespace qapx::app
