// What commands share in writing their files and their log.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "qapx/app/progress.hpp"
#include "qapx/core/run_record.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

/// Collects the files of a command. It refuses an output that cannot be written, or that would
/// overwrite a file registered earlier, a run log or a checkpoint. Only one input may be standard
/// input, and standard output goes either to one output or to --json.
class FileRoles {
 public:
  /// The file of --config is the first input.
  explicit FileRoles(const Invocation& call);

  void input(const std::string& role, const std::optional<std::string>& path);
  void input_option(const char* name);
  void output(const std::string& role, const std::optional<std::string>& path);

  /// Registers an output that is read back later, such as a log or a checkpoint, and so cannot be a
  /// pipe. An existing file is left for its reader to check.
  void store(const std::string& role, const std::optional<std::string>& path);

  /// Lets a later output overwrite the input `role`, as a better solution may overwrite the start.
  void release(const std::string& role);

 private:
  void reserve(const std::string& role, const std::string& path);

  const Invocation& call_;
  std::vector<std::pair<std::string, std::filesystem::path>> taken_;
  bool reads_standard_input_ = false;
  std::string writes_output_;  ///< The role that has standard output.
};

/// The file of -o, for a command that writes there what it prints anyway.
std::optional<std::string> copy_of_result(const Invocation& call);

/// Lets the work go on after a failed write, so that nothing else is lost.
class Writes {
 public:
  Writes(const Invocation& call, Progress& progress) : call_(call), progress_(progress) {}

  /// Returns false, and warns the first time, if `write` throws.
  bool attempt(const std::function<void()>& write);

  /// Throws the last failure, if there was one.
  void confirm() const;

 private:
  const Invocation& call_;
  Progress& progress_;
  std::string error_;
};

/// The most memory that this process has held.
std::int64_t peak_host_bytes();

/// A JobRecord that says when, where and by which command the job was started.
JobRecord start_job(const Invocation& call, const parallel::DeviceSet& devices);

}  // namespace qapx::app
