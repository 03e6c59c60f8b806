#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/run_record.hpp"

namespace qapx::io {

/// For a table whose header does not settle its columns.
struct RunColumns {
  std::optional<std::string> time;  ///< "COLUMN", or "COLUMN=UNIT".
  /// "COLUMN", "COLUMN=VALUE,VALUE" with the values that mean success, or "none".
  std::optional<std::string> success;
  /// Is told the use of each column, if one was guessed or left out.
  std::function<void(const std::string&)> warn;
};

/// The jobs of a run log, or of a table of times. Throws InputError if there is no run.
///
/// A table has a column `seconds`. It may have `reached_target` and `iterations`, and `instance`,
/// `algorithm` and `searches`, which divide its rows into jobs. Nothing shows that two tables
/// measure the same thing, so their jobs never share a configuration.
std::vector<LoggedJob> read_runs(const std::filesystem::path& path);
std::vector<LoggedJob> read_runs(const std::filesystem::path& path, const RunColumns& columns);

}  // namespace qapx::io
