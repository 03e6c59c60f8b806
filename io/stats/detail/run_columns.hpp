// Which columns of a table say how long a run took, and whether it succeeded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/io/text/detail/unit.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {

struct TimeColumn {
  Row header;
  int column = 0;
  Unit unit;  ///< Of its plain numbers.
};

/// The column `seconds`, or else the only one whose name or cells show a run's time and its unit.
/// `wanted` is as in RunColumns. Throws InputError.
TimeColumn find_run_time(const Table& table, const std::optional<std::string>& wanted);

struct SuccessColumn {
  int column = 0;
  bool tells_failure = false;   ///< As `timeout` does.
  std::vector<bool> succeeded;  ///< For each row below the header.
};

/// The column `reached_target`, or else one such as `solved`, `timeout` or `status`. `wanted` is as
/// in RunColumns. Throws InputError if several disagree, or if a cell's meaning is unknown.
std::optional<SuccessColumn> find_success(const Table& table, const Row& header,
                                          const std::optional<std::string>& wanted);

}  // namespace qapx::io::detail
