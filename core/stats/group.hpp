// Sorting logged runs into groups that may be treated as draws from one distribution.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "qapx/core/run_record.hpp"
#include "qapx/core/stats/sample.hpp"

namespace qapx::stats {

/// The runs of all jobs that differ in nothing but their seeds, dates and host names.
struct Group {
  JobRecord job;  ///< The first job; `hardware` lists each distinct placement of all of them.
  std::vector<RunRecord> runs;
  /// Groups of one study share the instance, the target, the algorithm with its parameters, the
  /// version and the model of processor. They differ in searches, ranks, threads or limits.
  int study = 0;
  int devices = 0;  ///< GPUs of one job.
  int threads = 0;  ///< Host threads of one job.

  /// How many searches race in one run: the p of M(p).
  [[nodiscard]] std::int64_t racers() const { return job.sampled ? 1 : job.searches; }

  /// Whether the ranks share one computation, whose work does not depend on luck or on their
  /// number.
  [[nodiscard]] bool is_computation() const {
    return job.workload == "graph" || job.workload == "traffic" || job.workload == "bound" ||
           is_proof();
  }

  /// Whether its runs look for the best answer to an instance, as those in a table are taken to.
  [[nodiscard]] bool is_search() const {
    return job.workload == "qap" || job.workload == "map" || job.workload == "table";
  }

  /// Whether its runs insisted on a proof of optimality.
  [[nodiscard]] bool is_proof() const { return job.parameters.contains("exact"); }

  /// Whether a run ends by finding something, rather than by doing a set amount of work.
  [[nodiscard]] bool has_goal() const;

  /// A run that missed its goal is censored. Without a goal, only one that was interrupted is.
  [[nodiscard]] Sample seconds() const;
  [[nodiscard]] Sample iterations() const;

  /// Runs whose random numbers an earlier run has used, and which are thus no fresh evidence.
  [[nodiscard]] std::int64_t repeated_seeds() const;
};

/// Studies come in the order of their first jobs. Within each, groups rise by racers and then by
/// ranks. A job without runs is left out, and so is an exact copy of an earlier job.
std::vector<Group> group_jobs(const std::vector<LoggedJob>& jobs);

/// The distinct models of GPU or processor of a job, joined by " + ".
std::string processor_models(const JobRecord& job);

}  // namespace qapx::stats
