#include "qapx/app/outputs.hpp"

#include <sys/resource.h>

#include "qapx/app/detail/overwrite.hpp"
#include "qapx/core/error.hpp"
#include "qapx/executor.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/text/detail/workbook.hpp"

namespace qapx::app {

namespace fs = std::filesystem;

FileRoles::FileRoles(const Invocation& call)
    : call_(call), writes_output_(call.flag("json") ? "--json" : "") {
  input_option("config");
}

void FileRoles::input(const std::string& role, const std::optional<std::string>& path) {
  if (!path) return;
  if (*path == "-" && std::exchange(reads_standard_input_, true)) {
    throw InputError("only one file can come from standard input; name a file for {}", role);
  }
  std::error_code missing;
  const auto sheet = io::detail::as_sheet(*path);
  const fs::path file = sheet ? sheet->workbook : fs::path(*path == "-" ? "/dev/stdin" : *path);
  if (fs::is_regular_file(file, missing)) taken_.emplace_back(role, fs::canonical(file, missing));
}

void FileRoles::input_option(const char* name) {
  input(fmt::format("--{}", name), call_.get<std::string>(name));
}

void FileRoles::release(const std::string& role) {
  std::erase_if(taken_, [&](const auto& entry) { return entry.first == role; });
}

void FileRoles::store(const std::string& role, const std::optional<std::string>& path) {
  if (!path) return;
  if (io::is_stream(*path)) {
    throw InputError("cannot write {}: {} needs a regular file", *path, role);
  }
  reserve(role, *path);
  for (const std::string& warning : io::damaged_journals(*path)) call_.warn(warning);
}

void FileRoles::output(const std::string& role, const std::optional<std::string>& path) {
  if (!path) return;
  reserve(role, *path);
  if (!io::is_stream(*path)) detail::protect_stored_work(call_, role, *path);
}

void FileRoles::reserve(const std::string& role, const std::string& path) {
  io::require_writable(path);
  if (io::is_standard_output(path)) {
    if (!writes_output_.empty()) {
      throw InputError("only one of {} and {} can have standard output; name a file for {}",
                       writes_output_, role, role);
    }
    writes_output_ = role;
    call_.prints_file = true;
  }
  const fs::path file = path == "-" ? "/dev/stdout" : path;
  std::error_code unresolved;
  // Standard output and standard error may well share a terminal.
  if (io::inherited_output(file) && !fs::is_regular_file(file, unresolved)) return;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(file), unresolved);
  if (unresolved) return;
  for (const auto& [other_role, other] : taken_) {
    if (std::error_code missing; other == resolved || fs::equivalent(other, resolved, missing)) {
      throw InputError("{} is both {} and {}; name two files", path, other_role, role);
    }
  }
  taken_.emplace_back(role, resolved);
}

std::optional<std::string> copy_of_result(const Invocation& call) {
  const auto path = call.get<std::string>("output");
  return path && io::is_standard_output(*path) && !call.flag("json") ? std::nullopt : path;
}

bool Writes::attempt(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const std::exception& error) {
    progress_.clear();
    if (error_.empty()) call_.warn(fmt::format("{}; carrying on without it", error.what()));
    error_ = error.what();
    return false;
  }
}

void Writes::confirm() const {
  if (!error_.empty()) throw std::runtime_error(error_);
}

std::int64_t peak_host_bytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return 1024 * std::int64_t{usage.ru_maxrss};
}

JobRecord start_job(const Invocation& call, const parallel::DeviceSet& devices) {
  JobRecord job = Executor(call.world, devices).start_job();
  job.command = call.command_line;
  return job;
}

}  // namespace qapx::app
