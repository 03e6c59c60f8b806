// The HDF5 run log of all workloads. docs/formats.md gives its layout.
//
// HDF5 cannot be updated in place safely, so a log is only ever replaced as a whole. A job appends
// its runs to a journal of its own beside the log, and merges all journals into a new log from time
// to time and when it ends. Readers see the log and the journals together.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "qapx/core/run_record.hpp"

namespace qapx::io {

namespace detail {
class JournalWriter;
}

/// Adds one job to a log. Any number of processes on any hosts may do so at once.
class RunLog {
 public:
  /// Creates the log if it is missing or empty. Throws InputError, and changes nothing, if `path`
  /// cannot be written or holds a foreign, damaged or newer file.
  RunLog(const std::filesystem::path& path, JobRecord job);
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;
  /// Without `close`, the runs stay in the journal, where readers and the next job find them.
  ~RunLog();

  /// Once this returns, the runs outlive the process. It costs one system call, plus a merge now
  /// and then; merges are spaced to take at most 2% of the job's time. Throws
  /// std::invalid_argument, and appends nothing, for a table that breaks RunRecord's rules.
  void append(std::span<const RunRecord> runs);

  /// Returns when all runs are in the HDF5 file. A job without runs leaves no entry. If it throws,
  /// the message says how many runs are kept, and where.
  void close();

 private:
  void merge_in_passing();

  std::filesystem::path path_;
  std::unique_ptr<detail::JournalWriter> journal_;  ///< Null once closed.
  std::chrono::steady_clock::time_point next_merge_;
  std::map<std::string, Columns> shapes_;  ///< The runs' tables so far, without rows.
  std::int64_t offered_ = 0;  ///< The runs given to `append`, even if the write failed.
};

/// The jobs of a log, oldest first, with the runs that running or killed jobs have in journals.
/// Writes nothing. Throws InputError for a missing, foreign, damaged or newer file.
std::vector<LoggedJob> read_log(const std::filesystem::path& path);

/// A warning for each damaged journal beside a log. Its sound runs count, and no job removes it.
std::vector<std::string> damaged_journals(const std::filesystem::path& path);

/// Whether `path` is an HDF5 file, and so one for `read_log` to accept or refuse. Leaves a pipe
/// unread.
bool is_log(const std::filesystem::path& path);

}  // namespace qapx::io
