#pragma once

#include <span>

#include "qapx/core/run_record.hpp"

namespace qapx::io::detail {

/// A column of one of a run's tables. It is empty if the run has no such column.
template <class T = double>
std::span<const T> column(const RunRecord& run, const char* table, const char* name) {
  const auto found = run.tables.find(table);
  if (found == run.tables.end() || !found->second.contains(name)) return {};
  const auto* const values = std::get_if<std::vector<T>>(&found->second.at(name));
  return values != nullptr ? *values : std::span<const T>();
}

}  // namespace qapx::io::detail
