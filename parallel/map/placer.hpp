// The two stages of placing ranks. Both are collective, and neither makes a placement worse.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "qapx/core/stopwatch.hpp"
#include "qapx/parallel/qap/solver.hpp"
#include "qapx/qap.hpp"

namespace qapx::parallel {

struct MapEffort {
  std::optional<std::int64_t> iterations;  ///< For each search.
  double seconds;                          ///< For both stages together.
  std::optional<std::int64_t> searches;    ///< For each stage, over the whole job.
  std::uint64_t seed;
};

struct Placer {
  const Communicator& world;
  MapEffort effort;
  std::function<void(std::string_view stage, double seconds)> progress;
  std::function<void()> no_time_left;  ///< Called if setting up has used all the time.
  Stopwatch work = {};

  /// The first `ranks` facilities of `problem` are ranks, and the rest fill the idle slots.
  [[nodiscard]] qap::Permutation bisect(const qap::Problem& problem, int ranks,
                                        const qap::Permutation& start) const;

  [[nodiscard]] qap::RunResult search(const DeviceSet& devices, qap::Problem problem,
                                      const qap::Permutation& start) const;

  // The same for an instance that all ranks hold. On a large machine, `search` is the portfolio.
  [[nodiscard]] qap::Assignment bisect(const qap::SparseInstance& instance,
                                       const qap::Assignment& start) const;
  [[nodiscard]] qap::RunResult search(const DeviceSet& devices, const qap::SparseInstance& instance,
                                      const qap::Assignment& start) const;
};

}  // namespace qapx::parallel
