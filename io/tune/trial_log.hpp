// Searches in the run log. Each trial is a run, and a last run holds the result.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "qapx/core/run_record.hpp"
#include "qapx/core/tune/verdict.hpp"
#include "qapx/io/report/data_table.hpp"

namespace qapx::io {

inline constexpr std::string_view kTuneWorkload = "tune";

/// Adds what readers need to the job's parameters. Jobs with one `search` name continue each other.
void describe_search(JobRecord& job, const std::string& search, const tune::Space& space,
                     const std::string& unit);

/// Marks the search as one for the highest cost. Its trials and results keep their true values.
void describe_maximizing(JobRecord& job);

RunRecord trial_record(const tune::Space& space, const std::string& machine,
                       const tune::Trial& trial);

/// `verdicts` are by machine.
RunRecord result_record(const tune::Space& space,
                        const std::map<std::string, tune::Verdict>& verdicts);

struct LoggedSearch {
  JobRecord job;  ///< The last.
  std::string name;
  std::string unit;
  tune::Space space;                                       ///< With the values that were tried.
  std::map<std::string, std::vector<tune::Trial>> trials;  ///< By machine.
  DataTable result;  ///< Without rows if the last job was killed.
  bool maximized = false;
};

/// The searches among `jobs`, in the order of their last jobs. Throws InputError for damaged ones.
std::vector<LoggedSearch> logged_searches(std::span<const LoggedJob> jobs);

}  // namespace qapx::io
