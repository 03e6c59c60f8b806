// What the run log holds, for any workload: jobs, and the runs of each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "qapx/core/number.hpp"
#include "qapx/core/placement.hpp"

namespace qapx {

/// The best cost so far improved to `cost` at this moment of a run.
struct TracePoint {
  double seconds = 0;
  double cost = 0;

  bool operator==(const TracePoint&) const = default;
};

using Column =
    std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>;
/// A table: one or more named columns of one length.
using Columns = std::map<std::string, Column>;

struct RunRecord {
  std::uint64_t seed = 0;
  double seconds = 0;
  std::int64_t iterations = 0;   ///< The winning search's on success, else the searches' mean.
  std::int64_t evaluations = 0;  ///< Over all searches.
  std::int64_t restarts = 0;     ///< Over all searches.
  Number cost;
  bool reached_target = false;  ///< If not, `seconds` and `iterations` are censored.
  std::string stop_reason;      ///< Such as target, converged, time_limit, iterations or signal.
  int rank = 0;                 ///< Where the best answer was found.
  std::int64_t search = 0;
  std::vector<int> permutation;  ///< 1-based.
  std::vector<TracePoint> trace;
  /// What else the workload records. A table has the same columns in all runs of a job; a run that
  /// leaves it out may read back with it, empty.
  std::map<std::string, Columns> tables;

  bool operator==(const RunRecord&) const = default;
};

/// One start of the program.
struct JobRecord {
  std::string workload;
  std::string instance;
  std::string fingerprint;  ///< A hash of the instance's content.
  std::string algorithm;
  /// Every setting that shapes a search, apart from the fields of this struct.
  std::map<std::string, std::string> parameters;
  std::optional<Number> target;
  bool maximize = false;
  double time_limit = 0;             ///< Seconds for each run; 0 for none.
  std::int64_t iteration_limit = 0;  ///< Iterations for each search; 0 for none.
  std::int64_t searches = 1;         ///< Searches that ran at once, over all ranks.
  /// If set, each run is one of `searches` searches that ran side by side, each to its own target.
  /// Such runs are samples of a single search (p = 1); their seconds are those of a search on a
  /// device under that load.
  bool sampled = false;
  std::uint64_t seed = 0;
  std::string version;
  std::string backend;
  std::string started;  ///< UTC, ISO 8601.
  std::string command;
  int ranks = 1;
  std::vector<Placement> hardware;

  bool operator==(const JobRecord&) const = default;
};

struct LoggedJob {
  JobRecord job;
  std::vector<RunRecord> runs;

  bool operator==(const LoggedJob&) const = default;
};

}  // namespace qapx
