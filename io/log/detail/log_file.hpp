// The HDF5 file of a log: a format version, and a group for each job.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "qapx/io/detail/hdf5.hpp"
#include "qapx/io/log/detail/numbered_runs.hpp"

namespace qapx::io::detail {

/// By job id.
using Jobs = std::map<std::string, NumberedRuns>;

/// Whether `path` is a run log of any version, or an HDF5 file too damaged to tell.
bool may_be_run_log(const std::filesystem::path& path);

/// Every member throws InputError for a file that is missing, foreign, damaged or newer.
class LogReader {
 public:
  explicit LogReader(const std::filesystem::path& path);

  [[nodiscard]] std::vector<std::string> job_ids() const;
  [[nodiscard]] NumberedRuns read(const std::string& job_id) const;
  /// How many runs of this job have been logged.
  [[nodiscard]] std::int64_t end_of(const std::string& job_id) const;
  /// Copies all but the `replaced` jobs as they are, with any parts that this release does not
  /// know.
  void copy_except(const Jobs& replaced, const hdf5::Group& root) const;

 private:
  std::filesystem::path path_;
  hdf5::Group root_;
};

/// Creates a log of `jobs` and of all other jobs in `old`.
void write_log_file(const std::filesystem::path& path, const Jobs& jobs,
                    const std::optional<LogReader>& old);

}  // namespace qapx::io::detail
