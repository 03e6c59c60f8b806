// What the host and the kernels of all algorithms share.
//
// A search is the unit that is numbered across the job and placed on a device. It consists of one
// or more walkers, each run by one team. A launch advances each walker by a slice of its work.
#pragma once

#include <cstdint>
#include <limits>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/search/tables.hpp"

namespace qapx::qap {

inline constexpr Cost kNoCost = std::numeric_limits<Cost>::max();
inline constexpr Cost kNoTarget = std::numeric_limits<Cost>::min();
inline constexpr std::int64_t kForever = std::numeric_limits<std::int64_t>::max();

/// A walker's counters. All zero is a walker that has not started. Its permutations are stored
/// apart, in an array of genes that begins with its best permutation. Checkpoints hold both.
struct Walker {
  std::int64_t iterations;
  std::int64_t evaluations;
  std::int64_t restarts;
  Cost best_cost;
  std::int64_t best_iteration;
  Cost cost;               ///< The cost of the current permutation.
  std::int64_t phase_end;  ///< The iteration that ends the current phase.
  Cost phase_cost;     ///< The phase's best; kNoCost once Method::regroup has processed the phase.
  Cost home_cost;      ///< The cost of the permutation that new phases start from.
  std::int64_t stale;  ///< This and `level` mean what the accessors below say.
  std::int64_t level;
  std::int64_t built;  ///< Progress in building derived data, such as the deltas; 0 for none.

  /// Tabu search: the iterations for which a swap stays tabu in this phase.
  QAPX_INLINE std::int64_t& tenure() { return level; }
  /// Tabu search: the phases since `home_cost` improved.
  QAPX_INLINE std::int64_t& idle_phases() { return stale; }
  /// Tempering: the replica's place on the ladder, from the coldest.
  QAPX_INLINE std::int64_t& temperature_index() { return level; }
  /// The genetic algorithm: 1 if the next generation is a restart, else 0.
  QAPX_INLINE std::int64_t& restart_due() { return stale; }
};

/// What the host reads after each launch.
struct Status {
  /// The found flag. A walker stops once it has done this many iterations, so a hit lowers it: to
  /// 0, or to its own iteration if every walker is to catch up first.
  std::int64_t horizon;
  Cost best_cost;
  std::int64_t busy;     ///< Counts slices that ended with more to do.
  std::int64_t waiting;  ///< Counts slices that ended waiting for the rest of the group.
};

struct Slice {
  Walker* walkers;
  Gene* genes;
  Status* status;
  std::int64_t* own_horizons;  ///< One for each search under Race::none; else null.
  const Gene* start;           ///< A warm start, or null.
  std::uint64_t seed;
  std::int64_t first_search;  ///< The job-wide number of this device's first search.
  Cost target;
  int genes_each;
  int members;  ///< Walkers in a search.
  int first;    ///< The launch's first walker.
  int steps;    ///< The work that each walker may do.
  bool exact;   ///< Whether all walkers catch up with a hit.

  [[nodiscard]] QAPX_INLINE Gene* genes_of(int walker) const {
    return genes + static_cast<std::size_t>(walker) * genes_each;
  }

  [[nodiscard]] QAPX_INLINE std::int64_t search_of(int walker) const {
    return first_search + walker / members;
  }

  /// The key of the random numbers that a walker draws at an iteration.
  [[nodiscard]] QAPX_INLINE std::uint64_t key(int walker, std::int64_t iteration) const {
    return subkey(subkey(subkey(seed, search_of(walker)), walker % members), iteration);
  }

  /// Half of the searches use a warm start; the others keep the job from depending on it.
  [[nodiscard]] QAPX_INLINE bool starts_warm(int walker) const {
    return start != nullptr && walker % members == 0 && search_of(walker) % 2 == 0;
  }
};

}  // namespace qapx::qap
