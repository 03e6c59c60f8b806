#include "qapx/io/log/detail/log_file.hpp"

#include <cerrno>
#include <cstring>

#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/log/detail/job_group.hpp"
#include "qapx/io/log/run_log.hpp"

namespace qapx::io::detail {
namespace {

namespace fs = std::filesystem;
using hdf5::Group;
using hdf5::Kind;

constexpr const char* kVersionName = "qapx_log_version";
constexpr std::int64_t kVersion = 1;
constexpr const char* kJobs = "jobs";

/// Calls `read`, and turns an HDF5 error into an InputError that names the file.
template <class Read>
auto blaming(const fs::path& path, const Read& read) {
  try {
    return read();
  } catch (const hdf5::Error& error) {
    throw InputError("{}: the log is damaged ({}); restore a copy or name another file",
                     path.string(), error.what());
  }
}

Group open_root(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) {
    throw InputError("{}: cannot open the log: {}", path.string(), std::strerror(errno));
  }
  const auto foreign = [&] {
    return InputError("{}: not a qapx run log; name another file", path.string());
  };
  if (!is_log(path)) throw foreign();
  Group root = Group::open_file(path);
  if (!root.has_attribute(kVersionName)) throw foreign();
  const auto version = root.read<std::int64_t>(Kind::attribute, kVersionName).values;
  if (version.size() != 1 || version.front() < 1) throw foreign();
  require_known_version(path, version.front(), kVersion);
  return root;
}

}  // namespace

bool may_be_run_log(const fs::path& path) {
  try {
    return is_log(path) && Group::open_file(path).has_attribute(kVersionName);
  } catch (const hdf5::Error&) {
    return true;
  }
}

LogReader::LogReader(const fs::path& path)
    : path_(path), root_(blaming(path, [&] { return open_root(path); })) {}

std::vector<std::string> LogReader::job_ids() const {
  return blaming(path_, [&] { return root_.open(kJobs).children(); });
}

NumberedRuns LogReader::read(const std::string& job_id) const {
  return blaming(path_, [&] { return read_job(root_.open(kJobs).open(job_id)); });
}

std::int64_t LogReader::end_of(const std::string& job_id) const {
  return blaming(path_, [&] {
    const Group jobs = root_.open(kJobs);
    return jobs.has_child(job_id) ? read_end(jobs.open(job_id)) : 0;
  });
}

void LogReader::copy_except(const Jobs& replaced, const Group& root) const {
  blaming(path_, [&] {
    for (const std::string& name : root_.children()) {
      if (name != kJobs) root_.copy_child(name, root);
    }
    const Group from = root_.open(kJobs);
    const Group to = root.open(kJobs);
    for (const std::string& id : from.children()) {
      if (!replaced.contains(id)) from.copy_child(id, to);
    }
  });
}

void write_log_file(const fs::path& path, const Jobs& jobs, const std::optional<LogReader>& old) {
  Group::create_file(path, [&](const Group& root) {
    root.write<std::int64_t>(Kind::attribute, kVersionName, {{kVersion}, {}});
    const Group all = root.create(kJobs);
    if (old) old->copy_except(jobs, root);
    for (const auto& [id, content] : jobs) write_job(all.create(id), content);
  });
}

}  // namespace qapx::io::detail
