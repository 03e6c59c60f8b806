#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "qapx/core/run_record.hpp"

namespace qapx::io::detail {

/// Consecutive runs of one job, which numbers its runs from 0.
struct NumberedRuns {
  JobRecord job;
  std::vector<RunRecord> runs;
  std::int64_t end = 0;  ///< The number after that of the last run.

  /// Adds those runs of a journal that are not here yet, and returns whether there were any.
  /// Damage shifts the numbers after it, so runs whose numbers may overlap are compared.
  bool extend(const NumberedRuns& journal) {
    const auto key = [](const RunRecord& run) {
      return std::tuple(run.seed, std::bit_cast<std::uint64_t>(run.seconds), run.iterations,
                        run.evaluations, run.search);
    };
    const std::int64_t first = journal.end - std::ssize(journal.runs);
    const std::int64_t overlap = std::clamp<std::int64_t>(end - first, 0, std::ssize(runs));
    std::map<decltype(key(runs.front())), std::int64_t> present;
    for (const RunRecord& run : std::span(runs).last(overlap)) ++present[key(run)];
    const std::int64_t before = std::ssize(runs);
    for (const RunRecord& run : journal.runs) {
      const auto twin = present.find(key(run));
      if (twin == present.end() || twin->second-- <= 0) runs.push_back(run);
    }
    if (std::ssize(runs) == before) return false;
    job = journal.job;
    end = std::max(end, first) + std::ssize(runs) - before;
    return true;
  }
};

}  // namespace qapx::io::detail
